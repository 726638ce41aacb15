// Asking the server's questions. It says what to ask, and whether an answer will do.

import { BACK, type Box } from "./box";
import { Cancelled, noIcons, plain } from "./messages";

export type Answers = Record<string, unknown>;
export type Check = (answers: Answers) => Promise<string | null>;

interface Choice {
  label: string;
  detail: string;
  arguments: Answers;
  followUp?: Question;
  picked?: boolean;
}

export interface Question {
  prompt: string;
  choices?: Choice[];
  argument: string;
  example: string;
  repeats: boolean;
  picksMany?: boolean;
  value: string;
  suggestions?: string[];
}

/** How far the asking has come. With no question, the server has the next one. */
export interface Progress {
  answers: Answers;
  question?: Question;
  /** The texts that a question which repeats has had so far. */
  texts?: string[];
}

export function given<T>(answer: T | undefined): T {
  if (answer === undefined) throw new Cancelled();
  return answer;
}

/** One step. Whatever is typed goes to `draft` too, which fills the next attempt in. */
export async function ask(
  box: Box,
  number: number,
  { answers, question, texts = [] }: Progress & { question: Question },
  draft: Answers,
  check: Check,
): Promise<Progress | typeof BACK> {
  const { argument, choices, prompt } = question;
  if (choices) {
    const rows = choices.map((choice) => ({
      choice,
      label: noIcons(choice.label),
      detail: noIcons(choice.detail),
      picked: choice.picked ?? true,
    }));
    const picked = await box.pick({ number, prompt }, rows, { many: question.picksMany });
    if (picked === BACK) return BACK;
    const [first] = picked;
    if (first && !question.picksMany) {
      return {
        answers: { ...answers, ...first.choice.arguments },
        question: first.choice.followUp,
      };
    }
    const values = picked.map(({ choice }) => choice.arguments[argument]);
    return { answers: { ...answers, [argument]: values } };
  }
  const key = argument + texts.length;
  const checkThis = async (text: string) => {
    draft[key] = text;
    const reason = await check({ uri: answers.uri, [argument]: text });
    return reason && plain(reason);
  };
  const value = (texts.length ? "" : question.value) || `${draft[key] ?? ""}`;
  const text = question.suggestions
    ? await pickText(box, number, question, texts)
    : await box.text({ number, prompt, value, example: question.example, check: checkThis });
  if (text === BACK) return BACK;
  if (question.repeats && text) return { answers, question, texts: [...texts, text] };
  return { answers: { ...answers, [argument]: question.repeats ? texts : text } };
}

/** One of the suggestions, or what is typed, such as a pattern. */
async function pickText(box: Box, number: number, question: Question, texts: string[]) {
  const { prompt, value, suggestions = [] } = question;
  const names = [...new Set([value, ...suggestions])].filter(
    (name) => name && !texts.includes(name),
  );
  const rows = names.map((text) => ({ label: noIcons(text), text }));
  const done = { label: "Done", description: texts.join(", "), text: "" };
  const untyped =
    value && !texts.length ? [...rows.slice(0, 1), done, ...rows.slice(1)] : [done, ...rows];
  const itemsFor = (typed: string) => {
    if (!typed.trim()) return untyped;
    const lower = typed.trim().toLowerCase();
    const isKnown = names.some((name) => name.toLowerCase().includes(lower));
    return isKnown
      ? rows
      : [{ label: noIcons(typed), description: "as typed", text: typed.trim() }, ...rows];
  };
  const picked = await box.pick({ number, prompt: prompt.replace(/ \(empty.*/, "") }, untyped, {
    itemsFor,
  });
  return picked === BACK ? BACK : (picked[0]?.text ?? "");
}
