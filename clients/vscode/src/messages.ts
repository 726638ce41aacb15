// Messages quote the user's files, and a notification would turn `[a](command:b)` into a link.

import { window } from "vscode";

export function plain(text: string): string {
  return text.replaceAll("](", "]\u200B(").replace(/\s*\n\s*/g, " · ");
}

/** In a list, `$(name)` would become an icon. */
export function noIcons(text: string): string {
  return text.replaceAll("$(", "$\u200B(");
}

export class Cancelled extends Error {}

export async function reportingFailure(work: () => Promise<void>): Promise<void> {
  await work().catch((error) => {
    const reason = error instanceof Error ? error.message : String(error);
    if (!(error instanceof Cancelled)) void window.showErrorMessage(plain(`Worklog: ${reason}`));
  });
}
