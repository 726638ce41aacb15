// The entry point. The extension is activated in every window, but only a project starts the server.

import { commands, type ExtensionContext, window, workspace } from "vscode";
import { registerFileHistory } from "./file-history";
import { Overview } from "./overview";
import { registerOperations } from "./palette";
import { isInProject, isProject } from "./project";
import { Server } from "./server";

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const output = window.createOutputChannel("Worklog", { log: true });
  const server = new Server(output, context.asAbsolutePath("bundled"));
  const overview = new Overview(server);
  running = server;

  const wakeIfNeeded = () => {
    const isNeeded =
      workspace.workspaceFolders?.some((folder) => isProject(folder.uri.fsPath)) ||
      workspace.textDocuments.some(
        (each) => each.uri.scheme === "file" && isInProject(each.uri.fsPath),
      );
    if (isNeeded) void server.wake();
  };
  const lookAgain = () => {
    if (server.wasWanted) void server.restart();
  };

  context.subscriptions.push(
    output,
    ...registerOperations(server, context.extension.packageJSON.contributes.commands),
    ...registerFileHistory(server),
    overview.view,
    server.onDidChangeStatus(() => overview.refresh()),
    commands.registerCommand("worklog.restart", async () => void (await server.restart())),
    commands.registerCommand("worklog.showOutput", () => output.show(true)),
    window.onDidChangeActiveTextEditor(wakeIfNeeded),
    workspace.onDidChangeWorkspaceFolders(wakeIfNeeded),
    workspace.onDidGrantWorkspaceTrust(lookAgain),
    workspace.onDidChangeConfiguration((change) => {
      const settings = ["worklog.serverPath", "worklog.pythonPath"];
      if (settings.some((each) => change.affectsConfiguration(each))) lookAgain();
    }),
  );
  wakeIfNeeded();
  void workspace
    .findFiles("**/.worklog/LOG.md", "**/node_modules/**", 1)
    .then((nested) => (nested.length ? server.wake() : undefined));
  if (!server.wasWanted) output.info("Nothing here needs the server yet, so it is not started.");
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
