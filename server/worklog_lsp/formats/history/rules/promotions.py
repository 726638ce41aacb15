"""The rules that hold a promoted entry and its standing rule together."""

import re
from collections.abc import Iterator
from functools import partial

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Action, Change, Related
from worklog_lsp.text import words
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.redactions import REDACTION, is_redaction
from worklog_lsp.text.secrets import REDACTED

from ...common.fixes import MANUAL, UNSAFE
from ...common.rule import INFORMATION, WARNING, Problem, Problems, Rules
from ..model.entry import Entry
from ..model.reader import log_of
from ..operations.promote import link_rule, promote_actions, refusal_reason
from ..operations.take_back import take_back_actions
from ..queries.compare import before_redaction
from ..queries.promoted import StandingRule, checksum_of, default_rule, rules_of, unowned_rules

RULES = Rules()
_MOST_OFFERED = 3
#: A word, a name or an address. The signs of `user=name:secret` part words.
_WORD = lazy_pattern(r"\w(?:[\w@.+/!#$%&-]*\w)?")


def _linking(project: Project, rule: StandingRule, entry: Entry) -> Change:
    draft = Draft(project)
    link_rule(draft, rule, entry)
    return draft.change()


def _link_fixes(project: Project, entry: Entry) -> Iterator[Action]:
    def likeness(rule: StandingRule) -> int:
        shared = entry.text.headline_terms.intersection(words.terms(rule.text.words))
        return len(shared) + 2 * (rule.text.day == entry.day)

    likely = sorted(filter(likeness, unowned_rules(project)), key=likeness, reverse=True)
    for rule in likely[:_MOST_OFFERED]:
        title = f"Its rule is {quoted(rule.text.words)}, on {rule.place}"
        yield Action(title, MANUAL, partial(_linking, project, rule, entry))


@RULES.define("promoted-rule-missing", INFORMATION)
def promoted_rule_missing(source: Source) -> Problems:
    """An entry is tagged `[promoted]`, and no rule in the files that agents read names it.

    The BRIEF leaves a promoted entry out, so without its rule nothing tells agents of it.

    Wrong: #### 2026-04-01 | `decision` | use tabs [promoted]
    Right: (the entry, and the rule that `worklog-lsp log promote` writes for it)
    Fix: Say which rule is its own, write the rule, or take the promotion back (all manual).
    """
    project, log = source.project, log_of(source)
    for entry in log.tagged_as_promoted:
        if not refusal_reason(log, entry) and not rules_of(project, entry):
            message = (
                "This entry is promoted, but no rule in AGENTS.md, CLAUDE.md or .claude/ names it. "
                "Promote it again to write one, or link the rule that you wrote."
            )
            fixes = [*_link_fixes(project, entry), *promote_actions(project, entry)]
            fixes += take_back_actions(project, log, entry)
            yield Problem(entry.headline_span, message, fixes)


def _lines_of(rule: StandingRule) -> range:
    """The lines to search for redacted words. A skill repeats its entry throughout its file."""
    is_skill = rule.file.path.name == "SKILL.md"
    return range(len(rule.file.document.lines)) if is_skill else range(*rule.text[:2])


def _redacted_words(source: Source, entry: Entry, rule: StandingRule) -> set[str]:
    """The words that were redacted in the entry, as far as git or the rule still has them."""
    now = [default_rule(entry), *entry.lines]
    copies = [rule.text.words, *(rule.file.document.lines[n] for n in _lines_of(rule))]
    old = [line for text in before_redaction(source, entry) for line in text.lines]
    old += [copy for copy in copies if any(is_redaction([copy], [line]) for line in now)]
    gone = {*_WORD.findall(" ".join(old))} - {*_WORD.findall(" ".join(now))}
    return {word for word in gone if word.lower() not in words.FUNCTION_WORDS}


def _places(rule: StandingRule, wanted: set[str]) -> list[Span]:
    lines, wanted = rule.file.document.lines, {word.casefold() for word in wanted}
    return [
        Span.on(number, *found.span())
        for number in _lines_of(rule)
        for found in _WORD.finditer(lines[number])
        if found[0].casefold() in wanted
    ]


def _is_in_the_name(rule: StandingRule, wanted: set[str]) -> bool:
    """Whether a word is in the name of the rule's file or skill, which comes from the headline."""
    name = rule.file.relative.removeprefix(".claude/").partition("/")[2].removesuffix(".md")
    name += "".join(line for line in rule.file.document.lines[:5] if line.startswith("name:"))
    slugs = filter(None, map(words.slugify, wanted))
    return any(re.search(rf"\b{slug}\b", name) for slug in slugs)


def _redacting(project: Project, rule: StandingRule, entry: Entry, places: list[Span]) -> Change:
    draft = Draft(project)
    draft.edit(rule.file.path, [Edit(span, REDACTED) for span in places])
    if rule in rules_of(project, entry):
        link_rule(draft, rule, entry)
    return draft.change()


@RULES.define("promoted-rule-unredacted", WARNING)
def promoted_rule_unredacted(source: Source) -> Problems:
    """Words were redacted in a promoted entry, and its rule, or its file's name, still has them.

    Every agent still reads them there. Where the old words are no longer known and the rule is
    older than the redaction, this is only information.

    Wrong: (a rule with a password that its entry has as `[redacted]`)
    Right: (the rule with `[redacted]` too)
    Fix: Redact them in the rule (unsafe), or say that the rule is clean (manual).
    """
    project = source.project
    for entry in (entry for entry in log_of(source).tagged_as_promoted if entry.text.redactions):
        own = rules_of(project, entry)
        for rule in own or [r for r in unowned_rules(project) if r.text.day == entry.day]:
            redacted = _redacted_words(source, entry, rule)
            related = [Related(rule.file.at_line(rule.text.line), "The rule")]
            is_older = rule.text.checksum != checksum_of(entry.day, entry.headline)
            fix = partial(_redacting, project, rule, entry, places := _places(rule, redacted))
            if places:
                message = f"Its rule, on {rule.place}, still has words that are redacted here."
                fixes = [Action("Redact them in the rule too", UNSAFE, fix)]
                yield Problem(entry.headline_span, message, fixes, related)
            elif _is_in_the_name(rule, redacted):
                message = (
                    "Its rule's file, folder or skill is named with redacted words. Rename it."
                )
                yield Problem(entry.headline_span, message, (), related)
            elif own and is_older and not redacted and not REDACTION.search(rule.text.words):
                message = f"Its rule, on {rule.place}, may have words that are redacted here."
                fixes = [Action("The rule has none of those words", MANUAL, fix)]
                yield Problem(entry.headline_span, message, fixes, related, INFORMATION)
