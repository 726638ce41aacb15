"""Ruling out, from the cache, that an edit brings a dead end's code back.

That is all that the cache may say. Any other edit goes to the judge, which costs the core's import.
"""

import os

from worklog_lsp.agents.edits import outcomes
from worklog_lsp.agents.events import Event
from worklog_lsp.agents.history import History
from worklog_lsp.dead_ends.matching import FIRST_BYTES, IGNORE, Code, FileVersions, Guard, is_binary
from worklog_lsp.dead_ends.samples import Sample

_MOST_BYTES = 20 << 20


def _text_of(path: str) -> str:
    if not os.path.isfile(path):
        return ""
    with open(path, "rb") as file:
        if is_binary(start := file.read(FIRST_BYTES)):
            return ""
        text = (start + file.read(_MOST_BYTES)).decode("utf-8-sig", "replace")
    return text.replace("\r\n", "\n")


def _may_return(history: History, path: str, texts: dict[str, str]) -> bool:
    def code_of(name: str) -> Code:
        own = os.path.normpath(os.path.join(history.root, name))
        return Code(name, (texts[own] if own in texts else _text_of(own)).split("\n"))

    name = history.name_of(path)
    file = FileVersions(Code(name, _text_of(path).split("\n")), Code(name, texts[path].split("\n")))
    ends_an_exception = file.before.text.count(IGNORE) > file.after.text.count(IGNORE)
    for number, (avoid, plain_samples) in enumerate(history.ask("guarded_code")):
        samples = [*map(Sample._make, plain_samples)]
        needs_the_judge = ends_an_exception or any(map(file.new_statements, avoid))
        gained = [sample for sample in samples if file.new_triples(sample)]
        if not (needs_the_judge or gained):
            continue
        guard = Guard(0, history.ask("guarded_places")[number], avoid, (*samples,))
        if not guard.covers(name):
            continue
        together = [file.after, *map(code_of, guard.counted_with(name) - {name})] if gained else []
        if needs_the_judge or any(
            sample.is_there({triple for code in together for triple in code.triples(sample)})
            for sample in gained
        ):
            return True
    return False


def denial(event: Event, histories: list[History]) -> str:
    proposed = outcomes(event, _text_of)
    if not any(
        _may_return(history, path, texts)
        for texts in proposed
        for history in histories
        for path in texts
        if path.startswith(os.path.join(history.root, ""))
    ):
        return ""
    from worklog_lsp.agents.core import returning

    return returning(proposed)
