"""Recognising secrets, and covering them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from worklog_lsp.text.document import Document, Span, line_finder
from worklog_lsp.text.patterns import lazy_pattern

REDACTED = "[redacted]"

_KEY_LINE = r"[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A key's lines may be quoted or listed, and in JSON their ends are written as `\n`.
_KEY_GAP = r"(?:[\s>;*]|\\n|-(?!-{4}\w))*+"
_KEY_BODY = (
    rf"(?:{_KEY_GAP}(?:[\w-]+: [\w,-]+$|[A-Za-z0-9+/=]{{20,}}+"
    rf"|[A-Za-z0-9+/=]++(?={_KEY_GAP}-{{5}}END)))*+"
    rf"(?:{_KEY_GAP}-{{5}}END {_KEY_LINE})?"
)
_MIXED = r"(?=[A-Za-z]*\d)[A-Za-z0-9]"
#: What a secret is called, how it can begin, and what follows that.
_SHAPES = (
    ("a private key", "-----BEGIN ", f"{_KEY_LINE}(?!`){_KEY_BODY}"),
    ("a private key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    ("a GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", r"[A-Za-z0-9]{36,}"),
    ("a GitHub token", "github_pat_", r"\w{60,}"),
    ("a GitLab token", "glpat-|glrt-|gldt-", r"(?=[\w-]*[A-Z\d])[\w-]{20,}"),
    ("a Slack token", "xoxb-|xoxp-|xoxa-|xoxr-|xoxs-|xapp-", r"\d+-[A-Za-z0-9-]{20,}"),
    ("a Slack webhook", "hooks.slack.com/", r"\w+/(?:\w+/){2,3}[A-Za-z0-9]{20,}"),
    ("a Discord webhook", "discord.com/api/|discordapp.com/api/", r"webhooks/\d+/[\w-]{30,}"),
    ("a Teams webhook", "webhook.office.com/", r"webhookb2/[\w@/-]{60,}"),
    ("an AWS access key", "AKIA|ASIA", r"(?=[A-Z]*\d)[A-Z0-9]{16}\b"),
    ("an Anthropic key", "sk-ant-", r"[a-z]+\d\d-[\w-]{32,}"),
    ("an OpenAI key", "sk-proj-|sk-svcacct-|sk-admin-", r"[\w-]{40,}"),
    ("an API key", "sk-|sk-or-v1-|gsk_|xai-|pplx-|lin_api_|ntn_|r8_", _MIXED + r"{32,}"),
    ("an API key", "shpat_|shpss_|dop_v1_|dapi|sbp_", r"[a-f0-9]{32,}"),
    ("an API key", "dckr_pat_|glsa_|hvs.|PMAK-|ATATT3|sntrys_", r"(?=[\w-]*\d)[\w=-]{24,}"),
    ("a Stripe key", "sk_live_|rk_live_|sk_test_|whsec_", r"[A-Za-z0-9]{24,}"),
    ("a SendGrid key", "SG.", r"[\w-]{16,}\.[\w-]{30,}"),
    ("a Twilio key", "SK", r"[a-f0-9]{32}\b"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("a Google token", "GOCSPX-|ya29.", r"[\w-]{24,}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36}\b"),
    ("a PyPI token", "pypi-AgE", r"[\w-]{50,}"),
    ("a Hugging Face token", "hf_", r"(?=[a-z]*[A-Z])[A-Za-z0-9]{34}\b"),
    ("a JSON Web Token", "eyJ", r"[\w-]{10,2000}+\.eyJ[\w-]{7,}+\.[\w-]{16,}"),
)
_PREFIXES = [prefix for _, prefixes, _ in _SHAPES for prefix in prefixes.split("|")]
# An encoded space or line end, or a colour code, ends in a letter or digit and still parts words.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\u00\w\w)|(?<=[\d\[]m))"
_SHAPED = lazy_pattern(
    _WORD_START
    + "(?:{})".format(
        "|".join(
            f"(?:{'|'.join(map(re.escape, prefixes.split('|')))})({rest})"
            for _, prefixes, rest in _SHAPES
        )
    ),
    re.ASCII | re.MULTILINE,
)
_URL_PASSWORD = lazy_pattern(r"://([^\s:/@]{0,200}+):(?!\d+/)([^\s`\"']{4,200})@([\w.-]+)")
_LOGIN = lazy_pattern(
    r"""\bcurl\b[^\n]{0,300}?\s(?:-[a-zA-Z]{0,6}u\s*+|--user[\s=]++)["']?([^\s:"']++):([^\s`"']{4,})"""
    r"""|\bauth\s*+=\s*+[\w.]*+\(\s*+["']([^"'\n]*+)["'],\s*+["']([^"'\n]{4,})["']"""
)
_STAND_IN = lazy_pattern(
    r"[$<{%*\[(].*|.*[>}*…]|.*\.\.\.|[A-Z_]+|(?i:[a-z_-]*"
    r"(?:pass|pwd|secret|token|change|example|test|dummy|xxx|postgres|admin|root|guest)"
    r"[a-z_-]*(?:123)?)"
)
_LOCAL_HOST = lazy_pattern(r"[\w-]+|127\.0\.0\.1|(?:.*\.)?example\.\w+")
# These have no shape of their own, and are known by the words before them.
_LABELLED = lazy_pattern(
    r"(?i:(?:api|access|account|secret)[ _-]?key|secret|token|passw(?:or)?d|bearer"
    r"|authorization: basic)(?:[ \t:=\"'`*]|%20|is\b|was\b){1,12}+([\w+/-]{20,}+=*)"
)
_ASSIGNED = lazy_pattern(
    r"(?i:(?:api|access|secret)[_-]?key|secret|token|passw(?:or)?d)\w{0,20}+[\"']?[ \t]?[:=][ \t]?"
    r"[\"']?+(?![$<{(\[])([^\s\"'`]{12,200}+)"
)
_LABEL_WORDS = ("key", "secret", "token", "passw", "bearer", "authorization")
_MOST_LINES_IN_A_KEY = 200
_MASK = re.sub(rb"[\w+/.\x80-\xff-]", b"a", bytes(range(256))).replace(b"=", b":")
_RUN, _COLON = b"a" * 20, ord(":")


class _Secret(NamedTuple):
    start: int
    end: int
    name: str


def _is_sample(text: str) -> bool:
    """Manuals show the shape with a row of one letter, or with the word EXAMPLE."""
    return bool(re.search(r"(?i)EXAMPLE(?:KEY)?$|^[^x]{0,12}x{12}|/x{12}|^0{12}", text))


def _is_random(text: str) -> bool:
    """A name or a path stays longer with one kind of character than a generated key does."""
    kinds = [char.isdigit() + 2 * char.isupper() for char in text if char.isalnum()]
    changes = sum(a != b for a, b in pairwise(kinds))
    is_hex = re.fullmatch("[a-f0-9]{32,}", text) and len(text) != 40
    return bool(is_hex) or (len({*kinds}) == 3 and changes >= 0.45 * len(kinds))


def _is_password(user: str, password: str, host: str) -> bool:
    is_plain_word = _LOCAL_HOST.fullmatch(host) and not re.search(r"\d", password)
    return not (password == user or is_plain_word or _STAND_IN.fullmatch(password))


def _candidates(text: str) -> Iterator[_Secret]:
    has_run = _RUN in text.encode(errors="replace").translate(_MASK) or "-----" in text
    for found in (
        _SHAPED.finditer(text) if has_run and any(map(text.__contains__, _PREFIXES)) else ()
    ):
        if not _is_sample(found[shape := found.lastindex or 0]):
            yield _Secret(*found.span(), _SHAPES[shape - 1][0])
    for found in _URL_PASSWORD.finditer(text) if "@" in text else ():
        if _is_password(*found.groups()):
            yield _Secret(*found.span(2), "a password")
    for found in _LOGIN.finditer(text) if "curl" in text or "auth" in text else ():
        password = found.lastindex or 0
        if _is_password(found[password - 1], found[password], "localhost"):
            yield _Secret(*found.span(password), "a password")
    has_label = any(map(text.lower().__contains__, _LABEL_WORDS))
    for found in chain(_LABELLED.finditer(text), _ASSIGNED.finditer(text)) if has_label else ():
        if _is_random(found[1]) and not _is_sample(found[1]):
            yield _Secret(*found.span(1), "a secret key")


def _secrets(text: str) -> list[_Secret]:
    """In order. Those that overlap are one."""
    found: list[_Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: secret.start):
        if found and secret.start < found[-1].end:
            found[-1] = found[-1]._replace(end=max(secret.end, found[-1].end))
        else:
            found.append(secret)
    return found


def secret_named(text: str) -> str:
    """What the first secret in the text is called, if it has one."""
    return next((secret.name for secret in _secrets(text)), "")


def without_secrets(text: str, keep_columns: bool = False) -> str:
    for start, end, _ in reversed(_secrets(text)):
        cover = re.sub(r"[^\r\n]", "*", text[start:end]) if keep_columns else REDACTED
        text = text[:start] + cover + text[end:]
    return text


def _suspects(lines: list[str]) -> list[int]:
    """A secret is a long run of signs, follows `:` or `=`, or is a key."""
    masks = "\n".join(lines).encode(errors="replace").translate(_MASK).split(b"\n")
    rough = [
        n
        for n, line in enumerate(lines)
        if _RUN in masks[n] or _COLON in masks[n] or "-----" in line
    ]
    text, places, cursor = "\n".join(lines[n] for n in rough), [0], 0
    for start in sorted(secret.start for secret in _candidates(text)):
        places.append(places[-1] + text.count("\n", cursor, start))
        cursor = start
    return sorted({rough[index] for index in places[1:]})


_suspect_lines = line_finder(_suspects)


def find_secrets(document: Document) -> Iterator[tuple[Span, str]]:
    """Each secret's place, and what it is called."""
    for number in _suspect_lines(document):
        line = document.lines[number]
        stop = number + (_MOST_LINES_IN_A_KEY if "-----BEGIN " in line else 1)
        text = "\n".join(document.lines[number:stop])
        for start, end, name in (secret for secret in _secrets(text) if secret.start < len(line)):
            *above, last = text[:end].split("\n")
            yield Span(number, start, number + len(above), len(last)), name


def lines_without_secrets(lines: Sequence[str]) -> list[str]:
    return without_secrets("\n".join(lines)).split("\n") if lines else []


def each_without_secrets(texts: Iterable[str]) -> list[str]:
    """Many texts at once, each put on one line."""
    lines = [" ".join(text.split()) for text in texts]
    for number in _suspects(lines):
        lines[number] = without_secrets(lines[number])
    return lines
