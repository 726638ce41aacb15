// Asking the server's questions. It says what to ask, and whether an answer will do.

import { window } from "vscode";
import { plain } from "./messages";

export type Answers = Record<string, unknown>;
export type Check = (answers: Answers) => Promise<string | null>;

export interface Question {
  prompt: string;
  choices?: { label: string; detail: string; arguments: Answers; followUp?: Question }[];
  argument: string;
  example: string;
  repeats: boolean;
}

export class Cancelled extends Error {}

export function given<T>(answer: T | undefined): T {
  if (answer === undefined) throw new Cancelled();
  return answer;
}

/** Adds to `answers`. Whatever is typed goes to `draft` too, which fills the next attempt in. */
export async function ask(question: Question, answers: Answers, draft: Answers, check: Check) {
  const { argument, choices } = question;
  if (choices) {
    const options = { title: question.prompt, ignoreFocusOut: true, matchOnDetail: true };
    const choice = given(await window.showQuickPick(choices, options));
    Object.assign(answers, choice.arguments);
    if (choice.followUp) await ask(choice.followUp, answers, draft, check);
  } else if (question.repeats) {
    const list: string[] = [];
    for (;;) {
      const checkLast = (text: string) => check({ ...answers, [argument]: [...list, text] });
      const text = await askText(question, draft, `${argument}.${list.length}`, checkLast);
      if (!text) break;
      list.push(text);
    }
    answers[argument] = list;
  } else {
    const checkThis = (text: string) => check({ ...answers, [argument]: text });
    answers[argument] = await askText(question, draft, argument, checkThis);
  }
}

async function askText(
  { prompt, example }: Question,
  draft: Answers,
  key: string,
  check: (text: string) => Promise<string | null>,
): Promise<string> {
  const value = `${draft[key] ?? ""}`;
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
