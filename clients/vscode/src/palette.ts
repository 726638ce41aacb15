// The palette's commands: each asks for its input, then runs one of the server's commands.

import { commands, type Disposable, type Uri, window, workspace } from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";
import { showFailure } from "./messages";
import type { Server } from "./server";

const ENTRY_TYPES = [
  { label: "decision", description: "A choice between alternatives" },
  { label: "failure", description: "Something that was tried and did not work" },
  { label: "gotcha", description: "A fact that is easy to miss" },
  { label: "question", description: "Something that is not settled yet" },
];
const FOR_AGENTS = [
  {
    label: "Tell coding agents about it",
    description: "Adds a few lines to AGENTS.md",
    agents: true,
  },
  { label: "Only create .worklog", agents: false },
];

/** The ids differ from the server's, which the client library registers itself. */
const OPERATIONS: Record<string, [command: string, input?: () => Promise<object>]> = {
  new: [
    "worklog.newWorkLog",
    async () => ({
      slug: await ask("The work log's file name, in lower case with hyphens", "offline-timetable"),
      goal: await ask("What is the goal? (optional)"),
      doneWhen: await ask("When is it done? (optional)"),
      parts: split(await ask("Its parts, separated by semicolons (optional)")),
    }),
  ],
  update: ["worklog.updateWorkLog"],
  close: ["worklog.closeWorkLog"],
  init: [
    "worklog.init",
    async () => ({
      agents: given(
        await window.showQuickPick(FOR_AGENTS, { placeHolder: "Start a project history" }),
      ).agents,
    }),
  ],
  append: [
    "worklog.appendEntry",
    async () => ({
      type: given(await window.showQuickPick(ENTRY_TYPES, { placeHolder: "The entry's type" }))
        .label,
      headline: await ask("The headline: what happened, in one line"),
      bullets: split(await ask("Reasons and details, separated by semicolons (optional)")),
    }),
  ],
  brief: ["worklog.regenerateBrief"],
  recall: ["worklog.recall", async () => ({ text: await ask("What to look for in the LOG") })],
  worksheet: [
    "worklog.newWorksheet",
    async () => ({ name: await ask("The worksheet's name", "empty-cache") }),
  ],
};

class Cancelled extends Error {}

export function registerOperations(server: Server): Disposable[] {
  return Object.entries(OPERATIONS).map(([name, [command, input]]) =>
    commands.registerCommand(`worklog.palette.${name}`, async () => {
      try {
        const uri = (await whereabouts()).toString();
        const client = await server.require();
        if (client === undefined) return;
        const argument = { uri, ...(await input?.()) };
        await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
      } catch (error) {
        if (!(error instanceof Cancelled)) showFailure(error);
      }
    }),
  );
}

/** A file or folder of the project that the user means. */
async function whereabouts(): Promise<Uri> {
  const active = window.activeTextEditor?.document.uri;
  if (active?.scheme === "file") return active;
  const [first, ...others] = workspace.workspaceFolders ?? [];
  if (first === undefined) throw new Error("open a project's folder first.");
  return others.length ? given(await window.showWorkspaceFolderPick()).uri : first.uri;
}

async function ask(prompt: string, placeHolder?: string): Promise<string> {
  return given(await window.showInputBox({ prompt, placeHolder, ignoreFocusOut: true })).trim();
}

function given<T>(answer: T | undefined): T {
  if (answer === undefined) throw new Cancelled();
  return answer;
}

function split(text: string): string[] {
  return text
    .split(";")
    .map((each) => each.trim())
    .filter(Boolean);
}
