"""Rule tests as data: one change to a sound file, the finding that it causes, and its fix."""

from typing import NamedTuple

from tests.support import texts
from tests.support.sandbox import replaced
from worklog_lsp import analysis
from worklog_lsp.writing import storage


class Case(NamedTuple):
    """`old` becomes `new`, in which «» mark the finding's range. With no `old`, `new` is appended.

    `fixed` is what `new` reads after the first fix, if that is not `old` again.
    """

    code: str | None
    old: str
    new: str
    fix: str | None = None
    fixed: str | None = None
    says: str = ""


def case_id(case):
    return f"{case.code or 'sound'}:{case.new[:40]}"


def check(box, name, case, but=()):
    def with_(text):
        sound = texts.PROJECT[name]
        return replaced(sound, case.old, text) if case.old else sound + text

    plain = case.new.replace("«", "").replace("»", "")
    box.write(texts.PROJECT | {name: with_(plain)})
    found = [each for each in box.findings(name) if each.code not in but]
    assert [each.code for each in found] == ([case.code] if case.code else []), found
    if not found:
        return
    finding, file = found[0], box.file(name)
    assert case.says in finding.message
    assert finding.fix == case.fix
    if "«" in case.new:
        assert file.document.slice(finding.span) == case.new.split("«")[1].split("»")[0]
    if case.fix:
        storage.write(analysis.build(file, finding.fixes[0]))
        assert box.read(name) == with_(case.old if case.fixed is None else case.fixed)
