"""MCP, through the SDK's own client, and that every interface has every operation."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.sandbox import CHECKOUT, PROGRAM
from tests.support.texts import LOG_PATH, WORKLOG_PATH
from worklog_lsp.analysis.operations import operations

mcp = pytest.importorskip("mcp")


def client(*arguments):
    program = [*PROGRAM[1:], "mcp", *arguments]
    return mcp.Client(
        mcp.StdioServerParameters(command=PROGRAM[0], args=program, env={**os.environ})
    )


async def test_every_operation_is_on_every_interface_with_the_same_arguments(box):
    async with client("--all-tools") as agent:
        tools = {each.name: each for each in (await agent.list_tools()).tools}
    palette = json.loads((CHECKOUT / "clients/vscode/package.json").read_bytes())
    titles = {each["title"] for each in palette["contributes"]["commands"]}
    assert {"log_add", "log_recall", "part_set", "plan_document", "why", "status", "check"} <= {
        *tools
    }
    assert len({each.usage.split()[0] for each in operations()}) == len(tools) - 1
    for each in operations():
        tool = tools[each.cli.replace(" ", "_").replace("-", "_")]
        usage = box.ok(*each.cli.split(), "--help")
        assert {*tool.input_schema["properties"]} == {"project", *(p.key for p in each.parameters)}
        assert tool.annotations.read_only_hint == ("--json" in usage) != ("--diff" in usage)
        assert each.title in titles
        for p in each.parameters:
            flag = p.about.flags.partition(" ")[0] or f"--{p.name.replace('_', '-')}"
            assert (p.name.upper() if p.is_positional else flag) in usage.replace("--no-", "--")


async def test_tools_write_read_and_refuse(box, monkeypatch):
    box.write(texts.PROJECT | {f"api/{LOG_PATH}": texts.PREAMBLE}).commit()
    monkeypatch.chdir("..")
    async with client(str(box.root)) as agent:

        async def call(name, **arguments):
            result = await agent.call_tool(name, arguments)
            return result.content[0].text if result.is_error else result.structured_content

        added = await call("log_add", type="failure", headline="tea", files=["src/export.py"])
        assert added["files"] == [LOG_PATH, texts.BRIEF_PATH]
        assert (await call("why", paths=["src/export.py"]))["result"][0]["headline"] == "tea"
        await call("log_add", type="gotcha", headline="coffee", project="api")
        assert (await call("log_recall", text="coffee"))["result"][0]["project"] == "api"
        assert (await call("part_set", number=2, status="done"))["files"] == [WORKLOG_PATH]
        assert (await call("status"))["result"]["history"]["entries"] == 5
        box.edit(LOG_PATH, "3 MB", "9 MB")
        assert "entry-edited" in [each["code"] for each in (await call("check"))["result"]]
        before = box.snapshot()
        assert "has no part 9" in await call("part_set", number=9, status="done")
        assert "wrong type" in await call("part_set", number="two", status="done")
        assert "`text` is missing" in await call("item_add")
        with pytest.raises(mcp.MCPError, match="no tool"):
            await call("log_burn")
        assert box.snapshot() == before


async def test_nothing_outside_the_project_is_read_or_written(box):
    secret = "#### 2026-03-01 | `failure` | private\n\n→ api/a.py\n"
    box.write(
        {LOG_PATH: secret, "docs/plans/p.md": texts.PLAN, f"api/{LOG_PATH}": "", "api/a.py": ""}
    )
    os.symlink("../.worklog", "api/.worksheets")
    box.commit()
    before = box.snapshot()
    async with client("api") as agent:
        for name, arguments in [
            ("why", {"paths": ["a.py"]}),
            ("why", {"paths": [".."]}),
            ("check", {"paths": [f"../{LOG_PATH}"]}),
            ("log_list", {"project": ".."}),
            ("log_add", {"type": "gotcha", "headline": "x", "project": str(box.root)}),
            ("plan_document", {"plan": "../docs/plans/p.md"}),
            ("worksheet_search", {"text": "failure"}),
            ("worksheet_new", {"name": "x"}),
        ]:
            assert "private" not in (await agent.call_tool(name, arguments)).content[0].text
    assert box.snapshot() == before


def test_without_the_extra_the_command_says_how_to_install_it(box, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert ".[mcp]" in box.refused("mcp", code=2)


async def test_arguments_mean_the_same_however_an_agent_writes_them(box):
    box.write(texts.PROJECT | {"a.py": "", "b.py": "", f"api/{LOG_PATH}": "", "api/c.py": ""})
    box.commit()
    spellings = [
        ([str(box.root / "a.py"), str(box.root / "new.py")], ["a.py", "new.py"]),
        ('["a.py", "b.py"]', ["a.py", "b.py"]),
        (['["a.py"]'], ["a.py"]),
        ("['a.py', 'b.py']", ["a.py", "b.py"]),
        ("a.py, b.py", ["a.py", "b.py"]),
        ([(box.root / "a.py").as_uri()], ["a.py"]),
        (["./src/../a.py", "src\\export.py"], ["a.py", "src/export.py"]),
    ]
    async with client() as agent:

        async def files_of(headline, **arguments):
            await agent.call_tool("log_add", {"type": "Failure", "headline": headline} | arguments)
            return box.json("log", "show", headline)["files"]

        for number, (given, meant) in enumerate(spellings):
            assert await files_of(f"attempt {number}", files=given) == meant
        assert await files_of("nested", files=["api/c.py"], project="api") == ["c.py"]
        await files_of("reasons", bullets='["one", "two"]', brief="false")
        assert box.json("log", "show", "reasons")["outcome"] == "one; two"
        assert "reasons" not in box.read(texts.BRIEF_PATH)
        assert (await agent.call_tool("log_list", {"types": ["failures"]})).is_error


async def test_it_starts_small_and_says_what_it_is_for(box):
    box.write({LOG_PATH: texts.PROJECT[LOG_PATH]})
    async with client() as agent:
        few = {tool.name: tool for tool in (await agent.list_tools()).tools}
        status = (await agent.call_tool("status", {})).structured_content["result"]
        assert agent.instructions and not (await agent.call_tool("worksheet_list", {})).is_error
    assert len(few) == 6 and few["log_add"].annotations.destructive_hint is False
    assert [end["headline"] for end in status["history"]["dead_ends"]] == [
        "zip the exports on the fly"
    ]
    box.write(texts.PROJECT)
    async with client() as agent:
        assert len((await agent.list_tools()).tools) == 10


def test_outside_a_project_it_takes_the_clients_root(box, tmp_path):
    box.write(texts.PROJECT)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*PROGRAM, "mcp"], cwd=tmp_path / "home", **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            return json.loads(server.stdout.readline()) if "id" in message else None

        hello = {"protocolVersion": "2025-06-18", "clientInfo": {"name": "test", "version": "1"}}
        send(id=1, method="initialize", params=hello | {"capabilities": {"roots": {}}})
        send(method="notifications/initialized")
        asked = send(id=2, method="tools/call", params={"name": "status"})
        answer = send(id=asked["id"], result={"roots": [{"uri": box.root.as_uri()}]})
    assert answer["result"]["structuredContent"]["result"]["history"]["entries"] == 4
