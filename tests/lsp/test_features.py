"""Each feature, through the real server process, for each editor's capabilities."""

from tests.support import texts
from tests.support.buffers import apply_edits
from tests.support.texts import (
    BRIEF_PATH,
    LOG,
    LOG_PATH,
    PLAN_PATH,
    WORKLOG,
    WORKLOG_PATH,
    WORKSHEET_PATH,
)

WHOLE = {"start": {"line": 0, "character": 0}, "end": {"line": 999, "character": 0}}


async def test_diagnostics_as_one_types_and_their_fixes(editor):
    for name, old, new, code, marked in [
        (WORKLOG_PATH, "=active", "=Active", "status-line-malformed", "Active"),
        (WORKLOG_PATH, "slug=exports", "slug=old", "slug-mismatch", "old"),
        (WORKLOG_PATH, "| in progress", "| In-progress", "part-status-unknown", "In-progress"),
        (
            WORKLOG_PATH,
            "opens it.\n",
            f"opens it.\n\n{texts.STATUS_LINE}\n",
            "status-line-misplaced",
            texts.STATUS_LINE,
        ),
        (LOG_PATH, "#### 2026-02-20", "## 2026-02-20", "entry-heading-malformed", None),
        (LOG_PATH, "`failure`", "`failur`", "entry-type-unknown", "failur"),
        (LOG_PATH, "supersedes: 2026-02-02", "supersedes: 2026-02-03", "supersedes-unknown", None),
        (BRIEF_PATH, "2026-02-20 — ", "", "brief-undated", None),
        (BRIEF_PATH, "2026-02-20 — ", "2026-02-21 — ", "brief-unbacked", None),
        (WORKSHEET_PATH, "- [ ]", "- []", "checkbox-malformed", "- []"),
    ]:
        if name not in editor.texts:
            editor.open(name)
        editor.type(name, old, new)
        editor.stop_typing(name)
        (diagnostic,) = await editor.sees(name, code)
        text = editor.text_in(name, diagnostic["range"])
        assert (diagnostic["source"], text) == ("worklog", marked or text)
        line = editor.texts[name].split("\n")[diagnostic["range"]["start"]["line"]]
        await editor.act(name, f"it.\n\n‸{line}" if "misplaced" in code else line, "")
        assert editor.texts[name] == texts.PROJECT[name]
        await editor.sees(name)


async def test_an_unsaved_edit_to_the_log_reaches_the_brief(editor):
    editor.open(LOG_PATH)
    await editor.sees(BRIEF_PATH)
    editor.type(LOG_PATH, "the fly", "the fly [promoted]")
    _, diagnostic = await editor.sees(BRIEF_PATH, "brief-behind", "brief-not-live")
    location = diagnostic["relatedInformation"][0]["location"]
    assert editor.text_in(editor.name(location["uri"]), location["range"]).endswith("[promoted]")
    await editor.act(LOG_PATH, "the fly", "Regenerate BRIEF")
    assert editor.texts[BRIEF_PATH] == texts.BRIEF.replace(
        "\n\n".join(texts.BRIEF.split("\n\n")[4:6]) + "\n\n", ""
    )
    await editor.sees(BRIEF_PATH)


async def test_completions(editor):
    heading = "\n#### 2026-03-20 | "
    for name, old, typed, label, result in [
        (LOG_PATH, "", f"{heading}`‸", "gotcha", f"{heading}`gotcha` | "),
        (LOG_PATH, "", f"{heading}`go‸` | 🙂", "gotcha", f"{heading}`gotcha` | 🙂"),
        (
            LOG_PATH,
            "",
            f"{heading}`gotcha` | x\nsupersedes: zip‸",
            "2026-02-20 zip",
            f"{heading}`gotcha` | x\nsupersedes: 2026-02-20 zip the exports on the fly",
        ),
        (LOG_PATH, "", "→ a, src/ex‸", "export.py", "→ a, src/export.py"),
        (
            LOG_PATH,
            "",
            "\n##‸",
            "####",
            "\n#### 2026-03-20 | `${1|decision,failure,gotcha,question|}` | ${2:headline}\n\n- $0",
        ),
        (
            BRIEF_PATH,
            "",
            "## Constraints in force\n- ‸",
            "2026-03-14",
            "## Constraints in force\n- 2026-03-14 — exports are streamed in pages of 500 rows",
        ),
        (WORKLOG_PATH, "for item #2", "for items #1 and #‸", "2", "for items #1 and #2"),
        (WORKLOG_PATH, "| in progress", "| in‸ progress", "dropped", "| dropped"),
        (WORKLOG_PATH, "| whole work", "| ‸whole work", "3", "| 3"),
        (
            WORKLOG_PATH,
            "work |\n",
            "work |\n|‸\n",
            "| 3",
            "work |\n| 3 | $1 | 2 | 2026-03-20 | 2 |\n",
        ),
        (
            WORKLOG_PATH,
            texts.STATUS_LINE,
            "<!‸",
            "<!--",
            texts.STATUS_LINE.replace("03-02", "03-20"),
        ),
        (WORKLOG_PATH, "", "- 20‸", "2026", "- 2026-03-20"),
        (WORKSHEET_PATH, "", "- ‸", "- [ ]", "- [ ] "),
        (WORKSHEET_PATH, "", "## ‸", "## Agent", "## Agent response"),
        (PLAN_PATH, "type: feature", "type: ‸", "fix", "type: fix"),
        (PLAN_PATH, "", "See `src/‸", "export.py", "See `src/export.py"),
    ]:
        sound = texts.PROJECT[name]
        marked, expected = (
            sound.replace(old, each) if old else sound + each for each in (typed, result)
        )
        editor.open(name, marked.replace("‸", ""))
        items = (await editor.ask("completion", name, marked))["items"]
        chosen = next(each for each in items if each["label"].startswith(label))
        assert apply_edits(editor.texts[name], [chosen["textEdit"]], editor.encoding) == expected
        editor.open(name)


async def test_only_live_entries_are_offered_after_supersedes(editor):
    editor.open(LOG_PATH, LOG + "\n#### 2026-03-20 | `gotcha` | x\nsupersedes: ")
    items = (await editor.ask("completion", LOG_PATH, "x\nsupersedes: ‸"))["items"]
    assert [each["label"][:16] for each in items] == [
        "2026-03-14 do ex",
        "2026-03-14 expor",
        "2026-02-20 zip t",
    ]


async def test_hover_and_definition(editor):
    for name, needle, says, target, defined in [
        (LOG_PATH, "supersedes:", "- the largest is 3 MB 🙂", LOG_PATH, LOG.split("\n")[6]),
        (LOG_PATH, "built in", "Superseded by 2026-03-14", LOG_PATH, LOG.split("\n")[6]),
        (
            BRIEF_PATH,
            "zip the",
            "- the archive needs its size up front",
            LOG_PATH,
            LOG.split("\n")[12],
        ),
        (WORKLOG_PATH, "for item #‸2", "Rows are cut off", WORKLOG_PATH, "2"),
        (WORKLOG_PATH, "from ‸part 1", "Reader", WORKLOG_PATH, "1"),
    ]:
        editor.open(name)
        assert says in (await editor.ask("hover", name, needle))["contents"]["value"]
        (location,) = await editor.ask("definition", name, needle)
        assert (editor.name(location["uri"]), editor.text_in(target, location["range"])) == (
            target,
            defined,
        )
    assert (
        "1 of 3 parts done"
        in (await editor.ask("hover", WORKLOG_PATH, "Work log"))["contents"]["value"]
    )
    editor.type(LOG_PATH, "3 MB", "![x](http://a) <b>")
    assert (
        r"\!\[x\](http://a) \<b\>"
        in (await editor.ask("hover", LOG_PATH, "supersedes:"))["contents"]["value"]
    )


async def test_references_symbols_links_and_hints(editor):
    async def references(name, needle):
        found = await editor.ask("references", name, needle, context={"includeDeclaration": False})
        return [editor.text_in(editor.name(each["uri"]), each["range"])[:22] for each in found]

    editor.open(LOG_PATH)
    editor.open(WORKLOG_PATH)
    assert await references(LOG_PATH, "built in") == ["supersedes: 2026-02-02"]
    assert await references(LOG_PATH, "header row") == [
        "2026-03-14 — question:",
        "2026-03-14 — do export",
    ]
    assert await references(WORKLOG_PATH, "| ‸2 | Rows") == ["item #2"]
    outline = str([await editor.ask("documentSymbol", name) for name in (LOG_PATH, WORKLOG_PATH)])
    assert all(
        each in outline for each in ("superseded on 2026-03-14", "Part 2: Writer", "Item #2: Rows")
    )
    found = await editor.request("workspace/symbol", {"query": "rows"})
    assert {editor.name(each["location"]["uri"]) for each in found} == {
        LOG_PATH,
        BRIEF_PATH,
        WORKLOG_PATH,
        WORKSHEET_PATH,
    }
    link = (await editor.ask("documentLink", LOG_PATH))[0]
    assert editor.text_in(LOG_PATH, link["range"]) == editor.name(link["target"]) == "src/export.py"
    (hint,) = await editor.ask("inlayHint", LOG_PATH, range=WHOLE)
    assert (hint["label"], hint["position"]) == (
        "superseded on 2026-03-14",
        editor.place(LOG_PATH, "memory‸"),
    )


async def test_close_and_close_anyway(editor):
    closed = texts.STATUS_LINE.replace("active", "closed").replace(" -->", " closed=2026-03-20 -->")
    editor.open(WORKLOG_PATH, texts.FINISHED_WORKLOG)
    assert (await editor.act(WORKLOG_PATH, "status", "Close work log"))["title"] == "Close work log"
    assert editor.texts[WORKLOG_PATH] == texts.FINISHED_WORKLOG.replace(texts.STATUS_LINE, closed)
    editor.open(WORKLOG_PATH)
    await editor.act(
        WORKLOG_PATH, "status", "Close work log anyway (2 unfinished parts and 1 open item)"
    )
    assert editor.texts[WORKLOG_PATH] == (
        WORKLOG.replace(texts.STATUS_LINE, closed)
        .replace("| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |\n", "")
        .replace(
            "uses them\n", "uses them\n- 2026-03-20 item #2: Rows are cut off — open at closing\n"
        )
        + "\n### 2026-03-20 Closed with 2 unfinished parts and 1 open item\n\n**Decision:** "
        "This work log was closed with part 2 in progress, part 3 not started and "
        "item #2 open.\n"
    )


async def test_promote_is_one_change_that_the_server_does_not_write(editor):
    editor.open(LOG_PATH, LOG.replace("\n", "\r\n"))
    action = await editor.act(LOG_PATH, "zip the", "Promote to AGENTS.md")
    assert (
        editor.texts["AGENTS.md"]
        == "## Hard nos\n\n- Do not retry: zip the exports on the fly (2026-02-20) "
        "<!-- worklog-entry:2026-02-20:0a942f -->\n"
    )
    assert editor.texts[LOG_PATH] == LOG.replace("the fly", "the fly [promoted]").replace(
        "\n", "\r\n"
    )
    assert "zip the" not in editor.texts[BRIEF_PATH]
    assert (editor.box.read(LOG_PATH), editor.box.read(BRIEF_PATH)) == (LOG, texts.BRIEF)
    assert action["command"]["arguments"][0]["reveal"] == {
        "uri": editor.uri("AGENTS.md"),
        "line": 2,
        "character": 2,
        "typeUpTo": {"line": 2, "character": 42},
    }


async def test_each_lens_runs_and_is_also_a_code_action(editor):
    editor.open(LOG_PATH, LOG + "\n#### 2026-03-15 | `gotcha` | tea is hot\n")
    for name, title in [
        (WORKLOG_PATH, "1 of 3 parts done"),
        (WORKSHEET_PATH, "1 open todo"),
        (BRIEF_PATH, "BRIEF is 1 entry behind"),
    ]:
        editor.open(name)
        (lens,) = await editor.ask("codeLens", name)
        assert lens["command"]["title"].startswith(title)
        line = editor.texts[name].split("\n")[lens["range"]["start"]["line"]]
        (ticket,) = lens["command"]["arguments"]
        assert ticket["id"] in [each["data"]["id"] for each in await editor.actions(name, line)]
    await editor.command(lens["command"]["command"], ticket)
    assert "gotcha: tea is hot" in editor.texts[BRIEF_PATH]


async def test_fix_all_applies_the_safe_fixes_only(editor):
    unsafe = LOG.replace("`question`", "`qestion`")
    editor.open(LOG_PATH, unsafe.replace("####", "###").replace("2026-02-20", "2026/02/20"))
    await editor.act(LOG_PATH, "Worklog", "", only=["source.fixAll"])
    assert editor.texts[LOG_PATH] == unsafe


async def test_rename(editor):
    editor.open(
        "docs/worklogs/My Work.md",
        editor.box.write({"docs/worklogs/My Work.md": WORKLOG}).read(WORKLOG_PATH),
    )
    await editor.act("docs/worklogs/My Work.md", "status", "Rename")
    assert editor.box.read("docs/worklogs/my-work.md") == WORKLOG.replace("=exports", "=my-work")
