// Messages quote the user's files, and a notification would turn `[a](command:b)` into a link.

import { window } from "vscode";

export function plain(text: string): string {
  return text.replaceAll("](", "]\u200B(").replace(/\s*\n\s*/g, " · ");
}

export function showFailure(error: unknown): void {
  const reason = error instanceof Error ? error.message : String(error);
  void window.showErrorMessage(plain(`Worklog: ${reason}`));
}
