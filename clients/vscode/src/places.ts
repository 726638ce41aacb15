// Rows that the server gives, each of which leads to a line.

import { Range, Uri, window } from "vscode";
import type { Location } from "vscode-languageclient/node";

export interface Place {
  label: string;
  detail: string;
  kind: string;
  location: Location;
  children: Place[];
}

export function cursorAt({ location: { range } }: Place): Range {
  return new Range(
    range.start.line,
    range.start.character,
    range.start.line,
    range.start.character,
  );
}

export async function pickPlace(places: Place[]): Promise<void> {
  // In a list, `$(name)` would become an icon.
  const text = (raw: string) => raw.replaceAll("$(", "$\u200B(");
  const rows = places.map((each) => ({ label: text(each.label), detail: text(each.detail), each }));
  const row = await window.showQuickPick(rows, { matchOnDetail: true });
  if (row === undefined) return;
  await window.showTextDocument(Uri.parse(row.each.location.uri), {
    selection: cursorAt(row.each),
  });
}
