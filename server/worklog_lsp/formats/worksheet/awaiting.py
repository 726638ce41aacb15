"""What in a worksheet awaits someone. Some of that only git can tell."""

from worklog_lsp.formats.worksheet.reader import (
    RESPONSE,
    Comment,
    Task,
    read_worksheet,
    section_lines,
)
from worklog_lsp.project.git import Repository
from worklog_lsp.project.workspace import Source
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import counted

_MOST_VERSIONS = 50


def _response(document: Document) -> list[str]:
    return " ".join(section_lines(document, RESPONSE)).split()


def _comments_at_last_reply(repository: Repository, path: str) -> set[str]:
    replied: Document | None = None
    for commit in repository.log(f"-{_MOST_VERSIONS}", paths=[path]):
        document = repository.document_at(commit.id, path)
        if document is None or (replied and _response(document) != _response(replied)):
            break
        replied = document
    return {comment.text for comment in read_worksheet(replied).comments} if replied else set()


def unanswered(source: Source) -> list[Comment]:
    comments, response = read_worksheet(source.document).comments, _response(source.document)
    if not comments or not response:
        return comments
    old = source.committed()
    if old is None or _response(old) != response:
        return []
    answered = source.project.git.ask(_comments_at_last_reply, source.relative)
    return [each for each in comments if answered is not None and each.text not in answered]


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
