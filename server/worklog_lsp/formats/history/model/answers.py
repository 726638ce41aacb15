"""Whether a bullet says that it answers a question, and does not just mention one."""

import re

from worklog_lsp.text.patterns import lazy_pattern

_CLAUSE = "[^,;:、。]"
_ANSWERS = lazy_pattern(
    r"(?:\b(?:answer|close|resolve|settle)(?:s|e?d)|^\W*answer to|\b(?:beantwortet|schließt|klärt))"
    r"[:*_\s]++(?:[^\s,;]++\s++){0,4}?\W*(?:question|Frage)"
    rf"|(?:question|Frage){_CLAUSE}{{0,80}}?(?:[,:]\s*+(?:now\s|damit\s)?)?"
    r"\b(?:answered|closed|resolved|settled|beantwortet|geklärt|erledigt)\b"
    r"|(?:質問|問い|疑問)[^、。]{0,40}?(?:回答|解決|決着|答え|クローズ|閉じ)",
    re.IGNORECASE,
)
_NOT_YET = lazy_pattern(
    r"n't\b|\b(?:not?|never|nobody|be|until|once|if|part(?:ly|ially)|nicht|teilweise|noch)\b"
    r"|未|ない|ません|予定|待",
    re.IGNORECASE,
)
_CLAUSE_END = lazy_pattern(r"[,;:、。]|(?<!\d)\.\s")


def may_answer(text: str) -> bool:
    return "uestion" in text or "Frage" in text or "問" in text


def answers_a_question(line: str) -> bool:
    for found in _ANSWERS.finditer(line) if may_answer(line) else ():
        before = _CLAUSE_END.split(line[: found.start()])[-1]
        after = _CLAUSE_END.split(line[found.end() :])[0]
        if not _NOT_YET.search(before + found[0] + after):
            return True
    return False
