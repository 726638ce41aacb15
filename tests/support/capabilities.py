"""What three real editors tell a server, as far as this server acts on it."""

LITERALS = {"codeActionKind": {"valueSet": ["quickfix", "refactor", "source"]}}


def _editor(encodings, workspace_edit, *, decorations):
    refresh = {"refreshSupport": decorations}
    return {
        "general": {"positionEncodings": encodings},
        "window": {"showDocument": {"support": decorations}}
        | ({"showMessage": {"messageActionItem": {}}} if decorations else {}),
        "workspace": {
            "applyEdit": True,
            "workspaceFolders": True,
            "workspaceEdit": {"resourceOperations": ["create", "rename", "delete"]}
            | workspace_edit,
            "fileOperations": {"willRename": True},
            "codeLens": refresh,
            "inlayHint": refresh,
        },
        "textDocument": {
            "codeAction": {
                "codeActionLiteralSupport": LITERALS,
                "dataSupport": True,
                "resolveSupport": {"properties": ["edit", "command"]},
            },
            "completion": {
                "completionItem": {
                    "snippetSupport": True,
                    "labelDetailsSupport": decorations,
                    "documentationFormat": ["markdown"] * decorations,
                }
            },
            "hover": {"contentFormat": ["markdown"]},
            "documentSymbol": {
                "hierarchicalDocumentSymbolSupport": decorations,
                "symbolKind": {"valueSet": [*range(1, 27)]},
            },
            "documentLink": {},
        },
    }


EDITORS = {
    "vscode": _editor(["utf-16"], {"documentChanges": True}, decorations=True),
    "neovim": _editor(["utf-8", "utf-16", "utf-32"], {}, decorations=True),
    "helix": _editor(["utf-8", "utf-32", "utf-16"], {"documentChanges": True}, decorations=False),
}
BARE = {"textDocument": {"codeAction": {"codeActionLiteralSupport": LITERALS}}}
