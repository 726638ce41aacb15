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


_WORDS = "tiles cache `a|b` 3.5 naïve 日本語 🙂 (later) [docs](x.md) #7 it's <b> **bold** 2026"
_phrases = st.lists(st.sampled_from(_WORDS.split()), min_size=1, max_size=3).map(" ".join)
_FENCE = "\n```sh\n# a comment\n```\n"


@st.composite
def _sound_log(draw):
    text, earlier = texts.PREAMBLE, []
    for day in range(10, draw(st.integers(11, 13))):
        headline = f"ferry {draw(_phrases)} on day {day}"
        kind = draw(st.sampled_from(["decision", "failure", "gotcha", "question"]))
        text += f"\n#### 2026-03-{day} | `{kind}` | {headline}"
        text += draw(st.sampled_from(["\n", " [promoted]\n"]))
        text += "".join(f"- {each}\n" for each in draw(st.lists(_phrases, max_size=2)))
        text += draw(st.sampled_from(["", _FENCE, "\n<!-- a remark -->\n"]))
        if earlier and draw(st.booleans()):
            text += f"\nsupersedes: {earlier.pop()}\n"
        text += draw(st.sampled_from(["", "→ src/a.py, `b c.md`\n"]))
        earlier.append(f"2026-03-{day} {headline}")
    return text


@st.composite
def _sound_work_log(draw):
    states = ["not started | | |", "in progress | 2026-03-09 | |", "done | 2026-03-09 | 1a2b3c4 |"]
    rows = "".join(
        f"| {number} | {draw(_phrases).replace('|', '/')} | {draw(st.sampled_from(states))} |\n"
        for number in draw(st.lists(st.sampled_from([4, 12, 21]), unique=True))
    )
    text = texts.WORKLOG.replace("\n\n## Rules", f"\n{rows}\n## Rules")
    decision = f"\n### 2026-03-11 On {draw(_phrases)}\n\n**Decision:** {draw(_phrases)}\n"
    return text + draw(st.sampled_from(["", decision, decision + _FENCE]))


@st.composite
def _with_boxes(draw, text, after):
    boxes = st.tuples(st.sampled_from(["- [ ]", "- [x]", "* [X]", "1. [ ]"]), _phrases)
    lines = "".join(f"{box} {words}\n" for box, words in draw(st.lists(boxes, max_size=3)))
    return text.replace(after, after + lines + draw(st.sampled_from(["", _FENCE])))


#: Files that have no error or warning, by their path.
SOUND = {
    texts.LOG_PATH: _sound_log(),
    texts.WORKLOG_PATH: _sound_work_log(),
    texts.WORKSHEET_PATH: _with_boxes(texts.WORKSHEET, "## Todos\n\n"),
    texts.PLAN_PATH: _with_boxes(texts.PLAN, "## Steps\n\n"),
}
