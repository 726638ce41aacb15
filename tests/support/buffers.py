"""An editor's side of positions and edits, written apart from the server's so as to check it."""

import re

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def to_position(text, offset, encoding):
    codec, size = _CODECS[encoding]
    *above, last = re.split(r"\r\n|\r|\n", text[:offset])
    return {"line": len(above), "character": len(last.encode(codec)) // size}


def to_offset(text, line, character, encoding):
    codec, size = _CODECS[encoding]
    starts = [0, *(end.end() for end in re.finditer(r"\r\n|\r|\n", text))]
    if line >= len(starts):
        return len(text)
    content = re.match(r"[^\r\n]*", text[starts[line] :])[0].encode(codec)
    assert character * size <= len(content), "the position is past the end of its line"
    return starts[line] + len(content[: character * size].decode(codec))


def apply_edits(text, edits, encoding):
    """`edits` are as the protocol's JSON has them."""
    places = [
        (
            *(to_offset(text, **each["range"][end], encoding=encoding) for end in ("start", "end")),
            index,
        )
        for index, each in enumerate(edits)
    ]
    limit = len(text)
    for start, end, index in sorted(places, reverse=True):
        assert start <= end <= limit, "edits overlap"
        text, limit = text[:start] + edits[index]["newText"] + text[end:], start
    return text
