"""What in a worksheet awaits someone."""

from worklog_lsp.formats.worksheet.reader import (
    RESPONSE,
    Comment,
    Task,
    read_worksheet,
)
from worklog_lsp.project.workspace import Source
from worklog_lsp.text import words
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import counted, shorten
from worklog_lsp.text.markdown import joined, read_structure


def _replies(document: Document) -> list[str]:
    structure = read_structure(document)
    blocks = [(item.line, item.stop) for item in structure.items if not item.depth]
    sheet = read_worksheet(document)
    return [
        joined(document.lines[start:stop])
        for start, stop in [*blocks, *structure.paragraphs, *structure.quotes]
        if sheet.section_at(start) == RESPONSE
    ]


def unanswered(source: Source) -> list[Comment]:
    """A reply is to a comment if it quotes its opening, or they share most words of the shorter."""
    comments = read_worksheet(source.document).comments
    replies = _replies(source.document) if comments else []
    quotable, said = words.key(" ".join(replies)), [{*words.terms(each)} for each in replies]

    def is_answered(comment: Comment) -> bool:
        asked = {*words.terms(comment.text)}
        shorter = ((min(len(asked), len(each)), len(asked & each)) for each in said)
        return words.key(shorten(comment.text)) in quotable or any(
            2 * shared > size for size, shared in shorter
        )

    return [each for each in comments if not is_answered(each)]


def newly_ticked(source: Source) -> list[Task]:
    ticked = [todo for todo in read_worksheet(source.document).todos if todo.is_ticked]
    old = source.committed() if ticked else None
    before = {todo.key for todo in read_worksheet(old).todos if todo.is_ticked} if old else set()
    return [todo for todo in ticked if old and todo.key not in before]


def summary(source: Source) -> str:
    sheet = read_worksheet(source.document)
    return ", ".join(
        [
            counted(len(sheet.open_todos), "open todo"),
            counted(len(sheet.open_questions), "open question"),
            counted(len(unanswered(source)), "unanswered comment"),
        ]
    )
