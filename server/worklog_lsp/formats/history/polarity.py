"""What a sentence affirms and what it denies, as far as word lists can tell.

The lists cover English, German and Japanese. In another language nothing is found, so nothing is
reported.
"""

import re
from functools import cache
from typing import NamedTuple

from worklog_lsp.text import words
from worklog_lsp.text.patterns import lazy_pattern

_CLAUSE_BREAK = lazy_pattern(
    r"[,;:](?:\s|$)|\.(?:\s|$)|[()、。;]|\s[-–—]\s"
    r"|\b(?:but|so|because|since|while|whereas|aber|sondern|weil|denn|da|sonst|otherwise)\b"
    r"|(?=\b(?:instead of|rather than|statt|anstatt|anstelle)\b)"
    r"|(?<=ではなく)|(?<=ないと)|(?<=[いるたな]ので)|(?<=ため)|(?<=せず)",
    re.IGNORECASE,
)
#: These deny the words after them.
_DENIES_NEXT = lazy_pattern(
    r"\b(?:not|no(?: longer)?|never|cannot|\w+n't|without|neither|nor|instead of|rather than"
    r"|nicht|nie(?:mals)?|kein\w{0,2}|ohne|statt|anstatt|anstelle)\b(?![-_])"
    r"|^(?:removed?|dropped|disabled?|retired)\b"
    r"|(?<=keep )(?:\S+ ){1,3}?(?:out of|off|away from)\b",
    re.IGNORECASE,
)
#: These deny the words before them.
_DENIES_PREVIOUS = lazy_pattern(
    r"\b(?:removed|dropped|retired|gone|disabled|banned|forbidden|entfällt|entfallen|entfernt"
    r"|abgeschafft|verboten)\b\W*$|ない|なく|なし|ません|せず|[わらかさたまれき]ず|不可|禁止|廃止|不要|削除$",
    re.IGNORECASE,
)
#: A sentence with one of these may well mean "don't" without saying so.
_DISCOURAGES = lazy_pattern(
    r"\b(?:only|avoid|remov|drop|retir|gone|disabl|ban(?:s|ned)?\b|forbid|hid|break|broke|fail|stop|reject|refus"
    r"|block|skip|ignor|miss|lose|lost|hang|crash|corrupt|wrong|unsafe|invalid|empty|off\b|out\b"
    r"|regardless|except|unless|until|too\b|replac|over\b|from\b|away|abandon|deprecat|ruled|lack"
    r"|halt|bypass|minus\b|strip|omit|suppress|paus|surviv|outliv|withh[eo]ld|free\b|apart\b|separate"
    r"|prevent|exclud|less\b|un[a-z]+ed\b|beat|vs\b|than|old\b|former|previous|ditch|scrap|passed|down\b"
    r"|nur\b|erst\b|entf[äae]|abgesch|verbot|verw[eo]rf|verm[ei]|gesperrt|fehl|scheiter|bricht"
    r"|abgel|ersetz|lös|weg\b|aus\b|außer|unabhängig|ignorier|verl[io]"
    r"|zu [a-zäöü]+\b|un[a-zäöü]{5})"
    r"|だけ|のみ|やめ|止め|停止|避け|失敗|無効|無視|削除|撤去|却下|見送|不採用|代わり|から|より|落ち|壊れ|拒否|[不非未無]",
    re.IGNORECASE,
)
_CONDITION = lazy_pattern(r"\b(?:that|which|who|if|when|unless|wenn|falls)\b", re.IGNORECASE)
_IS_CONDITION = lazy_pattern(
    r"^(?:if|when|unless|wenn|falls)\b|(?:[うくすつぬぶむるい]と|れば|たら|場合は?)$", re.IGNORECASE
)
_REJECTS = lazy_pattern(
    r"\b(?:reject(?:ed|ing)|ruled out|decided against|passed on|considered|discarded"
    r"|turned down|said no to|looked at"
    r"|verworfen|abgelehnt|ausgeschlossen)\b|却下|不採用|見送|採用しな|採用せず",
    re.IGNORECASE,
)
_OPPOSITES = [
    tuple(frozenset(side.split()) for side in pair.split("/"))
    for pair in (
        "before/after",
        "above over/below under",
        "highest largest/lowest smallest",
        "newest latest last/oldest earliest first",
        "max maximum/min minimum",
        "enabled/disabled",
        "allowed permitted/forbidden banned",
        "valid/invalid",
        "opt-in/opt-out",
        "inside/outside",
        "manual manually/automatic automatically",
        "synchronous synchronously/asynchronous asynchronously",
        "required mandatory/optional",
        "included includes/excluded excludes",
        "accepted accepts/rejected rejects refused",
        "higher/lower",
        "raised increased extended/lowered reduced shortened",
        "longer/shorter",
        "vor/nach",
        "über/unter",
        "höchstens/mindestens",
        "erlaubt freigegeben/verboten gesperrt",
        "gültig/ungültig",
        "manuell/automatisch",
        "synchron/asynchron",
        "有効/無効",
        "手動/自動",
        "以上/以下",
        "最大/最小",
        "許可/禁止",
    )
]


class Clause(NamedTuple):
    text: str
    terms: tuple[str, ...]
    #: The terms that the clause denies, the nearest to the denial first.
    denied: tuple[str, ...]
    denies: bool
    #: It rules a whole thing out, which many other words can do: "Never do X", "X is gone".
    forbids: bool
    #: It denies one thing in favour of another: "instead of X".
    contrasts: bool = False
    #: It denies a thing and not a deed: "no X", "without X".
    lacks: bool = False

    @property
    def is_condition(self) -> bool:
        return bool(_IS_CONDITION.search(self.text))

    def is_plain_beside(self, *others: str) -> bool:
        """A word that the other texts have too cannot be what sets this one against them."""
        shared = {cue.lower() for text in others for cue in _DISCOURAGES.findall(text)}
        return not self.denies and {*map(str.lower, _DISCOURAGES.findall(self.text))} <= shared

    @property
    def is_plain(self) -> bool:
        """It says something in so many words, with no hint of a "don't"."""
        return self.is_plain_beside()


def clauses(text: str) -> list[Clause]:
    pieces = (piece.strip() for piece in _CLAUSE_BREAK.split(words.normal(text)))
    return [_clause(piece) for piece in pieces if piece]


@cache
def _light_terms() -> set[str]:
    """In "must not go in X", what is denied is X."""
    return set(words.terms("go run belong happen put keep stay live require own"))


@cache
def _affirming_terms() -> set[str]:
    english = "allow permit contain include together same possible visible ok fine"
    return _light_terms() | set(words.terms(f"{english} erlaubt möglich sichtbar"))


def is_affirming(term: str) -> bool:
    return term in _affirming_terms()


def _clause(text: str) -> Clause:
    found = [*_DENIES_NEXT.finditer(text), *_DENIES_PREVIOUS.finditer(text)]
    # "Orders that are not paid lapse" states a condition, and denies nothing.
    if not found or _CONDITION.search(text, 0, found[0].start()):
        return Clause(text, tuple(words.terms(text)), (), denies=bool(found), forbids=False)
    denial = found[0]
    before, after = words.terms(text[: denial.start()]), words.terms(text[denial.end() :])
    if " " in denial[0] and text[: denial.start()].lower().endswith("keep "):
        after = words.terms(denial[0].rsplit(" ", 2)[0]) + after
    denies_next = denial.re.pattern == _DENIES_NEXT.pattern
    denied = after if denies_next and after else before[::-1]
    denied = [term for term in denied if term not in _light_terms()] or denied
    contrasts = denial[0].lower() in (
        "instead of",
        "rather than",
        "statt",
        "anstatt",
        "not",
        "nicht",
    )
    lacks = bool(re.fullmatch(r"no|without|kein\w*|ohne", denial[0].lower()))
    is_removal = not denies_next and not words.CJK.search(denial[0])
    forbids = is_removal or (not before and not contrasts)
    contrasts = contrasts and (not before or denial[0].lower() not in ("not", "nicht"))
    return Clause(text, (*before, *after), tuple(denied), True, forbids, contrasts, lacks)


def rejected_option(bullet: str) -> str:
    """The option that a bullet turns down, as in "rejected Redis, we need joins"."""
    texts = [clause.text for clause in clauses(bullet)]
    index = next((n for n, text in enumerate(texts) if _REJECTS.search(text)), None)
    if index is None:
        return ""
    before, *after = _REJECTS.split(texts[index], maxsplit=1)
    # Japanese gives the topic first, then the reason, and the verdict last.
    if words.CJK.search(texts[index]) and not re.search("は|も", before):
        before = "".join(texts[:index]) + before
    if words.terms(before) and words.CJK.search(before):
        return re.split("は|も", before)[0]
    if words.terms(before) and words.terms(after[0]):
        # "the check rejected 3% of rows" reports an event.
        return before if re.search(r"\b(?:was|were|wurden?)\s*$", before) else ""
    return re.split(
        r"\s(?:on|as|due|wegen|and(?= (?:passed|rejected|dropped)))\s", before + after[0]
    )[0]


def opposite_pairs(claim: str, headline: str) -> list[tuple[str, str]]:
    """Words of the claim whose opposite the headline has in their place."""
    said, written = words.normal(claim).lower(), words.normal(headline).lower()
    pairs = []
    for left, right in _OPPOSITES:
        for ours, theirs in ((left, right), (right, left)):
            word, other = _first_of(ours, said), _first_of(theirs, written)
            if not word or not other or _first_of(theirs, said) or _first_of(ours, written):
                continue
            ours_around, theirs_around = _neighbours(word, said), _neighbours(other, written)
            if all(a == b for a, b in zip(ours_around, theirs_around, strict=True)) or (
                len(word) > 5 and any(set(ours_around) & set(theirs_around))
            ):
                pairs.append((word, other))
    return pairs


def _first_of(choices: frozenset[str], text: str) -> str:
    present = (word for word in sorted(choices) if word in text)
    return next((w for w in present if words.CJK.match(w) or re.search(rf"\b{w}\b", text)), "")


def _neighbours(word: str, text: str) -> tuple[str, str]:
    before, after = re.split(word if words.CJK.match(word) else rf"\b{word}\b", text, maxsplit=1)
    return ["", *words.terms(before)][-1], [*words.terms(after), ""][0]
