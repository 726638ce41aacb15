// The palette's commands: each asks the server's questions, then runs one of its commands.

import { commands, type Disposable, type Uri, window, workspace } from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { BACK, Box } from "./box";
import { plain, reportingFailure } from "./messages";
import { type Call, GO_TO, goTo, type Place, pickPlace, RUN_OPERATION } from "./places";
import { type Answers, ask, given, type Progress, type Question } from "./prompts";
import type { Server } from "./server";

interface Operation {
  command: string;
  title: string;
  usage: string;
  arguments: Answers;
}

interface Result {
  places?: Place[];
  notes: string[];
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
    const uri = `${file ?? (await projectPlace())}`;
    await run(server, { ...found, arguments: { uri, selection } });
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
      reportingFailure(() =>
        run(server, { title: "Worklog", command, arguments: { uri } }, question),
      ),
    ),
    commands.registerCommand(RUN_OPERATION, (call: Call) =>
      reportingFailure(() => run(server, call)),
    ),
    commands.registerCommand(GO_TO, goTo),
  ];
}

async function run(server: Server, { title, command, arguments: answers }: Call, first?: Question) {
  const box = new Box(title.replace(/…$/, ""));
  if (title.endsWith("…")) box.open();
  const result = await askAndRun(server, box, command, { answers, question: first }).finally(() =>
    box.close(),
  );
  if (!result?.places) return;
  for (const note of result.notes) void window.showInformationMessage(plain(note));
  if (result.places.length) await pickPlace(result.places);
}

/** A refusal may come with a question, and then the command is tried again. */
async function askAndRun(server: Server, box: Box, command: string, start: Progress) {
  const draft = drafts.get(command) ?? {};
  drafts.set(command, draft);
  const check = async (answers: Answers) =>
    (await server.execute<string | null>("worklog.checkAnswers", command, answers)) ?? null;
  const earlier: Progress[] = [];
  for (let now = start; ; ) {
    const question =
      now.question ??
      (await server.executeVisibly<Question[]>("worklog.questions", command, now.answers))?.[0];
    if (question) {
      const step = { ...now, question };
      const next = await ask(box, earlier.length + 1, step, draft, check);
      if (next !== BACK) earlier.push(step);
      now = next === BACK ? (earlier.pop() ?? start) : next;
      continue;
    }
    try {
      const result = await server.executeVisibly<Result>(command, now.answers);
      drafts.delete(command);
      return result;
    } catch (error) {
      if (!(error instanceof ResponseError && error.data?.question)) throw error;
      now = { answers: now.answers, question: error.data.question };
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
