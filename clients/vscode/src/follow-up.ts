// VS Code forgets the arguments of a code action's command when the action's own edit makes it
// ask for actions again. So each resolved action gets a command of its own, which needs none.

import { type CodeAction, commands, type Disposable } from "vscode";

const MOST_KEPT = 100;
const registered: Disposable[] = [];
let count = 0;

export function withOwnCommand(action: CodeAction): CodeAction {
  const original = action.command;
  if (!original?.arguments?.length) return action;
  const command = `worklog.followUp.${++count}`;
  const run = () => commands.executeCommand(original.command, ...(original.arguments ?? []));
  if (registered.push(commands.registerCommand(command, run)) > MOST_KEPT) {
    registered.shift()?.dispose();
  }
  action.command = { command, title: original.title };
  return action;
}
