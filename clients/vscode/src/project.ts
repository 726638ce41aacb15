// Whether to start the server at all. Which files are ours, the server says.

import { existsSync, readFileSync, statSync } from "node:fs";
import * as path from "node:path";

const FOLDERS = ["docs/worklogs", "docs/plans", ".worklog", ".worksheets"];
const ROOT_CHILDREN = ["docs", ".worklog", ".worksheets"];
/** Files that other tools own, and the word that shows a setting of ours may be there. */
const SHARED_SETTINGS = {
  "pyproject.toml": "worklog-lsp",
  ".claude/settings.json": "plansDirectory",
  ".claude/settings.local.json": "plansDirectory",
};

export function isInProject(file: string): boolean {
  // A new file's folder need not exist yet.
  if (FOLDERS.some((name) => file.replaceAll(path.sep, "/").includes(`/${name}/`))) return true;
  for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
    if (isProject(folder)) return true;
    const isTop = has(folder, ".git") && !ROOT_CHILDREN.includes(path.basename(folder));
    if (isTop || folder === path.dirname(folder)) return false;
  }
}

export function isProject(folder: string): boolean {
  return (
    [...FOLDERS, ".worklog-lsp.toml"].some((name) => has(folder, name)) ||
    Object.entries(SHARED_SETTINGS).some(([name, word]) => mentions(path.join(folder, name), word))
  );
}

function mentions(file: string, word: string): boolean {
  try {
    return statSync(file).isFile() && readFileSync(file).includes(word);
  } catch {
    return false;
  }
}

function has(folder: string, name: string): boolean {
  return existsSync(path.join(folder, name));
}
