// Asking the server's questions. It says what to ask, and whether an answer will do.

import { window } from "vscode";
import { Cancelled, plain } from "./messages";

export type Answers = Record<string, unknown>;
export type Check = (answers: Answers) => Promise<string | null>;

export interface Question {
  prompt: string;
  choices?: { label: string; detail: string; arguments: Answers; followUp?: Question }[];
  argument: string;
  example: string;
  repeats: boolean;
  picksMany?: boolean;
  value: string;
}

export function given<T>(answer: T | undefined): T {
  if (answer === undefined) throw new Cancelled();
  return answer;
}

/** Adds to `answers`. Whatever is typed goes to `draft` too, which fills the next attempt in. */
export async function ask(question: Question, answers: Answers, draft: Answers, check: Check) {
  const { argument, choices } = question;
  if (choices) {
    const options = { title: question.prompt, ignoreFocusOut: true, matchOnDetail: true };
    if (question.picksMany) {
      const all = choices.map((each) => ({ ...each, picked: true }));
      const picked = given(await window.showQuickPick(all, { ...options, canPickMany: true }));
      answers[argument] = picked.map((each) => each.arguments[argument]);
      return;
    }
    const choice = given(await window.showQuickPick(choices, options));
    Object.assign(answers, choice.arguments);
    if (choice.followUp) await ask(choice.followUp, answers, draft, check);
    return;
  }
  const list: string[] = [];
  do {
    const value = list.length ? "" : question.value;
    const checkThis = (text: string) => check({ [argument]: text });
    list.push(await askText({ ...question, value }, draft, argument + list.length, checkThis));
  } while (question.repeats && list.at(-1));
  answers[argument] = question.repeats ? list.slice(0, -1) : list[0];
}

async function askText(
  { prompt, example, value: suggested }: Question,
  draft: Answers,
  key: string,
  check: (text: string) => Promise<string | null>,
): Promise<string> {
  const value = suggested || `${draft[key] ?? ""}`;
  const answer = await window.showInputBox({
    prompt,
    placeHolder: example,
    value,
    valueSelection: [value.length, value.length],
    ignoreFocusOut: true,
    validateInput: async (text) => {
      draft[key] = text;
      const reason = await check(text.trim());
      return reason && plain(reason);
    },
  });
  return given(answer).trim();
}
