"""The rules for worksheets."""

from functools import partial

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Related, Safety
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.edits import append_block, insert_block
from worklog_lsp.text.escape import listed
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.redactions import with_redactions
from worklog_lsp.text.secrets import lines_without_secrets
from worklog_lsp.text.words import key

from ..common.fixes import MANUAL, SAFE, edit_fix
from ..common.rule import HINT, INFORMATION, WARNING, Problem, Problems, Rules
from . import operations, queries
from .model import HUMAN, RESPONSE, SECTIONS, WATCHED, Task, read_worksheet, section_lines
from .operations import tick_action

RULES = Rules()


def _safety(task: Task) -> Safety:
    """A person's own notes and an agent's replies are not changed in bulk."""
    return MANUAL if task.section in (HUMAN, RESPONSE) else SAFE


@RULES.define("checkbox-malformed", WARNING)
def checkbox_malformed(source: Source) -> Problems:
    """A checkbox is not written as `- [ ]` or `- [x]`.

    Neither a Markdown viewer nor the agent's watcher takes it for a todo.
    Wrong: - [] write the test
    Right: - [ ] write the test
    Fix: Rewrite it (safe; manual under Human notes and Agent response).
    """
    for task in read_worksheet(source.document).tasks:
        if task.is_malformed and task.box:
            box = "[x]" if task.is_ticked else "[ ]"
            right = f"{source.document.slice(task.bullet)} {box}"
            edit = Edit(
                Span.on(task.line, task.bullet.end_column, task.column),
                f" {box}" + (" " if task.text else ""),
            )
            span = Span(*task.bullet.start, *task.box.end)
            message = f"This checkbox is not recognised. Write `{right}`, with a space after it."
            yield Problem(span, message, [edit_fix(f"Change to `{right}`", _safety(task), edit)])


@RULES.define("checkbox-untracked", HINT, optional=True)
def checkbox_untracked(source: Source) -> Problems:
    """The agent's watcher will not report when this box is ticked.

    It knows only `-` bullets directly under Todos, Progress or Questions / Next steps.
    Wrong: * [ ] write the test
    Right: - [ ] write the test
    Fix: Use `-` for a `*` or `+` (safe).
    """
    document = source.document
    sheet, structure = read_worksheet(document), read_structure(document)
    watched = {section.heading for section in sheet.sections if section.name in WATCHED}
    for task in sheet.tasks:
        if task.box is None or task.is_malformed:
            continue
        bullet = document.slice(task.bullet)
        if structure.heading_above(task.line) not in watched:
            places = listed(WATCHED, "or")
            yield Problem(task.box, f"The agent is told of a tick only directly under {places}.")
        elif bullet != "-":
            fix = edit_fix("Use `-`", SAFE if bullet in "*+" else MANUAL, Edit(task.bullet, "-"))
            yield Problem(task.bullet, "The agent is told of a tick only with a `-` bullet.", [fix])


@RULES.define("todo-duplicate", INFORMATION)
def todo_duplicate(source: Source) -> Problems:
    """Two checkboxes in one section have the same text.

    The watcher knows a checkbox by its text, so it cannot say which one was ticked.
    Wrong:
        - [ ] write the test
        - [ ] write the test
    Right:
        - [ ] write the reader's test
        - [ ] write the writer's test
    """
    document = source.document
    structure = read_structure(document)
    first: dict[object, int] = {}
    for task in read_worksheet(document).tasks:
        place = (structure.heading_above(task.line), task.key)
        if task.box and task.key and first.setdefault(place, task.line) != task.line:
            related = [Related(source.at_line(first[place]), "The other checkbox")]
            message = f"The checkbox on line {first[place] + 1} has the same text."
            yield Problem(document.line_span(task.line), message, (), related)


@RULES.define("question-open", HINT)
def question_open(source: Source) -> Problems:
    """An unticked item under Questions ends in a question mark.

    Someone is waiting for the answer.
    Wrong:
        ## Questions / Next steps

        - [ ] Which region?
    Right: - [x] Which region? Frankfurt.
    Fix: Tick it (manual).
    """
    for task in read_worksheet(source.document).open_questions:
        span = Span.on(task.line, task.column, task.column + len(task.text))
        yield Problem(
            span, "This question awaits an answer. Tick it once it has one.", [tick_action(task)]
        )


@RULES.define("comment-unanswered", HINT)
def comment_unanswered(source: Source) -> Problems:
    """There is a `> ` comment, and no reply under Agent response quotes it or repeats its words.

    A comment is the person steering, and the reply shows that the agent has seen it.
    Wrong: > Please keep the old flag.
    Right:
        ## Agent response

        - On "Please keep the old flag.": it stays.
    Fix: Add a reply (manual).
    """
    for comment in queries.unanswered(source):
        fix = Action("Add a reply", MANUAL, partial(operations.reply, source, comment.text))
        message = f'No reply under "{RESPONSE}" quotes this comment or repeats its words.'
        yield Problem(source.document.block_span(*comment.block), message, [fix])


@RULES.define("response-edited", INFORMATION)
def response_edited(source: Source) -> Problems:
    """Committed text under Agent response has changed or gone.

    Replies are only appended, because the person may have acted on the old words.
    Wrong: (a committed reply, reworded)
    Right: (the reply as it was, and a new reply below it)
    Fix: Restore the committed text (manual).
    """
    document = source.document
    old = with_redactions(source.committed() or Document.of(""), document)
    said = key(" ".join(section_lines(document, RESPONSE)))
    lost: list[str] = []
    for section in read_worksheet(old).named(RESPONSE):
        for line in old.lines[section.heading.body : section.stop]:
            is_gap = not line.strip() and lost and lost[-1]
            if is_gap or (any(map(str.isalnum, line)) and key(line) not in said):
                lost.append(line.rstrip())
    if not lost:
        return
    lost = lines_without_secrets(lost if lost[-1] else lost[:-1])
    sections = read_worksheet(document).named(RESPONSE)

    def restore() -> list[Edit]:
        if sections:
            return [insert_block(document, sections[0].heading.body, lost)]
        return [append_block(document, [f"## {RESPONSE}", "", *lost])]

    span = sections[0].heading.span if sections else document.line_span(0)
    message = f'Committed text under "{RESPONSE}" has changed or gone. Replies are only appended.'
    yield Problem(span, message, [Action("Restore the committed reply", MANUAL, restore)])


@RULES.define("worksheet-section-missing", HINT, optional=True)
def worksheet_section_missing(source: Source) -> Problems:
    """Some of a new worksheet's sections are absent.

    The person and the agent each know where to write, and where to look, by those sections.
    Wrong: # A title and nothing else
    Right: (the sections that `worklog-lsp worksheet new` writes)
    Fix: Add them (safe).
    """
    document = source.document
    sheet = read_worksheet(document)
    if absent := [name for name in SECTIONS if not sheet.named(name)]:
        fix = Action(
            "Add the missing sections", SAFE, partial(operations.add_sections, document, absent)
        )
        yield Problem(
            document.line_span(0), f"This worksheet has no section {listed(absent, 'or')}.", [fix]
        )
