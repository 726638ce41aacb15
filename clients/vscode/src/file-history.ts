// One line above a file that the history names. The server is asked by path, and never sees its text.

import {
  CodeLens,
  type Disposable,
  EventEmitter,
  languages,
  Range,
  type Uri,
  workspace,
} from "vscode";
import type { Server } from "./server";

const SETTING = "worklog.showFileHistory";
const COMMAND = "worklog.palette.why";

export function registerFileHistory(server: Server): Disposable[] {
  const changed = new EventEmitter<void>();
  const ask = (uri: Uri) => server.execute<{ summary: string }>("worklog.why", { uri: `${uri}` });
  // VS Code asks for lenses after each edit, and no edit of a file changes its history.
  const summaries = new Map<string, string | undefined>();

  return [
    server.onDidChangeStatus(() => {
      summaries.clear();
      changed.fire();
    }),
    workspace.onDidChangeConfiguration(
      (each) => each.affectsConfiguration(SETTING) && changed.fire(),
    ),
    languages.registerCodeLensProvider(
      { scheme: "file" },
      {
        onDidChangeCodeLenses: changed.event,
        async provideCodeLenses({ uri }) {
          if (!workspace.getConfiguration(undefined, uri).get(SETTING)) return [];
          // The LOG's own diagnostics say why it cannot be read.
          const title = summaries.get(`${uri}`) ?? (await ask(uri).catch(() => undefined))?.summary;
          summaries.set(`${uri}`, title);
          const command = title && { title, command: COMMAND, arguments: [uri] };
          return command ? [new CodeLens(new Range(0, 0, 0, 0), command)] : [];
        },
      },
    ),
  ];
}
