"""What the LOG and the BRIEF both show in an editor."""

from itertools import islice

from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Location
from worklog_lsp.text.escape import as_code, for_hover
from worklog_lsp.text.secrets import lines_without_secrets

from ..files import BRIEF_PATH
from ..model.entry import Entry
from ..model.log import Log, chain_after
from ..model.whole import require_log
from ..queries.claims import citations_of

_MOST_IN_CHAIN = 10


def summary(entry: Entry) -> str:
    return f"{entry.day or 'undated'} · {for_hover(entry.headline)}"


def whole_entry(log: Log, entry: Entry) -> str:
    facts = [entry.type or "no type", str(entry.day or "undated"), log.state(entry)]
    blocks = [f"**{for_hover(entry.headline)}**", for_hover(" · ".join(facts))]
    blocks += [
        "\n".join(f"- {for_hover(bullet)}" for bullet in lines_without_secrets(entry.text.bullets))
    ]
    text = entry.text
    blocks += [for_hover(text.lines[reference.span.line]) for reference in text.references]
    blocks += [for_hover(text.lines[number]) for number in text.arrow_lines]
    blocks += [as_code(line) for line in lines_without_secrets(text.code_lines)[:40]]
    return "\n\n".join(filter(None, blocks))


def chain(log: Log, entry: Entry) -> str:
    """The entries that one after the other held this one's place."""
    before: list[Entry] = []
    current = entry
    while len(before) < _MOST_IN_CHAIN:
        targets = [t for link in log.supersessions_of(current) for t in link.targets[:1]]
        if not targets or targets[0] not in log.superseded_by or targets[0] in (entry, *before):
            break
        before.insert(0, current := targets[0])
    entries = [*before, entry, *islice(chain_after(log, entry), _MOST_IN_CHAIN)]
    if len(entries) < 3:
        return ""
    return "How it went:\n\n" + "\n".join(
        f"1. {summary(entry)} ({log.state(entry)})" for entry in entries
    )


def uses_of(project: Project, log: Log, entry: Entry) -> list[Location]:
    """What supersedes or answers an entry, and the BRIEF lines that cite it."""
    spans = [link.span for link in log.superseded_by.get(entry, ())]
    spans += [answer.heading_span] if (answer := log.answered_by.get(entry)) else []
    claims = [
        citation.claim
        for citation in citations_of(project)
        if citation.entry and citation.entry.line == entry.line
    ]
    return [*map(require_log(project).at, spans)] + [
        Location(project.root / BRIEF_PATH, claim.span) for claim in claims
    ]
