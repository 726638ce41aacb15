"""The rules for every file, whatever its format."""

from collections import defaultdict

from worklog_lsp.project.disk import FaultKind
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.blocks import MAX_LINE_LENGTH, scan_blocks
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.parsing import MAX_NESTING_COLUMN
from worklog_lsp.text.secrets import REDACTED, find_secrets

from .fixes import UNSAFE, edit_fix
from .rule import ERROR, INFORMATION, WARNING, Problem, Problems, Rules

RULES = Rules()


def _fault(source: Source, advice: str, *kinds: FaultKind) -> Problems:
    fault = source.content.fault
    if fault and fault.kind in kinds:
        line = min(fault.line, len(source.document.lines) - 1)
        yield Problem(source.document.line_span(line), f"The file {fault.reason}. {advice}")


@RULES.define("encoding-not-utf8", ERROR, about_the_file=True)
def encoding_not_utf8(source: Source) -> Problems:
    """The file is not UTF-8.

    grep and git misread it. UTF-16 is still checked; for other bytes this is
    the only finding. Such a file is never written.
    Wrong: (a file saved as Windows-1252 or UTF-16)
    Right: (the file saved as UTF-8)
    """
    return _fault(source, "Save it as UTF-8.", FaultKind.UTF16, FaultKind.UNDECODABLE)


@RULES.define("file-too-large", ERROR, about_the_file=True)
def file_too_large(source: Source) -> Problems:
    """The file is over 20 MB.

    It is not read, so nothing in it is checked.
    Wrong: (a file of 21 MB)
    Right: (a file of at most 20 MB)
    """
    return _fault(source, "It is not checked.", FaultKind.TOO_LARGE)


@RULES.define("file-unreadable", ERROR, about_the_file=True, stops_the_check=True)
def file_unreadable(source: Source) -> Problems:
    """The file cannot be read: it is a pipe, a link that is broken or leads out of the repository,
    or this user lacks permission.

    Nothing in it is checked, so `check` exits 2.
    Wrong: (a named pipe called LOG.md)
    Right: (a regular file that you may read)
    """
    return _fault(source, "It is not checked.", FaultKind.UNREADABLE)


@RULES.define(
    "conflict-marker", ERROR, about_conflicts=True, no_ignore_action=True, even_while_typing=True
)
def conflict_marker(source: Source) -> Problems:
    """A merge conflict is left in the file, outside a code fence.

    The file then says two things at once. Nothing between the markers gets another finding.
    Wrong:
        <<<<<<< HEAD
        - ours
        =======
        - theirs
        >>>>>>> topic
    Right:
        - ours
        - theirs
    Fix: In the LOG, keep both sides (safe if both are whole entries, else unsafe). In the BRIEF,
        regenerate it.
    """
    for markers, complete in scan_blocks(source.document).conflicts:
        message = (
            f"A merge conflict is left here, down to line {markers[-1] + 1}. Resolve it."
            if complete
            else "A merge conflict marker is left here. Remove it."
        )
        yield Problem(source.document.line_span(markers[0]), message)


@RULES.define("block-unclosed", ERROR, no_ignore_action=True)
def block_unclosed(source: Source) -> Problems:
    """A code fence or `<!--` comment is never closed.

    A Markdown viewer hides or garbles the rest of the file. Checking resumes at the next heading.
    Until the block is closed, a work log gets no finding that the hidden lines could explain.
    Wrong:
        ```sh
        make test

        ## Decisions
    Right:
        ```sh
        make test
        ```

        ## Decisions
    """
    for line in scan_blocks(source.document).unclosed:
        text = source.document.lines[line].strip()
        closer = text[0] * (len(text) - len(text.lstrip(text[0])))
        what = "comment has no `-->`" if text[0] == "<" else f"code fence has no closing {closer}"
        message = f"This {what}, so it takes in the rest of the file."
        yield Problem(source.document.line_span(line), message)


@RULES.define("limit-exceeded", INFORMATION, no_ignore_action=True)
def limit_exceeded(source: Source) -> Problems:
    """Part of the file is past a limit: a very long line, a very deep list, too many findings.

    What lies past a limit is kept as it is, but it is not checked or not shown.
    Wrong: (a line of 10,001 characters)
    Right: (the same text on several lines)
    """
    document = source.document
    for line in scan_blocks(document).overlong:
        message = f"This line is over {MAX_LINE_LENGTH:,} characters long, so it is not checked."
        yield Problem(Span.on(line, 0, 1), message)
    # Only a reader that parses the block structure has this limit, and it has run by now.
    if structure := document.memo.get(read_structure):
        for line in structure.too_deep[:1]:
            message = f"Lists nested past column {MAX_NESTING_COLUMN} are not checked."
            yield Problem(document.line_span(line), message)


@RULES.define("secret-exposed", WARNING, unconditional=True, even_while_typing=True)
def secret_exposed(source: Source) -> Problems:
    """The file holds a private key, a token or webhook of a known shape, or a password in a URL.

    These files are committed and read by agents. Once it is committed, git's history keeps the
    secret even after it is redacted, so revoke it. In a plan this is only information.
    Wrong: (an access token, pasted into a bullet)
    Right: - the push worked with the token [redacted]
    Fix: Replace each copy in the file with `[redacted]` (unsafe).
    """
    copies = defaultdict(list)
    for span, name in find_secrets(source.document):
        copies[source.document.slice(span)].append((span, name))
    for found in copies.values():
        what = f"all {len(found)} copies" if found[1:] else "it"
        edits = (Edit(span, REDACTED) for span, _ in found)
        fix = edit_fix(f"Replace {what} with {REDACTED}", UNSAFE, *edits)
        for span, name in found:
            yield Problem(span, f"This looks like {name}. Redact it, and revoke it.", [fix])
