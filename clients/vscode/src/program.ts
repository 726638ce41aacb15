// Finding what to run: a worklog-lsp program, or else a Python for the bundled server.

import { type ExecFileException, execFile } from "node:child_process";
import { accessSync, constants, existsSync, lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { extensions, workspace } from "vscode";

const IS_WINDOWS = process.platform === "win32";
const NAME = "worklog-lsp";
const PYTHONS = [
  "python3",
  "python",
  "py",
  ...[15, 14, 13, 12, 11].map((each) => `python3.${each}`),
];
const ABSENT = "does not exist";
const PROBE_MS = 15000;

export interface Launch {
  command: string;
  args: string[];
  shell: boolean;
}

export interface Missing {
  reason: string;
  setting: string;
}

export async function findServer(bundle: string, signal: AbortSignal): Promise<Launch | Missing> {
  if (setting("serverPath")) {
    const files = named("serverPath");
    const program = files.find(isProgram);
    const fault = program ? await faultOf(program, signal) : whyNoProgram(files);
    return program && !fault ? launch(program, ["serve"]) : unusable("serverPath", fault);
  }
  // Nothing inside an untrusted workspace is run. VS Code hides that workspace's settings itself.
  const venvs = folders().map((each) => path.join(each, ".venv", IS_WINDOWS ? "Scripts" : "bin"));
  // pipx and uv install there, and an editor that the desktop starts may not have it on PATH.
  const usual = inFolders([...venvs, ...onPath(), path.join(homedir(), ".local", "bin")], NAME);
  for (const program of usual.filter(isProgram)) {
    if (!(await faultOf(program, signal))) return launch(program, ["serve"]);
  }
  let fault = ABSENT;
  for (const python of (await pythons()).filter(exists)) {
    const version = await versionOf(python, signal);
    if (Number(/^3\.(\d+)/.exec(version)?.[1]) >= 11) return launch(python, [bundle, "serve"]);
    fault = version ? `is Python ${version}; 3.11 is needed` : "is not a Python";
  }
  if (setting("pythonPath")) return unusable("pythonPath", fault);
  const trust = workspace.isTrusted ? "" : " An untrusted workspace's own programs are not used.";
  const advice =
    "Install it from python.org or with your package manager, or name it in a setting.";
  const reason = `Worklog needs Python 3.11 or later. The one on PATH ${fault}. ${advice}${trust}`;
  return { reason, setting: "worklog.pythonPath" };
}

function unusable(key: string, what: string): Missing {
  const reason = `The setting worklog.${key} names ${setting(key)}, which ${what}.`;
  return { reason, setting: `worklog.${key}` };
}

/** Only the shell can start a Windows shim, and it gets its words unquoted. */
function launch(command: string, args: string[]): Launch {
  if (!/\.(cmd|bat)$/i.test(command)) return { command, args, shell: false };
  return { command: `"${command}"`, args: args.map((each) => `"${each}"`), shell: true };
}

async function pythons(): Promise<string[]> {
  if (setting("pythonPath")) return named("pythonPath");
  const found = PYTHONS.flatMap((name) => inFolders(onPath(), name));
  const chosen = await pythonExtensionsChoice().catch(() => undefined);
  return chosen && path.isAbsolute(chosen) ? [chosen, ...found] : found;
}

async function pythonExtensionsChoice(): Promise<string | undefined> {
  if (!workspace.isTrusted) return undefined;
  const environments = (await extensions.getExtension("ms-python.python")?.activate())
    ?.environments;
  const active = environments?.getActiveEnvironmentPath(workspace.workspaceFolders?.[0]);
  return active && (await environments.resolveEnvironment(active))?.executable.uri?.fsPath;
}

/** What a program prints for `--version`, and how that went wrong. */
function askVersion(program: string, signal: AbortSignal) {
  const { command, args, shell } = launch(program, ["--version"]);
  const options = {
    shell,
    signal,
    cwd: homedir(),
    timeout: PROBE_MS,
    killSignal: "SIGKILL",
  } as const;
  return new Promise<{ said: string; error: ExecFileException | null }>((resolve) => {
    const child = execFile(command, args, options, (error, output, errors) =>
      resolve({ said: `${output}${errors}`.trim(), error }),
    );
    child.stdin?.end();
  }).catch((error) => ({ said: `${error}`, error }));
}

async function versionOf(python: string, signal: AbortSignal): Promise<string> {
  return /^Python (\d+\.\d+)/.exec((await askVersion(python, signal)).said)?.[1] ?? "";
}

/** Empty for a worklog-lsp that runs. */
async function faultOf(program: string, signal: AbortSignal): Promise<string> {
  const { said, error } = await askVersion(program, signal);
  if (/^worklog-lsp \d/m.test(said)) return "";
  if (error?.killed) return `does not answer within ${PROBE_MS / 1000} seconds`;
  if (error?.code === "ENOENT") return "cannot start, because the Python in its first line is gone";
  const lastLine = said.split("\n").at(-1)?.slice(0, 200);
  return `${error ? "fails" : `is not ${NAME}`}${lastLine ? `: it says "${lastLine}"` : ""}`;
}

function whyNoProgram(files: string[]): string {
  if (files.some(exists)) return "is not a program";
  return files.some(existsSync) ? "is a folder, and not a program" : ABSENT;
}

function setting(key: string): string {
  const value = workspace.getConfiguration("worklog").get(key);
  return typeof value === "string" ? value.trim() : "";
}

/** The files that a setting may mean. */
function named(key: string): string[] {
  const name = setting(key).replace(/^(~|\$\{userHome\})(?=$|[\\/])/, () => homedir());
  const [, folderName, rest] = /^\$\{workspaceFolder(?::(.+?))?\}(.*)/.exec(name) ?? [];
  if (rest !== undefined) return inFolders(folders(folderName), rest);
  if (path.isAbsolute(name)) return inFolders([""], name);
  return inFolders(name === path.basename(name) ? onPath() : folders(), name);
}

function folders(name?: string): string[] {
  const trusted = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
  return trusted.filter((each) => !name || each.name === name).map((each) => each.uri.fsPath);
}

function onPath(): string[] {
  return (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
}

function inFolders(places: string[], name: string): string[] {
  const isBare = IS_WINDOWS && !/\.(exe|cmd|bat)$/i.test(name);
  const endings = isBare ? [".exe", ".cmd", ".bat"] : [""];
  return places.flatMap((folder) => endings.map((ending) => path.join(folder, name + ending)));
}

/** The Microsoft Store's Python is a link that cannot be followed, only started. */
function exists(file: string): boolean {
  try {
    return !lstatSync(file).isDirectory();
  } catch {
    return false;
  }
}

function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}
