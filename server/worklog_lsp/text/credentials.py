"""Covering whatever may be a password in a piece of code that is about to be stored.

`secrets.py` reports only what is certain. Nobody is warned here, so doubt is enough.
"""

import re

from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import REDACTED, without_secrets

_NAME = (
    r"(?i:passw(?:or)?d|passphrase|pwd|(?<![a-z])(?:pass|pw)|secret|token|authorization"
    r"|(?:api|access|private|secret|signing|license)[_-]?key)(?![a-z_])"
)
_CALL = r"(?i:auth(?!ors?\b)|log_?in|sign_?in|credential|set_?passw|connect)\w{0,30}+"
_STRING = lazy_pattern(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)(\1|$)""")
#: What stands before a string that may be one: its name, its user, or a call that logs in.
_LEADS_TO_ONE = lazy_pattern(
    rf"""(?:{_NAME}["'\]]*+\s*+(?::\s*+[\w\[\]| ]+?\s*+=|:=|=>|==?|:|\(|(?<=["']),)"""
    r"""|(?i:\b(?:admin|root|sa|postgres))["']\s*+,"""
    rf"""|{_CALL}\s*+=?\s*+[\w.]*+[(\[][^()=:]*,)\s*+[bru]?$"""
)
_GENERATED = r"(?=\S*[a-z])(?=\S*[A-Z])(?=\S*\d)(?!\w+://|[./])\S{8,}"
_IS_ONE = lazy_pattern(rf"{_GENERATED}|(?:Basic|Bearer) [\w+/=.-]{{4,}}")
_BARE_VALUE = lazy_pattern(
    r"""((?:\s-[a-zA-Z]{0,6}[ua]\s*+|\s--(?:proxy-)?(?:user|auth)[\s=]++)["']?(?![\d$])[^\s:"']++:"""
    rf"""|\s--?[\w-]{{0,20}}{_NAME}[\s=]++"""
    r"""|\b(?:mysql\w*|sshpass|mongo\w*|docker login)\b[^\n]{0,200}?\s-p\s*+"""
    r"""|\b(?:redis-cli\b[^\n]{0,200}?\s-a|(?:un)?zip\b[^\n]{0,200}?\s-P|sqlplus \w+/)\s*+"""
    r"""|\becho\s++["']?(?=[^|]*+\|.*(?:--password-stdin|sudo -S))"""
    rf"""|<\w*{_NAME}>|{_NAME}(?:=|:\s++(?=\S+$)))"""
    r"""(?![-$=\[{(]|[\w.]++[(\[,)]|(?i:true|false|null|none|str|string)\b)([^\s"'`;<]++)"""
)


def without_credentials(code: str) -> str:
    """One line of code, with `[redacted]` for each value that may be a credential."""
    code = without_secrets(code)

    def covered(string: re.Match[str]) -> str:
        opening, text, closing = string.groups()
        before = code[max(string.start() - 200, 0) : string.start()]
        is_doubtful = text and (_LEADS_TO_ONE.search(before) or _IS_ONE.fullmatch(text))
        return f"{opening}{REDACTED}{closing}" if is_doubtful else string[0]

    return _BARE_VALUE.sub(rf"\1{REDACTED}", _STRING.sub(covered, code))
