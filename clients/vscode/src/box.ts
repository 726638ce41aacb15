// The one box in which a command's questions are asked. It stays open from the first to the last,
// so that what is typed ahead never lands in a file.

import {
  type InputBox,
  type QuickInput,
  QuickInputButtons,
  type QuickPickItem,
  window,
} from "vscode";
import { Cancelled } from "./messages";

export const BACK = Symbol("back");

export interface Step {
  number: number;
  prompt: string;
}

export interface TextStep extends Step {
  value: string;
  example: string;
  /** Why a text will not do, if it will not. */
  check: (text: string) => Promise<string | null>;
}

type Event = "accept" | "back" | "hide";

export class Box {
  private readonly input = window.createInputBox();
  private shown: QuickInput | undefined;
  /** What the user has done, with the text that the box had then. */
  private readonly events: { event: Event; text: string }[] = [];
  private wake = () => {};
  /** The start of the input's text that has been taken as an answer already. */
  private taken = "";
  private check: TextStep["check"] | undefined;

  constructor(private readonly title: string) {
    this.listen(this.input, () => this.input.value);
    this.input.onDidChangeValue(async (text) => {
      const { check } = this;
      const reason = await check?.(text.trim());
      if (check === this.check && text === this.input.value) {
        this.input.validationMessage = reason ?? undefined;
      }
    });
  }

  /** For the time until the first question is known. */
  open(): void {
    this.input.title = this.title;
    this.input.busy = true;
    this.show(this.input);
  }

  close(): void {
    this.shown?.dispose();
    this.input.dispose();
    this.shown = undefined;
  }

  async text({ value, example, check, ...step }: TextStep): Promise<string | typeof BACK> {
    const { input } = this;
    const ahead = this.shown === input ? this.untaken(input.value) : "";
    const earlier = this.events.filter(({ event }) => event === "accept");
    for (const accepted of earlier) accepted.text = this.untaken(accepted.text);
    input.value = ahead || (earlier.length ? "" : value);
    input.valueSelection = [input.value.length, input.value.length];
    input.prompt = step.prompt;
    input.placeholder = example;
    input.validationMessage = undefined;
    [this.taken, this.check] = ["", check];
    this.begin(input, step.number, this.title);
    for (;;) {
      const text = await this.next();
      if (text === BACK) return text;
      const answer = text.trim();
      const reason = await check(answer);
      if (reason === null) {
        [this.taken, this.check, input.busy] = [text, undefined, true];
        return answer;
      }
      input.validationMessage = reason;
    }
  }

  /** With `itemsFor`, the rows follow what is typed. */
  async pick<T extends QuickPickItem>(
    step: Step,
    items: T[],
    options: { many?: boolean; itemsFor?: (typed: string) => T[] } = {},
  ): Promise<readonly T[] | typeof BACK> {
    const list = window.createQuickPick<T>();
    list.canSelectMany = options.many ?? false;
    list.matchOnDetail = true;
    list.items = items;
    if (options.many) list.selectedItems = items.filter((item) => item.picked);
    const { itemsFor } = options;
    if (itemsFor) {
      list.onDidChangeValue((typed) => {
        list.items = itemsFor(typed);
      });
    }
    this.listen(list, () => "");
    // An Enter that was meant for a text must pick no row.
    while (this.events[0]?.event === "accept") this.events.shift();
    this.begin(list, step.number, step.prompt);
    for (;;) {
      if ((await this.next()) === BACK) return BACK;
      list.busy = options.many || list.selectedItems.length > 0;
      if (list.busy) return list.selectedItems;
    }
  }

  private untaken(text: string): string {
    return text.startsWith(this.taken) ? text.slice(this.taken.length) : text;
  }

  private listen(
    box: QuickInput & Pick<InputBox, "onDidAccept" | "onDidTriggerButton">,
    text: () => string,
  ) {
    const note = (event: Event) => () => {
      // A box is also hidden when the next one takes its place.
      if (box !== this.shown) return;
      this.events.push({ event, text: text() });
      this.wake();
    };
    box.ignoreFocusOut = true;
    box.onDidAccept(note("accept"));
    box.onDidTriggerButton(note("back"));
    box.onDidHide(note("hide"));
  }

  private begin(box: QuickInput & Pick<InputBox, "buttons">, step: number, title: string): void {
    if (this.events.some(({ event }) => event === "hide")) throw new Cancelled();
    box.title = title;
    box.step = step;
    box.buttons = step > 1 ? [QuickInputButtons.Back] : [];
    box.busy = false;
    this.show(box);
  }

  private show(box: QuickInput): void {
    const old = this.shown;
    this.shown = box;
    box.show();
    if (old !== box && old !== this.input) old?.dispose();
  }

  private async next(): Promise<string | typeof BACK> {
    for (;;) {
      const { event, text } = this.events.shift() ?? {};
      if (event === "hide") throw new Cancelled();
      if (event === "back") {
        this.taken = this.input.value;
        return BACK;
      }
      if (text !== undefined) return text;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
  }
}
