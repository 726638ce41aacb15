"""What a revert's message says: which commits it may mean, and the reason that a person gave."""

import re

from worklog_lsp.project.git_code import Message
from worklog_lsp.text import words
from worklog_lsp.text.patterns import lazy_pattern

_MOST_PARAGRAPHS = 3
_IN_A_SUBJECT = lazy_pattern(
    r"(?i)\brevert(?:s|ed|ing)?\b|^\W*(?:\S+: )?(?:undo|(?:roll|back)(?:ed|ing)? ?(?:back|out))\b"
)
_IN_A_BODY = lazy_pattern(r"(?im)^\W*(?:this (?:\w+ ){0,2}reverts|reverts \S*[#!]?\w*\d)")
_HASH = r"\b[0-9a-f]{7,64}\b"
#: What git, GitHub, GitLab and Gerrit write by themselves, and the trailers that give no reason.
_STOCK = lazy_pattern(
    rf"(?im)^This (?:commit )?reverts (?:commits?\s+)?(?:{_HASH}|merge request \S*!\d+)"
    rf"(?:\s+\((?:[^()]|\([^()]*\))*\))?(?:,\s+reversing\s+changes made to\s+{_HASH})?"
    r"(?:\.|[ \t]*$|,? (?=because|since|as ))"
    r"|^(?:(?:[\w-]+-(?:by|id|on|to)|Test|Refs?):.*|(?s:Original change's description:.*)"
    r"|\(cherry.picked from.*|(?:\* )?(?:\S+: )?Revert \".*\"\S*|Reverts \S*#\d+|-{3,}"
    r"|(?s:<!--.*?-->)|#{1,3} (?!Conflicts)[\w ]{1,30}|[-*] \[[ xX]\].*"
    r"|See merge request \S+|\*+ SAY WHY .*|.*<INSERT REASONING HERE>"
    r"|#? ?Conflicts:(?:\n+#?[\t ].*)*)[ \t]*$"
)
_LABEL = lazy_pattern(r"(?im)^(?:bug|reason(?: for revert)?):[ \t]*")
_REFERENCES = lazy_pattern(
    rf"(?i)\S*[#!]\d+|https?://\S+|/cc|@[\w-]+|{_HASH}|\b\d+\b|\b(?:changelog|fix(?:e[sd])?"
    r"|close[sd]?|resolves?|refs?|see|issues?|pr|revert\w*|commits?|partial\w*|reopens?|follow-up|regression)\b"
)


def looks_like_a_revert(commit: Message) -> bool:
    return bool(_IN_A_SUBJECT.search(commit.subject) or _IN_A_BODY.search(commit.body))


def is_merge(commit: Message) -> bool:
    return commit.subject.startswith(("Merge pull request", "Merge branch"))


def title_of(commit: Message) -> str:
    """The commit's subject or, for a merged pull request, that request's title."""
    has_title = is_merge(commit) and own_number(commit)
    first = commit.body.strip().partition("\n")[0] if has_title else ""
    return commit.subject if not first or first.startswith("See merge request") else first


def own_number(commit: Message) -> str:
    """The number of the pull request that brought the commit, as `#12` or GitLab's `!12`."""
    found = re.search(r"^Merge pull request (#\d+)|\(([#!]\d+)\)$", commit.subject)
    found = found or re.search(r"(?m)^See merge request \S*(!\d+)", commit.body)
    return "".join(found.groups("")) if found else ""


def numbers_in(commit: Message) -> list[str]:
    text = re.sub(r"/pull/(?=\d)", " #", f"{commit.subject}\n{commit.body}")
    return [*dict.fromkeys(re.findall(r"[#!]\d+\b", text))]


def links_in(commit: Message) -> list[str]:
    return re.findall(r"https?://\S*[\w/]", _STOCK.sub("", commit.body))


def hashes_in(commit: Message) -> list[str]:
    return re.findall(_HASH, f"{commit.subject}\n{commit.body}".lower())


def quoted_subject(commit: Message) -> str:
    found = re.search(r'(?i)revert\W{1,3}"(.+)"', title_of(commit))
    return found[1] if found else ""


def adds_words(subject: str, titles: list[str]) -> bool:
    """Whether a revert's subject says more than what it undoes."""
    own = _REFERENCES.sub("", re.sub(r"^\W*\S+: ", "", _STOCK.sub("", subject)))
    return bool(words.all_words(own) - words.all_words(" ".join(titles)))


def _reason_in_the_subject(commit: Message) -> str:
    subject = re.sub(r"(?: \([#!]\d+\))+$", "", _STOCK.sub("", title_of(commit)))
    if quoted_subject(commit):
        return subject.rpartition('"')[2].lstrip(" :,;.-–—")
    if not _IN_A_SUBJECT.search(subject):
        return "" if is_merge(commit) else subject
    return (
        subject if re.search(r"(?i)\b(?:because|due to)\b|(?:,|\bsince|\bas) it\b", subject) else ""
    )


def reasons(commit: Message) -> list[str]:
    """The first paragraphs that a person wrote, each on one line."""
    body = commit.body.replace("\r", "").strip().removeprefix(title_of(commit))
    paragraphs = re.split(r"(?<![:\s])\s*\n\s*\n", _LABEL.sub("", _STOCK.sub("", body)))
    lines = (re.sub(r"(?m)^[>*+-] ", "", text) for text in paragraphs)
    said = [" ".join(text.split()) for text in [_reason_in_the_subject(commit), *lines]]
    found = [text for text in said if words.terms(_REFERENCES.sub("", text))]
    # Beside a reason, a subject that names no revert only says what was done instead.
    if found[1:] and found[0] == said[0] and not _IN_A_SUBJECT.search(title_of(commit)):
        return [*_first_few(found[1:]), f'undone by "{found[0]}"']
    return _first_few(found)


def _first_few(found: list[str]) -> list[str]:
    return [*found[:_MOST_PARAGRAPHS], *(["…"] if found[_MOST_PARAGRAPHS:] else [])]
