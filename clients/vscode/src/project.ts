// Which files the server hears of. What a file is, the server decides.

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import picomatch from "picomatch";
import { parse as parseToml } from "smol-toml";

const FOLDERS = ["docs/worklogs", "docs/plans", ".worklog", ".worksheets"];
const ROOT_CHILDREN = ["docs", ".worklog", ".worksheets"];
const CLAUDE_SETTINGS = [".claude/settings.local.json", ".claude/settings.json"];

export function isOurs(file: string): boolean {
  if (!file.endsWith(".md")) return false;
  for (const root of ancestors(file)) {
    const relative = path.relative(root, file).replaceAll(path.sep, "/");
    if (FOLDERS.some((folder) => relative.startsWith(`${folder}/`))) return true;
    const isRoot = isProject(root);
    if (!isRoot && !has(root, ".git")) continue;
    if (relative === "README.md") return false;
    // The server says nothing in AGENTS.md, but must see its unsaved text to place a rule there.
    if (relative === "AGENTS.md" && has(root, ".worklog")) return true;
    if (isRoot && relative.startsWith("docs/")) return true;
    if (isWorksheet(root, relative) || isPlan(root, file)) return true;
  }
  return false;
}

export function isProject(folder: string): boolean {
  return (
    FOLDERS.some((name) => has(folder, name)) ||
    settings(folder) !== undefined ||
    plansDirectory(folder) !== undefined
  );
}

export function expandHome(name: string): string {
  return name.replace(/^~(?=$|[\\/])/, () => homedir());
}

/** Nearest first, up to the top of the repository. */
function* ancestors(file: string): Generator<string> {
  for (let folder = path.dirname(file); ; folder = path.dirname(folder)) {
    yield folder;
    const isTop = has(folder, ".git") && !ROOT_CHILDREN.includes(path.basename(folder));
    if (isTop || folder === path.dirname(folder)) return;
  }
}

function isWorksheet(root: string, relative: string): boolean {
  const globs = field(settings(root), "worksheets");
  if (!Array.isArray(globs)) return false;
  // As in the server: a glob also matches by a folder above, and at any depth if it has no `/`.
  const patterns = globs
    .filter((glob) => typeof glob === "string")
    .map((glob) => glob.replace(/^\.\/|\/+$/g, ""))
    .map((glob) => (glob.includes("/") ? glob.replace(/^\/+/, "") : `**/${glob}`))
    .flatMap((glob) => [glob, `${glob}/**`]);
  const dialect = { dot: true, nonegate: true, noextglob: true, posix: true };
  return picomatch.isMatch(relative, patterns, dialect);
}

function isPlan(root: string, file: string): boolean {
  const named = plansDirectory(root) ?? plansDirectory(homedir());
  const folder = path.resolve(root, expandHome(named ?? "."));
  return isBelow(folder, root) && isBelow(file, folder);
}

function isBelow(inner: string, outer: string): boolean {
  return inner !== outer && inner.startsWith(path.join(outer, path.sep));
}

function settings(root: string): unknown {
  if (has(root, ".worklog-lsp.toml")) return read(root, ".worklog-lsp.toml", parseToml) ?? {};
  return field(field(read(root, "pyproject.toml", parseToml), "tool"), "worklog-lsp");
}

function plansDirectory(root: string): string | undefined {
  return CLAUDE_SETTINGS.map((name) => field(read(root, name, JSON.parse), "plansDirectory")).find(
    (value): value is string => typeof value === "string" && value !== "",
  );
}

/** A broken file names nothing. The server is the one to say why. */
function read(root: string, name: string, parse: (text: string) => unknown): unknown {
  const file = path.join(root, name);
  try {
    if (!statSync(file).isFile()) return undefined;
    return parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}

function field(table: unknown, key: string): unknown {
  return typeof table === "object" && table !== null ? Reflect.get(table, key) : undefined;
}

function has(folder: string, name: string): boolean {
  return existsSync(path.join(folder, name));
}
