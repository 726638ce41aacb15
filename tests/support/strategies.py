"""Half-typed and broken documents: a sound file, with pieces cut out and put in."""

from typing import NamedTuple

from hypothesis import strategies as st

from tests.support import texts

PIECES = [
    *["\n", "\r\n", "\r", "\u2028", "\x0c", "\x85", "\t", "\u00a0"],
    *"🙂 → — é 日本 | \\ ` ``` ~~~ <!-- --> # #### ## - * > : [ ] x 2 ? …".split(),
    *[
        "",
        " ",
        "\n\n",
        "\n- ",
        "\n> ",
        "\n```\n",
        "\n---\n",
        "\n<<<<<<< a\n",
        "\n=======\n",
        "\n>>>>>>> b\n",
    ],
    *[
        "2026-03-14",
        "2026/3/4",
        "supersedes: ",
        " [promoted]",
        "item #7",
        "Done",
        "- []",
        "`Gotcha`",
        "more",
    ],
    *[
        "\n#### 2026-03-20 | `decision` | ",
        "\n<!-- worklog-ignore: date-invalid -->\n",
        "decision: ",
    ],
    *dict.fromkeys(
        f"\n{line}\n" for name in texts.OURS for line in texts.PROJECT[name].split("\n")
    ),
]


class Splice(NamedTuple):
    place: int
    length: int
    text: str


splices = st.builds(
    Splice,
    st.integers(0, 1000),
    st.sampled_from([0, 0, 0, 1, 1, 2, 5, 20, 80]),
    st.sampled_from(PIECES[:60]) | st.sampled_from(PIECES),
)


def ends_of(text, splice):
    """The offsets that a splice replaces. No editor puts one between CR and LF."""
    start = len(text) * splice.place // 1000
    ends = (start, min(start + splice.length, len(text)))
    return [offset - (text[max(offset - 1, 0) : offset + 1] == "\r\n") for offset in ends]


@st.composite
def damaged(draw, text):
    for splice in draw(st.lists(splices, max_size=6)):
        start, end = ends_of(text, splice)
        text = text[:start] + splice.text + text[end:]
    return text


@st.composite
def as_saved(draw, text):
    """With or without a byte order mark, CRLF and a final newline."""
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return draw(st.sampled_from(["", "\ufeff"])) + (
        text.rstrip("\r\n") if draw(st.booleans()) else text
    )


def damaged_files(*names):
    return st.sampled_from(names or texts.OURS).flatmap(
        lambda name: st.tuples(st.just(name), damaged(texts.PROJECT[name]))
    )
