"""What a shipped file is, and what it offers its users, read from the file itself."""

import posixpath
import re
from collections.abc import Iterator

from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.escape import as_code, inline, listed
from worklog_lsp.text.markdown import code_spans, heading_key, read_structure
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.tables import Row, read_tables

from ..model.plan import CREATED, read_fields
from . import git_facts
from .git_facts import MISSING, IndexedFile

_ROLES = {
    r"(^|/)README\.md$": "Documentation",
    r"(^|/)SKILL\.md$": "Skill instructions",
    r"(^|/)commands/.*\.md$": "Command",
    r"(^|/)agents/.*\.md$": "Agent definition",
    r"(?i)(^|/)changelog": "Changelog",
    r"(^|/)(tests?|__tests__|spec|e2e)/|(^|/)test[_-]|[._](test|spec)\.": "Test",
    r"\.(md|mdx|rst|txt)$": "Documentation",
    r"\.(json|ya?ml|toml|ini|cfg)$": "Configuration",
    r"\.(css|scss)$": "Styles",
    r"\.(sh|bash|ps1)$": "Script",
    r"\.(tsx|jsx|vue|svelte)$": "Component",
    r"\.([cm]?[jt]s|py|go|rs|java|kt|rb|swift|c|cc|cpp|h|cs|php|sql|lua)$": "Source",
}
_EXPORT = lazy_pattern(
    r"export\s+(?:default\s+)?(?:async\s+)?(?:function\*?|class|const|interface|type|enum)\s+(\w+)"
    r"|(?:async\s+)?(?:def|class)\s+([A-Za-z]\w*)|pub\s+(?:fn|struct|enum|trait)\s+(\w+)|func\s+([A-Z]\w*)"
)
_MOST_EXPORTS = 8


def kind_of(path: str) -> str:
    return next((role for pattern, role in _ROLES.items() if re.search(pattern, path)), "File")


def read(project: Project, file: IndexedFile) -> Document | None:
    path = project.root / file.path
    source = project.readable(path) if file.status != MISSING and project.contains(path) else None
    return source.document if source else None


def usage(project: Project, files: list[IndexedFile]) -> Iterator[str]:
    """A line for each skill and command, and for each new module that exports something."""
    for file in files:
        kind, document = kind_of(file.path), read(project, file)
        if document is None:
            continue
        if kind in ("Skill instructions", "Command", "Agent definition"):
            fields = {key: field.value for key, field in read_fields(document).items()}
            folder, name = posixpath.split(file.path.removesuffix(".md"))
            name = fields.get("name") or (posixpath.basename(folder) if name == "SKILL" else name)
            call = (
                f"/{name} {fields.get('argument-hint', '')}" if kind != "Agent definition" else name
            )
            description = inline(fields.get("description", "").strip("|>-"))
            yield f"{as_code(call)} ({as_code(file.path)})" + (
                f": {description}" if description else ""
            )
        elif kind in ("Source", "Component") and file.status == CREATED:
            found = filter(None, map(_EXPORT.match, document.lines))
            if names := [as_code(match[match.lastindex or 0]) for match in found][:_MOST_EXPORTS]:
                yield f"{as_code(file.path)} provides {listed(names)}."


def identifiers(project: Project, files: list[IndexedFile], tokens: list[str]) -> Iterator[str]:
    """Where the names that the plan uses are found among its files."""
    texts = {file.path: document.text for file in files if (document := read(project, file))}
    names = (token.removesuffix("()") for token in tokens)
    for name in [*dict.fromkeys(names)][:200]:
        if re.fullmatch(r"[A-Za-z](?>\w*(?:[a-z][A-Z]|[a-z][_-][a-z]))[\w-]*+", name):
            pattern = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
            if places := [as_code(path) for path, text in texts.items() if pattern.search(text)]:
                yield f"{as_code(name)} is in {listed(places[:3])}."


def file_rows(source: Source) -> Iterator[tuple[Row, Span, str, int | None]]:
    """Each row of `Files changed`: the span of its path, the path, and the status column."""
    document = source.document
    structure = read_structure(document)
    for heading in structure.headings:
        if not heading_key(heading.text).startswith("files changed"):
            continue
        for table in read_tables(document, heading.body, heading.stop, structure.hidden):
            titles = [heading_key(cell.raw) for cell in table.header.cells]
            column = next((n for n, title in enumerate(titles) if title in ("path", "file")), 0)
            for row in (row for row in table.rows if column < len(row.cells)):
                cell = row.cells[column]
                code = next(code_spans(cell.raw), None)
                if code and (path := git_facts.as_path(code[2].strip(), may_have_spaces=True)):
                    span = Span.on(
                        row.line, cell.span.column + code.start(), cell.span.column + code.end()
                    )
                    is_last = titles[-1] == "status" and len(row.cells) >= len(titles)
                    named = titles.index("status") if "status" in titles else len(row.cells)
                    status = len(row.cells) - 1 if is_last else named
                    yield row, span, path, status if status < len(row.cells) else None
