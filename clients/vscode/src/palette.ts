// The palette's commands: each asks the server's questions, then runs one of its commands.

import { commands, type Disposable, type Uri, window, workspace } from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { plain, reportingFailure } from "./messages";
import { type Place, pickPlace } from "./places";
import { type Answers, ask, given, type Question } from "./prompts";
import type { Server } from "./server";

interface Operation {
  command: string;
  usage: string;
  arguments: Answers;
}

/** The ids differ from the server's, which the client library registers itself. */
const PREFIX = "worklog.palette.";

/** What was typed for each command that has not been carried out. */
const drafts = new Map<string, Answers>();

export function registerOperations(server: Server, manifest: { command: string }[]): Disposable[] {
  const start = async (id: string, file?: Uri) => {
    if ((await server.require()) === undefined) return;
    if (id === `${PREFIX}status`) return commands.executeCommand<void>("worklog.overview.focus");
    const all = await server.execute<Operation[]>("worklog.operations");
    const found = all?.find(({ usage }) => PREFIX + usage.split(" ")[0] === id);
    if (found === undefined) throw new Error("this version of the server lacks that command.");
    const editor = "selection" in found.arguments ? window.activeTextEditor : undefined;
    const selection = editor?.document.getText(editor.selection) || undefined;
    await run(server, found.command, { uri: `${file ?? (await projectPlace())}`, selection });
  };
  return [
    ...manifest
      .filter(({ command }) => command.startsWith(PREFIX))
      .map(({ command }) =>
        commands.registerCommand(command, (file?: Uri) =>
          reportingFailure(() => start(command, file)),
        ),
      ),
    server.onDidAsk(({ command, uri, question }) =>
      reportingFailure(() => run(server, command, { uri }, question)),
    ),
  ];
}

/** A refusal may come with a question, and then the command is tried again. */
async function run(server: Server, command: string, answers: Answers, first?: Question) {
  const { uri } = answers;
  const draft = drafts.get(command) ?? {};
  drafts.set(command, draft);
  const check = async (answer: Answers) =>
    (await server.execute<string | null>("worklog.checkAnswers", command, { uri, ...answer })) ??
    null;
  const next = async () =>
    (await server.executeVisibly<Question[]>("worklog.questions", command, answers))?.[0];
  for (let question = first ?? (await next()); ; ) {
    for (; question; question = await next()) await ask(question, answers, draft, check);
    try {
      const result = await server.executeVisibly<{ places?: Place[]; notes: string[] }>(
        command,
        answers,
      );
      drafts.delete(command);
      if (!result?.places) return;
      for (const note of result.notes) void window.showInformationMessage(plain(note));
      return result.places.length ? pickPlace(result.places) : undefined;
    } catch (error) {
      if (!(error instanceof ResponseError && error.data?.question)) throw error;
      question = error.data.question;
    }
  }
}

/** A file or folder of the workspace's project. A file from elsewhere does not count. */
async function projectPlace(): Promise<Uri> {
  const active = window.activeTextEditor?.document.uri;
  const [first, ...others] = workspace.workspaceFolders ?? [];
  if (active?.scheme === "file" && (!first || workspace.getWorkspaceFolder(active))) return active;
  if (first === undefined) throw new Error("open a project's folder first.");
  return others.length ? given(await window.showWorkspaceFolderPick()).uri : first.uri;
}
