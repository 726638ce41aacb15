// Rows that the server gives, each of which leads to a line.

import { commands, Range, Uri, window } from "vscode";
import type { Location } from "vscode-languageclient/node";
import { noIcons } from "./messages";

export const RUN_OPERATION = "worklog.runOperation";
export const GO_TO = "worklog.goToRow";

export interface Call {
  title: string;
  command: string;
  arguments: Record<string, unknown>;
}

export interface Place {
  label: string;
  detail: string;
  kind: string;
  location: Location;
  children: Place[];
  actions?: Call[];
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
  const rows = places.map((place) => ({
    label: noIcons(place.label),
    detail: noIcons(place.detail),
    place,
  }));
  const row = await window.showQuickPick(rows, { matchOnDetail: true });
  if (row) await goTo(row.place);
}

/** It also offers the actions that would settle the row. */
export async function goTo(place: Place): Promise<void> {
  await window.showTextDocument(Uri.parse(place.location.uri), { selection: cursorAt(place) });
  if (!place.actions) return;
  const rows = place.actions.map((action) => ({ label: action.title, action }));
  const row = await window.showQuickPick(rows, { title: noIcons(place.detail) });
  if (row) await commands.executeCommand(RUN_OPERATION, row.action);
}
