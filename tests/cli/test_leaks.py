"""No command stores or prints a secret, a terminal's codes, or a file from outside the project."""

import json
import os
import sys

import pytest

from tests.support import texts
from tests.support.texts import LOG_PATH, WORKSHEET_PATH

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "Zq8Lm2Vx7Kd4Np9Rt3Wb6Yc1Hf5Gj0SaUe4T"
TOKEN = f"ghp_{RANDOM}"
SECRETS = [
    f"Bearer%20{TOKEN}",
    f"one\\n{TOKEN}",
    f"\x1b[1m{TOKEN}\x1b[0m",
    f"postgres://app:{RANDOM[:14]}@db.invalid/x",
    f"redis://:{RANDOM[:14]}@localhost",
    f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{RANDOM}",
    f"AWS_SECRET_ACCESS_KEY={RANDOM}/b+2",
    f'"SecretAccessKey": "{RANDOM}/b+2"',
    "https://hooks.slack.com/" + f"services/T0A1B2C3D/B0A1B2C3D/{RANDOM[:24]}",
    "https://discord.com/" + f"api/webhooks/123456789012345678/{RANDOM}{RANDOM}",
    f"sk-{RANDOM}{RANDOM[:12]}",
    f"SG.{RANDOM[:22]}.{RANDOM}abcdefg",
    f"whsec_{RANDOM}",
    f"api_key={RANDOM}",
    f'"DB_PASSWORD": "{RANDOM[:14]}!#"',
    f"SECRET_KEY_BASE={RANDOM}",
    f"postgres://app:{RANDOM[:14]}/x1@db.invalid/x",
    f"Authorization: Bearer {RANDOM}",
]
HARMLESS = [
    "postgres://user:password@localhost/x",
    "postgres://postgres:postgres@db:5432/x",
    "https://user:${TOKEN}@git.invalid and amqp://app:<password>@mq.invalid",
    "mysql://app:YOUR_PASSWORD@db.invalid, ssh://git@host.invalid:22/a@b",
    "it must begin with `-----BEGIN RSA PRIVATE KEY-----`",
    "token = refreshOAuth2Token(user) and password: ${DB_PASSWORD_2x}",
    "http://localhost:8080/users/@me",
    "the token: RefreshTokenRotationPolicy2Factory",
    "the secret is src/main/java/org/Vault2/SecretStore",
    "token 3f786850e387550fdab836ed7e6dc881de23001b",
    "AWS_SECRET_ACCESS_KEY=wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
    "sk-learn and task-scheduler-for-the-nightly-export-of-2026",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_not_stored_and_not_printed(box, text, monkeypatch):
    box.write(texts.PROJECT).commit()
    assert RANDOM[:14] not in box.refused("log", "add", "gotcha", "tea", "-m", text)
    box.append(
        LOG_PATH,
        f"\n#### 2026-03-20 | `failure` | tea {text}\n\n- {text}\n```\n{text}\n```\n→ src\n",
    )
    box.append(WORKSHEET_PATH, f"- [ ] é\t{text}?\n")
    assert {*box.faults()} == {"secret-exposed"}
    monkeypatch.setenv("FORCE_COLOR", "1")
    readers = [
        "log show tea",
        "log list",
        "log recall tea",
        "why src",
        "status",
        "check",
        "worksheet list",
        "worksheet changes",
    ]
    others = ["why src --output-format github", "check --output-format sarif", "brief --diff"]
    for command in [*readers, *(f"{each} --json" for each in readers), *others]:
        _, out, err = box.cli(*command.split())
        assert out and RANDOM[:14] not in out + err, command
        assert "--json" not in command or json.loads(out)
    assert RANDOM[:14] not in box.hover(LOG_PATH, "| tea")


@pytest.mark.parametrize("text", HARMLESS)
def test_a_placeholder_or_a_name_is_no_secret(box, text):
    box.write(texts.PROJECT).ok("log", "add", "gotcha", "tea", "-m", text)
    assert text in box.read(LOG_PATH) and box.faults() == []


def test_terminal_codes_are_not_stored(box):
    pasted = "\x1b[1;31mFAILED\x1b[0m \x1b]8;;http://a.invalid\x1b\\test\x1b]8;;\x07\x08"
    assert "control codes" in box.write(texts.PROJECT).ok("log", "add", "gotcha", pasted)
    box.ok("item", "add", pasted)
    assert "| FAILED test\n" in box.read(LOG_PATH) and "| FAILED test |" in box.read(
        texts.WORKLOG_PATH
    )


@pytest.mark.parametrize("name", [*texts.OURS, ".worksheets", ".worklog", "docs/worklogs"])
def test_a_file_outside_the_project_is_not_shown(box, name):
    box.write(texts.PROJECT)
    for each in texts.OURS:
        if each.startswith(name):
            box.write(
                {each: "#### 2026/1/1 | `question` | private\n<<<<<<< private\n- [ ] private\n"}
            )
    os.rename(name, outside := box.root.parent / "outside")
    os.symlink(outside, name)
    for command in (
        "check --hints",
        "status",
        "list",
        "log list",
        "worksheet list",
        "worksheet search private",
        "brief --diff",
    ):
        assert "private" not in "".join(box.cli(*command.split())[1:]), command


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
def test_a_file_that_is_open_for_writing_is_not_replaced(box):
    box.write(texts.PROJECT)
    with open(LOG_PATH, "a"):
        assert "open for writing" in box.refused("log", "promote", "zip")
        box.ok("log", "add", "gotcha", "appending is safe")
    with open(LOG_PATH):
        box.ok("log", "promote", "zip")
