// The palette's commands: each asks the server's questions, then runs one of its commands.

import { commands, type Disposable, type Uri, window, workspace } from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { showFailure } from "./messages";
import { type Answers, ask, Cancelled, given, type Question } from "./prompts";
import type { Server } from "./server";

/** The ids differ from the server's, which the client library registers itself. */
const OPERATIONS = {
  new: "worklog.newWorkLog",
  update: "worklog.updateWorkLog",
  close: "worklog.closeWorkLog",
  init: "worklog.init",
  append: "worklog.appendEntry",
  brief: "worklog.regenerateBrief",
  recall: "worklog.recall",
  worksheet: "worklog.newWorksheet",
};

/** What was typed for each command that has not been carried out. */
const drafts = new Map<string, Answers>();

export function registerOperations(server: Server): Disposable[] {
  return Object.entries(OPERATIONS).map(([name, command]) =>
    commands.registerCommand(`worklog.palette.${name}`, () =>
      reportingFailure(async () => {
        const uri = (await projectPlace()).toString();
        if ((await server.require()) === undefined) return;
        const questions = await server.execute<Question[]>("worklog.questions", command);
        await run(server, command, uri, questions ?? []);
      }),
    ),
  );
}

export async function reportingFailure(work: () => Promise<void>): Promise<void> {
  await work().catch((error) => error instanceof Cancelled || showFailure(error));
}

/** A refusal may come with a further question, and then the command is tried again. */
export async function run(server: Server, command: string, uri: string, questions: Question[]) {
  const answers: Answers = { uri };
  const draft = drafts.get(command) ?? {};
  drafts.set(command, draft);
  const check = async (tried: Answers) =>
    (await server.execute<string | null>("worklog.checkAnswers", command, tried)) ?? null;
  for (let open = questions; ; ) {
    for (const question of open) await ask(question, answers, draft, check);
    try {
      await server.execute(command, answers);
      drafts.delete(command);
      return;
    } catch (error) {
      if (!(error instanceof ResponseError && error.data?.question)) throw error;
      open = [error.data.question];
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
