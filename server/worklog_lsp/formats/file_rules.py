"""The rules for every file, whatever its format."""

from worklog_lsp.formats.rule import (
    ERROR,
    INFORMATION,
    UNSAFE,
    WARNING,
    Problem,
    Problems,
    Rules,
    edit_fix,
)
from worklog_lsp.project.disk import FaultKind
from worklog_lsp.project.workspace import Source
from worklog_lsp.text.blocks import MAX_LINE_LENGTH, scan_blocks
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.markdown import MAX_NESTING_COLUMN, read_structure
from worklog_lsp.text.secrets import REDACTED, find_secrets

#: These hold even for a file whose text cannot be read.
FAULT_RULES = Rules()
TEXT_RULES = Rules()


def _fault(source: Source, advice: str, *kinds: FaultKind) -> Problems:
    fault = source.content.fault
    if fault and fault.kind in kinds:
        line = min(fault.line, len(source.document.lines) - 1)
        yield Problem(source.document.line_span(line), f"The file {fault.reason}. {advice}")


@FAULT_RULES.define("encoding-not-utf8", ERROR, example="(a file saved as Windows-1252 or UTF-16)")
def encoding_not_utf8(source: Source) -> Problems:
    """The file is not UTF-8.

    grep and git misread it. UTF-16 with a byte order mark is still checked; for other bytes this is
    the only finding. Such a file is never written.
    """
    return _fault(source, "Save it as UTF-8.", FaultKind.UTF16, FaultKind.UNDECODABLE)


@FAULT_RULES.define("file-too-large", ERROR, example="(a file of 21 MB)")
def file_too_large(source: Source) -> Problems:
    """The file is over 20 MB.

    It is not read, so nothing in it is checked.
    """
    return _fault(source, "It is not checked.", FaultKind.TOO_LARGE)


@FAULT_RULES.define("file-unreadable", ERROR, example="(a named pipe called LOG.md)")
def file_unreadable(source: Source) -> Problems:
    """The file cannot be read: it is a pipe, a broken link, or closed to this user.

    Nothing in it is checked, so `check` exits 2.
    """
    return _fault(source, "It is not checked.", FaultKind.UNREADABLE)


@TEXT_RULES.define(
    "conflict-marker",
    ERROR,
    example="<<<<<<< HEAD\n- ours\n=======\n- theirs\n>>>>>>> topic",
    fix="In the LOG, keep both sides (safe if both are whole entries, else unsafe). "
    "In the BRIEF, regenerate it.",
)
def conflict_marker(source: Source) -> Problems:
    """A merge conflict is left in the file, outside a code fence.

    The file then says two things at once. Nothing between the markers gets another finding.
    """
    for markers, complete in scan_blocks(source.document).conflicts:
        message = (
            f"A merge conflict is left here, down to line {markers[-1] + 1}. Resolve it."
            if complete
            else "A merge conflict marker is left here. Remove it."
        )
        yield Problem(source.document.line_span(markers[0]), message)


@TEXT_RULES.define("block-unclosed", ERROR, example="```sh\nmake test\n\n## Decisions")
def block_unclosed(source: Source) -> Problems:
    """A code fence or `<!--` comment is never closed.

    A Markdown viewer hides or garbles the rest of the file. Checking resumes at the next heading.
    Until the block is closed, a work log gets no finding that the hidden lines could explain.
    """
    for line in scan_blocks(source.document).unclosed:
        text = source.document.lines[line].strip()
        closer = text[0] * (len(text) - len(text.lstrip(text[0])))
        what = "comment has no `-->`" if text[0] == "<" else f"code fence has no closing {closer}"
        message = f"This {what}, so it swallows the rest of the file."
        yield Problem(source.document.line_span(line), message)


@TEXT_RULES.define("limit-exceeded", INFORMATION, example="(a line of 10,001 characters)")
def limit_exceeded(source: Source) -> Problems:
    """Part of the file is past a limit: a very long line, a very deep list, too many findings.

    What lies past a limit is kept as it is, but it is not checked or not shown.
    """
    document = source.document
    for line in scan_blocks(document).overlong:
        message = f"This line is over {MAX_LINE_LENGTH:,} characters long, so it is not checked."
        yield Problem(Span.on(line, 0, 1), message)
    # Only a reader that parses the block structure has this limit, and it has run by now.
    if structure := document.readings.get(read_structure):
        for line in structure.too_deep[:1]:
            message = f"Lists nested past column {MAX_NESTING_COLUMN} are not checked."
            yield Problem(document.line_span(line), message)


@TEXT_RULES.define(
    "secret-exposed",
    WARNING,
    example="(an access token, pasted into a bullet)",
    fix=f"Replace it with `{REDACTED}` (unsafe).",
    unconditional=True,
)
def secret_exposed(source: Source) -> Problems:
    """The file holds a private key, or a token with a well-known prefix.

    These files are committed and read by agents. Once it is committed, git's history keeps the
    secret even after it is redacted, so revoke it. In a plan this is only information.
    """
    for span, name in find_secrets(source.document):
        fix = edit_fix(f"Replace it with {REDACTED}", UNSAFE, Edit(span, REDACTED))
        yield Problem(span, f"This looks like {name}. Redact it, and revoke it.", [fix])


@TEXT_RULES.define("git-failed", INFORMATION, example="(a checkout that has another owner)")
def git_failed(_: Source) -> Problems:
    """There is a repository, but git could not answer, so some rules were not checked.

    The message names them, and gives git's own words. Under `--base` this is an error.
    """
    # The analysis raises it, in place of the rules that asked git.
    return ()
