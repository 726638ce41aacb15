// The view in the Explorer that shows what is active or waiting.

import {
  TreeItemCollapsibleState as Collapsible,
  EventEmitter,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  Uri,
} from "vscode";
import { cursorAt, type Place } from "./places";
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
};
const MOST_ROWS_UNFOLDED = 12;

export class Overview implements TreeDataProvider<Place> {
  private readonly changed = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(private readonly server: Server) {}

  /** VS Code asks again only while the view is visible. */
  refresh(): void {
    this.changed.fire();
  }

  async getChildren(parent?: Place): Promise<Place[]> {
    if (parent) return parent.children;
    return (await this.server.execute<{ places: Place[] }>("worklog.status"))?.places ?? [];
  }

  getTreeItem(place: Place): TreeItem {
    const { label, detail, kind, children, location } = place;
    const item = new TreeItem(label);
    item.description = detail;
    item.tooltip = detail ? `${label}\n${detail}` : label;
    if (children.length) {
      const isShort = children.length <= MOST_ROWS_UNFOLDED;
      item.collapsibleState = isShort ? Collapsible.Expanded : Collapsible.Collapsed;
    }
    if (kind !== "group") {
      item.iconPath = new ThemeIcon(ICONS[kind] ?? "circle-small");
      const where = [Uri.parse(location.uri), { selection: cursorAt(place) }];
      item.command = { command: "vscode.open", title: "Go there", arguments: where };
    }
    return item;
  }
}
