"""Promoting an entry: it becomes a standing rule, is tagged, and leaves the BRIEF."""

from collections.abc import Callable
from functools import partial

from worklog_lsp.formats.history import surfaces
from worklog_lsp.formats.history.entry import Entry
from worklog_lsp.formats.history.heading import PROMOTED
from worklog_lsp.formats.history.log import Log
from worklog_lsp.formats.history.lookup import find_entry
from worklog_lsp.formats.history.reading import log_of, require_log
from worklog_lsp.formats.history.regenerate import regenerate
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Action, Change, RefusedError, Safety
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.escape import for_bullet, listed, quoted
from worklog_lsp.text.secrets import without_secrets

# Under "Hard nos" a bare headline would read as a ban, whatever it says.
_OPENINGS = {"decision": "Keep to:", "failure": "Do not retry:", "gotcha": "Remember:"}
SURFACES: dict[str, tuple[str, Callable[[Draft, Entry, str], None]]] = {
    "agents": ("Promote to AGENTS.md", surfaces.add_to_agents),
    "rules": ("Promote to .claude/rules", surfaces.add_to_rules),
    "skill": ("Promote to a skill", surfaces.add_skill),
}


def obstacle(log: Log, entry: Entry) -> str:
    """Why the entry cannot become a rule, if it cannot."""
    if entry.type == "question":
        return "a question is no rule; answer it, and promote the answer"
    if successor := log.successor(entry):
        return f"it was superseded by {successor.label}"
    if entry.type not in _OPENINGS or not entry.day or not entry.headline:
        return "its heading needs a date, a known type and a headline first"
    return ""


def promote(project: Project, entry: Entry, surface: str, rule: str = "") -> Change:
    source = require_log(project)
    log = log_of(source)
    if reason := obstacle(log, entry):
        raise RefusedError(f"{entry.label} cannot be promoted: {reason}")
    draft = Draft(project)
    if log.is_promoted(entry):
        draft.notes.append(f"{entry.label} is promoted already, so no rule was added.")
    else:
        default = f"{_OPENINGS[entry.type]} {without_secrets(entry.headline)}"
        wording = draft.fit(rule, for_bullet) or default
        # The rule comes before the tag: a run that is cut short can then be repeated.
        SURFACES[surface][1](draft, entry, f"{wording} ({entry.day})")
        if draft.reveal:
            consequence = "other clones get neither rule nor BRIEF line without `git add -f`"
            draft.warn_if_ignored(draft.reveal.path, consequence)
        draft.edit(source.path, [Edit(Span.at(*entry.heading_span.end), f" {PROMOTED}")])
        draft.summary = f"Promoted {entry.label}."
    regenerate(draft)
    return draft.change()


def promote_by_text(project: Project, text: str, to: str = "agents", rule: str = "") -> Change:
    if to not in SURFACES:
        raise RefusedError(f"a rule goes to {listed([*SURFACES], 'or')}, not to {quoted(to)}")
    return promote(project, find_entry(log_of(require_log(project)), text), to, rule)


def promote_actions(project: Project, entry: Entry) -> list[Action]:
    return [
        Action(title, Safety.MANUAL, partial(promote, project, entry, surface))
        for surface, (title, _) in SURFACES.items()
    ]
