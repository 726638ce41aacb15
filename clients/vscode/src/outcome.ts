// What is left to do once an edit is in: save or show the other files, go somewhere, say something.

import { createHash } from "node:crypto";
import {
  type LogOutputChannel,
  Range,
  type TextDocument,
  Uri,
  ViewColumn,
  window,
  workspace,
} from "vscode";
import { plain } from "./messages";
import { type Place, pickPlace } from "./places";
import type { Question } from "./prompts";

export interface Outcome {
  files: { uri: string; saveIf: string | null; saveAfter?: string | null }[];
  notes: string[];
  details?: string[];
  reveal?: Position & { uri: string; typeUpTo?: Position };
  places?: Place[];
  ask?: { command: string; uri: string; question: Question };
}

interface Position {
  line: number;
  character: number;
}

export async function conclude(outcome: Outcome, output: LogOutputChannel): Promise<void> {
  const { files, notes, details = [], reveal, places } = outcome;
  for (const detail of details) output.info(detail);
  for (const note of notes) {
    const buttons = details.length ? ["Show All"] : [];
    void window.showInformationMessage(plain(note), ...buttons).then((all) => all && output.show());
  }
  const unsaved = new Set<string | null | undefined>();
  for (const { uri, saveIf, saveAfter } of files) {
    const document = await workspace.openTextDocument(Uri.parse(uri));
    if (!document.isDirty) continue;
    // With any other text, the document also holds changes that are the user's to save.
    if (digest(document) === saveIf && !unsaved.has(saveAfter)) await document.save();
    if (document.isDirty) unsaved.add(uri);
    if (document.isDirty && !columnOf(document.uri)) {
      await window.showTextDocument(document, {
        preview: false,
        viewColumn: ViewColumn.Beside,
        preserveFocus: true,
      });
    }
  }
  if (reveal) {
    const { uri, line, character, typeUpTo: end = reveal } = reveal;
    const selection = new Range(line, character, end.line, end.character);
    await window.showTextDocument(Uri.parse(uri), {
      selection,
      preview: false,
      viewColumn: columnOf(Uri.parse(uri)),
    });
  }
  if (places) await pickPlace(places);
}

function columnOf(uri: Uri): ViewColumn | undefined {
  return window.visibleTextEditors.find((each) => `${each.document.uri}` === `${uri}`)?.viewColumn;
}

function digest(document: TextDocument): string {
  const text = document.getText().replaceAll("\r\n", "\n").replace(/\n+$/, "");
  return createHash("sha256").update(text).digest("hex");
}
