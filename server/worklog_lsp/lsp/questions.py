"""What a client asks before it runs a command, so that every client asks the same."""

from typing import Any

from worklog_lsp.analysis import operations
from worklog_lsp.results import Choice, Question

_TITLE = Question("Its title (optional)", argument="title")
_TYPES = [Choice(name, {"type": name}, text) for name, text in operations.ENTRY_TYPES.items()]
_AGENTS = [
    Choice("Tell coding agents about it", {"agents": True}, "Adds a few lines to AGENTS.md"),
    Choice("Only create .worklog", {"agents": False}),
]

QUESTIONS = {
    "worklog.newWorkLog": [
        Question(
            "The work log's file name, in lower case with hyphens",
            argument="slug",
            example="offline-timetable",
        ),
        _TITLE,
        Question("What is the goal? (optional)", argument="goal"),
        Question("When is it done? (optional)", argument="doneWhen"),
        Question("Its parts, one at a time (empty to finish)", argument="parts", repeats=True),
    ],
    "worklog.init": [Question("Start a project history", _AGENTS)],
    "worklog.appendEntry": [
        Question("The entry's type", _TYPES),
        Question("The headline: what happened, in one line", argument="headline"),
        Question(
            "Reasons, one bullet at a time (empty to finish)", argument="bullets", repeats=True
        ),
    ],
    "worklog.recall": [Question("What to look for in the LOG", argument="text")],
    "worklog.newWorksheet": [
        Question("The worksheet's name", argument="name", example="empty-cache"),
        _TITLE,
    ],
}


def plain_question(question: Question) -> dict[str, Any]:
    choices = [
        {"label": each.label, "detail": each.detail, "arguments": each.arguments}
        | ({"followUp": plain_question(each.follow_up)} if each.follow_up else {})
        for each in question.choices
    ]
    if choices:
        return {"prompt": question.prompt, "choices": choices}
    return {name: getattr(question, name) for name in ("prompt", "argument", "example", "repeats")}
