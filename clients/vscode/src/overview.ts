// The view in the Explorer that shows what is active or waiting.

import {
  TreeItemCollapsibleState as Collapsible,
  EventEmitter,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  Uri,
  window,
} from "vscode";
import { cursorAt, GO_TO, type Place } from "./places";
import type { Server } from "./server";

const ICONS: Record<string, string> = {
  "work log": "checklist",
  "not started": "circle-large-outline",
  "in progress": "play-circle",
  done: "pass",
  dropped: "circle-slash",
  part: "circle-large-outline",
  item: "issues",
  worksheet: "note",
  todo: "circle-large-outline",
  question: "question",
  comment: "comment",
  brief: "book",
  failure: "debug-disconnect",
  plan: "map",
  broken: "warning",
};
const MOST_ROWS_UNFOLDED = 12;

export class Overview implements TreeDataProvider<Place> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  readonly view = window.createTreeView("worklog.overview", { treeDataProvider: this });
  private places: Place[] = [];
  /** With these, a row stays folded or unfolded, and keeps its children, through a refresh. */
  private readonly ids = new WeakMap<Place, string>();

  constructor(private readonly server: Server) {
    this.view.onDidChangeVisibility(() => this.refresh());
  }

  async refresh(): Promise<void> {
    if (!this.view.visible) return;
    const places = (await this.server.execute<{ places: Place[] }>("worklog.status"))?.places ?? [];
    if (JSON.stringify(places) === JSON.stringify(this.places)) return;
    this.places = places;
    this.changed.fire();
  }

  getChildren(parent?: Place): Place[] {
    const rows = parent?.children ?? this.places;
    const seen = new Map<string, number>();
    for (const row of rows) {
      seen.set(row.label, (seen.get(row.label) ?? 0) + 1);
      this.ids.set(
        row,
        `${parent ? this.ids.get(parent) : ""}/${seen.get(row.label)} ${row.label}`,
      );
    }
    return rows;
  }

  getTreeItem(place: Place): TreeItem {
    const { label, detail, kind, children, location } = place;
    const item = new TreeItem(label);
    item.id = this.ids.get(place);
    item.description = detail;
    item.tooltip = detail ? `${label}\n${detail}` : label;
    if (children.length) {
      const isShort = children.length <= MOST_ROWS_UNFOLDED;
      item.collapsibleState = isShort ? Collapsible.Expanded : Collapsible.Collapsed;
    }
    if (kind !== "group") {
      item.iconPath = new ThemeIcon(ICONS[kind] ?? "circle-small");
      const where = [Uri.parse(location.uri), { selection: cursorAt(place) }];
      item.command = place.actions
        ? { command: GO_TO, title: "Go there", arguments: [place] }
        : { command: "vscode.open", title: "Go there", arguments: where };
    }
    return item;
  }
}
