import asyncio
import shutil
from pathlib import Path

import pytest
from lsprotocol import converters, types
from pygls.uris import to_fs_path
from pytest_lsp import ClientServerConfig

from tests.support import texts
from tests.support.buffers import apply_edits, to_offset, to_position
from tests.support.capabilities import EDITORS
from tests.support.sandbox import CURSOR, PROGRAM

CONVERTER = converters.get_converter()


class Editor:
    """A pytest-lsp client that holds buffers and applies edits, as an editor does."""

    def __init__(self, client, box):
        self.client, self.box = client, box
        self.texts, self.versions = {}, {}
        self.encoding = None
        client.feature(types.WORKSPACE_APPLY_EDIT)(lambda params: self.apply(params.edit))
        #: The version of each file that its diagnostics are for.
        self.checked = {}
        record = client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS]

        def published(params):
            self.checked[params.uri] = params.version
            record(params)

        client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = published
        #: What our own plugins are told once a change is in.
        self.outcomes = []
        client.feature("worklog/didApply")(lambda outcome: self.outcomes.append(outcome))
        #: The messages with buttons, and the button to press.
        self.prompts, self.button = [], None

        def prompted(params):
            self.prompts.append(params.message)
            return self.button and types.MessageActionItem(self.button)

        client.feature(types.WINDOW_SHOW_MESSAGE_REQUEST)(prompted)
        self.changes_of_ours = []
        client.feature("worklog/didChangeOurs")(lambda told: self.changes_of_ours.append(told))
        for method in ("worklog/didChangeStatus", "worklog/didChangeOnDisk"):
            client.feature(method)(lambda _: None)
        for method in (types.WORKSPACE_CODE_LENS_REFRESH, types.WORKSPACE_INLAY_HINT_REFRESH):
            client.protocol.fm.features[method] = lambda _: None

    async def start(self, capabilities, folders, options):
        result = await self.client.initialize_session(
            types.InitializeParams(
                CONVERTER.structure(capabilities, types.ClientCapabilities),
                initialization_options=options,
                workspace_folders=[
                    types.WorkspaceFolder(each.as_uri(), each.name) for each in folders
                ],
            )
        )
        self.encoding = CONVERTER.unstructure(result.capabilities.position_encoding)

    def uri(self, name):
        return (self.box.root / name).as_uri()

    def name(self, uri):
        return Path(to_fs_path(uri)).relative_to(self.box.root).as_posix()

    def open(self, name, text=None):
        self.texts[name] = self.box.read(name).removeprefix("\ufeff") if text is None else text
        self.versions[name] = 1
        item = types.TextDocumentItem(self.uri(name), "markdown", 1, self.texts[name])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, name):
        del self.texts[name], self.versions[name]
        document = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(document))

    def _changed(self, name, text, change):
        self.texts[name] = text
        self.versions[name] += 1
        document = {"uri": self.uri(name), "version": self.versions[name]}
        params = {"textDocument": document, "contentChanges": [change]}
        self.client.text_document_did_change(
            CONVERTER.structure(params, types.DidChangeTextDocumentParams)
        )

    def type(self, name, old, new):
        text = self.texts[name]
        start = text.index(old) if old else len(text)
        ends = {"start": start, "end": start + len(old)}
        span = {key: to_position(text, offset, self.encoding) for key, offset in ends.items()}
        self._changed(
            name, text[:start] + new + text[start + len(old) :], {"range": span, "text": new}
        )

    def save(self):
        self.box.write(self.texts)
        for name in self.texts:
            self.stop_typing(name)

    def stop_typing(self, name):
        document = types.TextDocumentIdentifier(self.uri(name))
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(document))

    def place(self, name, needle):
        text = self.texts[name]
        offset = text.index(needle.replace(CURSOR, "")) + max(needle.find(CURSOR), 0)
        return to_position(text, offset, self.encoding)

    def text_in(self, name, span):
        text = self.texts.get(name) or self.box.read(name)
        start, end = (
            to_offset(text, **span[key], encoding=self.encoding) for key in ("start", "end")
        )
        return text[start:end]

    async def request(self, method, params):
        structured = CONVERTER.structure(params, types.METHOD_TO_TYPES[method][2])
        result = await asyncio.wait_for(
            self.client.protocol.send_request_async(method, structured), 60
        )
        return CONVERTER.unstructure(result)

    async def ask(self, feature, name, needle=None, **more):
        params = {"textDocument": {"uri": self.uri(name)}} | more
        params |= {"position": self.place(name, needle)} if needle else {}
        return await self.request(f"textDocument/{feature}", params)

    async def command(self, command, *arguments):
        return await self.request(
            "workspace/executeCommand", {"command": command, "arguments": [*arguments]}
        )

    async def actions(self, name, needle, only=None):
        span = dict.fromkeys(("start", "end"), self.place(name, needle))
        context = {"diagnostics": []} | ({"only": only} if only else {})
        return await self.ask("codeAction", name, range=span, context=context)

    async def act(self, name, needle, title, only=None):
        offered = await self.actions(name, needle, only)
        action = next((each for each in offered if each["title"].startswith(title)), None)
        assert action, [each["title"] for each in offered]
        if "data" in action:
            action = await self.request("codeAction/resolve", action)
        if "edit" in action:
            assert self.apply(CONVERTER.structure(action["edit"], types.WorkspaceEdit)).applied
        if command := action.get("command"):
            await self.command(command["command"], *command["arguments"])
        return action

    def apply(self, edit):
        edit = CONVERTER.unstructure(edit)
        plain = [
            {"textDocument": {"uri": uri}, "edits": each}
            for uri, each in edit.get("changes", {}).items()
        ]
        for step in edit.get("documentChanges", plain):
            if step.get("kind") == "create":
                self.box.write({self.name(step["uri"]): ""})
            elif step.get("kind") == "delete":
                path = self.box.root / self.name(step["uri"])
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
            elif step.get("kind") == "rename":
                old = self.name(step["oldUri"])
                self.box.write({self.name(step["newUri"]): self.texts.pop(old)})
                (self.box.root / old).unlink()
            else:
                name = self.name(step["textDocument"]["uri"])
                assert step["textDocument"].get("version") in (None, self.versions.get(name))
                if name not in self.texts:
                    self.open(name)
                text = apply_edits(self.texts[name], step["edits"], self.encoding)
                self._changed(name, text, {"text": text})
        return types.ApplyWorkspaceEditResult(applied=True)

    async def sees(self, name, *codes, at_least=types.DiagnosticSeverity.Information, uri=None):
        """Wait until a file's latest version has, hints aside, just these codes."""
        for _ in range(3000):
            published = self.client.diagnostics.get(uri or self.uri(name))
            found = [each for each in published or () if each.severity <= at_least]
            is_current = (
                name not in self.versions
                or self.checked.get(uri or self.uri(name)) == self.versions[name]
            )
            if (
                published is not None
                and is_current
                and sorted(each.code for each in found) == sorted(codes)
            ):
                return CONVERTER.unstructure(found)
            await asyncio.sleep(0.01)
        pytest.fail(f"{name} has {published}, not {codes}")


@pytest.fixture
async def launch(box):
    clients = []

    async def launch(capabilities=EDITORS["vscode"], folders=None, plugin=False):
        clients.append(await ClientServerConfig([*PROGRAM, "serve"]).start())
        editor = Editor(clients[-1], box)
        await editor.start(
            capabilities, [box.root] if folders is None else folders, {"plugin": plugin}
        )
        return editor

    yield launch
    for client in clients:
        await client.shutdown_session()
        await client.stop()
        assert not [each for each in client.messages if each.type == types.MessageType.Error]


@pytest.fixture(params=EDITORS)
async def editor(request, box, launch):
    """Each of the three editors in turn, in a sound project."""
    box.write(texts.PROJECT)
    return await launch(EDITORS[request.param])
