// What is left to do once an edit is in: save or show the other files, go somewhere, say something.

import { createHash } from "node:crypto";
import { Range, type TextDocument, Uri, ViewColumn, window, workspace } from "vscode";
import { plain } from "./messages";

export interface Outcome {
  files: { uri: string; saveIf: string | null }[];
  notes: string[];
  reveal?: { uri: string; line: number; character: number };
}

export async function conclude({ files, notes, reveal }: Outcome): Promise<void> {
  for (const note of notes) void window.showInformationMessage(plain(note));
  for (const { uri, saveIf } of files) {
    const document = await workspace.openTextDocument(Uri.parse(uri));
    if (!document.isDirty) continue;
    // With any other text, the document also holds changes that are the user's to save.
    if (digest(document) === saveIf) await document.save();
    if (document.isDirty && !columnOf(document.uri)) {
      await window.showTextDocument(document, {
        preview: false,
        viewColumn: ViewColumn.Beside,
        preserveFocus: true,
      });
    }
  }
  if (reveal) {
    const { uri, line, character } = reveal;
    const selection = new Range(line, character, line, character);
    await window.showTextDocument(Uri.parse(uri), {
      selection,
      preview: false,
      viewColumn: columnOf(Uri.parse(uri)),
    });
  }
}

function columnOf(uri: Uri): ViewColumn | undefined {
  return window.visibleTextEditors.find((each) => `${each.document.uri}` === `${uri}`)?.viewColumn;
}

function digest(document: TextDocument): string {
  const text = document.getText().replaceAll("\r\n", "\n").replace(/\n+$/, "");
  return createHash("sha256").update(text).digest("hex");
}
