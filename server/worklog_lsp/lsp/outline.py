"""The outline and the links, written straight as JSON.

An editor asks for all of a long LOG's after each edit, and typed objects cost twenty times as much.
"""

from collections.abc import Iterable, Mapping, Sequence
from json.encoder import encode_basestring_ascii as as_json
from pathlib import Path

from worklog_lsp.lsp.positions import Positions
from worklog_lsp.results import Link, Symbol, SymbolKind


def outline_json(
    positions: Positions, kinds: Mapping[SymbolKind, int], symbols: Iterable[Symbol]
) -> str:
    character, rows = positions.character, []
    numbers = {ours: int(kind) for ours, kind in kinds.items()}
    for name, kind, (line, column, end_line, end_column), detail, children, retired in symbols:
        start = (
            f'{{"line":{line},"character":{character(line, column) if column or not line else 0}}}'
        )
        rows.append(
            f'{{"name":{as_json(name)},"detail":{as_json(detail)},"kind":{numbers[kind]},'
            f'"tags":{"[1]" if retired else "[]"},"range":{{"start":{start},'
            f'"end":{{"line":{end_line},"character":{character(end_line, end_column)}}}}},'
            f'"selectionRange":{{"start":{start},"end":{start}}},'
            f'"children":{outline_json(positions, kinds, children) if children else "[]"}}}'
        )
    return f"[{','.join(rows)}]"


def links_json(positions: Positions, uris: Mapping[Path, str], links: Sequence[Link]) -> str:
    character, targets = positions.character, {path: as_json(uri) for path, uri in uris.items()}
    rows = (
        f'{{"range":{{"start":{{"line":{line},"character":{character(line, column)}}},'
        f'"end":{{"line":{end_line},"character":{character(end_line, end_column)}}}}},'
        f'"target":{targets[path]}}}'
        for (line, column, end_line, end_column), path in links
    )
    return f"[{','.join(rows)}]"
