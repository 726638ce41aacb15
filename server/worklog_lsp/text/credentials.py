"""Covering whatever may be a password in a piece of code that is about to be stored.

`secrets.py` reports only what is certain. Nobody is warned here, so doubt is enough.
"""

import re

from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import REDACTED, without_secrets

_NAME = (
    r"(?i:passw|passphrase|pwd|(?<![a-z])(?:pass|pw)(?![a-z])|secret|token(?!i[sz])|credential"
    r"|bearer|(?:api|access|private|signing|license)[_-]?key|auth(?!ors?(?![a-z]))|log_?in|sign_?in)"
)
_CREDENTIAL = lazy_pattern(_NAME)
_STRING = lazy_pattern(r"""(["'`])((?:\\.|(?!\1)[^\\])*+)(\1|$)""")
#: A password follows its user's name, or looks like no word.
_USER = lazy_pattern(r"""(?i)\b(?:admin|root|user(?:name)?|sa|postgres)["']?\s*+,\s*+$""")
_GENERATED = lazy_pattern(r"(?=\S*[a-z])(?=\S*[A-Z])(?=\S*\d)(?!\w+://|[./])\S{8,}")
_BARE_VALUE = lazy_pattern(
    r"""((?:\s-[a-zA-Z]{0,6}[ua]\s*+|\s--(?:proxy-)?(?:user|auth)[\s=]++)["']?[^\s:"']++:"""
    rf"""|\s--?[\w-]{{0,20}}{_NAME}[\w-]*+[\s=]++"""
    r"""|\b(?:mysql\w*|sshpass|mongo\w*|docker login)\b[^\n]{0,200}?\s-p\s*+"""
    r"""|\bredis-cli\b[^\n]{0,200}?\s-a\s++"""
    rf"""|{_NAME}\w{{0,30}}+(?:=|:\s++))"""
    r"""(?![-$=\[{(]|[\w.]++[(\[,)]|(?:true|false|null|None|True|False)\b)([^\s"'`;]++)"""
)


def without_credentials(code: str) -> str:
    """One line of code, with `[redacted]` for each value that may be a credential."""
    code = without_secrets(code)
    is_named_outside = _CREDENTIAL.search(_STRING.sub("", code)) is not None
    is_named = _CREDENTIAL.search(code) is not None

    def covered(string: re.Match[str]) -> str:
        opening, text, closing = string.groups()
        # As in `setItem("token", value)`: it names the credential, and is none itself.
        is_label = re.fullmatch(r"[A-Za-z_-]+", text) and _CREDENTIAL.search(text)
        if not text or (is_label and not is_named_outside):
            return string[0]
        follows_user = _USER.search(code[max(string.start() - 20, 0) : string.start()])
        is_doubtful = is_named or follows_user or _GENERATED.fullmatch(text)
        return f"{opening}{REDACTED}{closing}" if is_doubtful else string[0]

    return _BARE_VALUE.sub(rf"\1{REDACTED}", _STRING.sub(covered, code))
