"""Giving a JSON text another value, while all that stays the same keeps its layout."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"\s*,?(\s*)")
_COLON = re.compile(r"\s*:\s*")


class _Member(NamedTuple):
    #: The white space before it, then its key with the colon, if it has one.
    gap: str
    label: str
    key: object
    text: str


def _members(text: str) -> Iterator[_Member]:
    cursor = 1
    while (gap := _GAP.match(text, cursor)) and text[gap.end()] not in "]}":
        start, key = gap.end(), None
        if text[0] == "{":
            key, end = _DECODER.raw_decode(text, start)
            start = colon.end() if (colon := _COLON.match(text, end)) else end
        _, cursor = _DECODER.raw_decode(text, start)
        yield _Member(gap[1] or gap[0].strip(","), text[gap.end() : start], key, text[start:cursor])


def _fresh(value: object, margin: str, step: str) -> str:
    """`margin` is the line end and indentation of the value's own line; none on a single line."""
    if "\n" not in margin:
        return json.dumps(value, ensure_ascii=False)
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)


def _updated(text: str, value: Any, margin: str, step: str) -> str:
    old = json.loads(text)
    if old == value:
        return text
    if not (old and value and type(old) is type(value) and isinstance(value, dict | list)):
        return _fresh(value, margin, step)
    members = [*_members(text)]
    gap = members[-1].gap if "\n" in members[-1].gap else " "
    rows = []
    for key, wanted in value.items() if isinstance(value, dict) else enumerate(value):
        same = (m for m in members if (m.key == key if m.label else json.loads(m.text) == wanted))
        if member := next(same, None):
            rows.append(member.gap + member.label + _updated(member.text, wanted, member.gap, step))
        else:
            label = f"{json.dumps(key, ensure_ascii=False)}: " if text[0] == "{" else ""
            rows.append(gap + label + _fresh(wanted, gap, step))
    body = members[0].gap + ",".join(rows).lstrip()
    return text[0] + body + text[len(text[:-1].rstrip()) :]


def with_value(text: str, value: object) -> str:
    indent = re.search(r"\n([ \t]+)\S", text)
    return _updated(text.strip() or "{}", value, "\n", indent[1] if indent else "  ")
