// Finding the server's program.

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { workspace } from "vscode";

const IS_WINDOWS = process.platform === "win32";
const NAME = "worklog-lsp";

export function findProgram(): string | undefined {
  // Nothing inside an untrusted workspace is run. VS Code hides that workspace's setting itself.
  const trusted = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
  const folders = trusted.map((folder) => folder.uri.fsPath);
  const onPath = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  const named = expandHome(setting());
  if (path.isAbsolute(named)) return firstProgram([""], named);
  if (named) return firstProgram(named === path.basename(named) ? onPath : folders, named);
  const venvs = folders.map((each) => path.join(each, ".venv", IS_WINDOWS ? "Scripts" : "bin"));
  // pipx and uv install there, and an editor that the desktop starts may not have it on PATH.
  return firstProgram([...venvs, ...onPath, expandHome("~/.local/bin")], NAME);
}

export function whyMissing(): string {
  if (setting()) return `The setting worklog.serverPath names ${setting()}, which is no program.`;
  const advice = `Run "pipx install ." in a clone of ${NAME}, or set worklog.serverPath.`;
  const trust = workspace.isTrusted ? "" : " An untrusted workspace's own server is not used.";
  return `The ${NAME} program was not found. ${advice}${trust}`;
}

function setting(): string {
  const value = workspace.getConfiguration("worklog").get("serverPath");
  return typeof value === "string" ? value.trim() : "";
}

function firstProgram(folders: string[], name: string): string | undefined {
  const file = IS_WINDOWS && !path.extname(name) ? `${name}.exe` : name;
  return folders.map((folder) => path.join(folder, file)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function expandHome(name: string): string {
  return name.replace(/^~(?=$|[\\/])/, () => homedir());
}
