// The life of the one server that a window has.

import { type ChildProcess, spawn } from "node:child_process";
import { homedir } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import {
  commands,
  EventEmitter,
  env,
  type LogOutputChannel,
  ProgressLocation,
  window,
} from "vscode";
import {
  CloseAction,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
} from "vscode-languageclient/node";
import { Attachment, MARKDOWN, serveSourceFiles } from "./attachment";
import { withOwnCommand } from "./follow-up";
import { plain, reportingFailure } from "./messages";
import { conclude, type Outcome } from "./outcome";
import { findServer, type Launch, type Missing } from "./program";

const START_MS = 30000;

/** A start that fails gets one message of ours, and none of the library's four. */
class QuietClient extends LanguageClient {
  hasRun = false;

  override error(message: string, data?: unknown, notify: boolean | "force" = true): void {
    super.error(message, data, this.hasRun && notify);
  }
}

export class Server {
  private starting: Promise<LanguageClient | undefined> | undefined;
  private readonly attachment = new Attachment();
  private readonly statusChanged = new EventEmitter<void>();
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly asked = new EventEmitter<NonNullable<Outcome["ask"]>>();
  readonly onDidAsk = this.asked.event;
  private dismissWarning = () => {};
  /** Ends a start that hangs. */
  private attempt = new AbortController();

  constructor(
    private readonly output: LogOutputChannel,
    private readonly bundle: string,
  ) {}

  /** A start that failed is not tried again, so a missing program is explained only once. */
  async wake(): Promise<void> {
    this.starting ??= this.start();
    const client = await this.starting;
    if (client?.isRunning()) await this.attachment.adopt(client);
  }

  /** For what the user asks for by name, which deserves another try and another explanation. */
  async require(): Promise<LanguageClient | undefined> {
    const client = await this.starting;
    return client?.isRunning() ? client : this.restart();
  }

  /** Undefined if the server is not running. */
  async execute<T>(command: string, ...args: unknown[]): Promise<T | undefined> {
    const client = await this.starting;
    if (!client?.isRunning()) return undefined;
    return client.sendRequest(ExecuteCommandRequest.type, { command, arguments: args });
  }

  /** As `execute`, for what the user waits for. VS Code shows the title only if that takes a while. */
  async executeVisibly<T>(command: string, ...args: unknown[]): Promise<T | undefined> {
    const options = { location: ProgressLocation.Window, title: "Worklog is working" };
    return window.withProgress(options, () => this.execute<T>(command, ...args));
  }

  restart(): Promise<LanguageClient | undefined> {
    this.starting = this.stop().then(() => this.start());
    return this.starting;
  }

  get wasWanted(): boolean {
    return this.starting !== undefined;
  }

  async stop(): Promise<void> {
    this.attempt.abort();
    const client = await this.starting;
    await client?.dispose().catch((error) => this.output.warn(`Stopping the server: ${error}`));
  }

  private async start(): Promise<LanguageClient | undefined> {
    this.dismissWarning();
    this.attempt = new AbortController();
    const { signal } = this.attempt;
    const found = await findServer(this.bundle, signal);
    if (signal.aborted) return undefined;
    if ("reason" in found) {
      this.explain(found);
      return undefined;
    }
    this.output.info(`Starting ${found.command} ${found.args.join(" ")}`);
    // Started in the workspace, a version manager's shim would obey the files there.
    const child = spawn(found.command, found.args, { cwd: homedir(), shell: found.shell });
    const client = this.createClient(child, found);
    const fault = await Promise.race([
      client.start().then(
        () => "",
        () => "ended before it had answered",
      ),
      delay(START_MS, `gave no answer within ${START_MS / 1000} seconds`, { signal }).catch(
        () => "was stopped",
      ),
    ]);
    if (!fault) {
      await commands.executeCommand("setContext", "worklog.hasStarted", true);
      return client;
    }
    child.kill("SIGKILL");
    const reason = `The server ${found.command} ${fault}. The setting worklog.serverPath names another.`;
    if (!signal.aborted) this.explain({ reason, setting: "worklog.serverPath" });
    return undefined;
  }

  private createClient(first: ChildProcess, { command, args, shell }: Launch): LanguageClient {
    const unused = [first];
    let crashes = 0;
    const client: QuietClient = new QuietClient(
      "worklog",
      "Worklog",
      // After a crash, the library asks for another.
      async () => unused.pop() ?? spawn(command, args, { cwd: homedir(), shell }),
      {
        documentSelector: MARKDOWN,
        initializationOptions: { plugin: true },
        middleware: {
          ...this.attachment.middleware,
          didOpen: (document) => this.attachment.openIfOurs(client, document),
          resolveCodeAction: async (action, token, next) =>
            withOwnCommand((await next(action, token)) ?? action),
        },
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue }),
          closed: () => ({
            action: client.hasRun && ++crashes < 5 ? CloseAction.Restart : CloseAction.DoNotRestart,
            message: "The Worklog server has crashed. Its log is under Worklog: Show Output.",
          }),
        },
        initializationFailedHandler: () => false,
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) this.attachment.clear();
      client.hasRun ||= newState === State.Running;
      // The client's own features are set up just after it says that it runs.
      if (newState === State.Running) void client.start().then(() => serveSourceFiles(client));
    });
    client.onNotification("worklog/didApply", (outcome: Outcome) => {
      if (outcome.ask) return this.asked.fire(outcome.ask);
      void reportingFailure(async () => {
        await conclude(outcome, this.output);
        await this.wake();
      });
    });
    client.onNotification("worklog/didChangeOurs", () => void this.wake());
    client.onNotification("worklog/didChangeStatus", () => this.statusChanged.fire());
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type <= MessageType.Warning) void window.showWarningMessage(plain(message));
      else void window.showInformationMessage(plain(message));
    });
    return client;
  }

  /** Of all notifications, only one that shows progress can be taken away again. */
  private explain({ reason, setting }: Missing): void {
    this.output.warn(reason);
    // In a remote window, a setting of the machine is not among the user's settings.
    const page = `workbench.action.${env.remoteName ? "openRemoteSettings" : "openSettings"}`;
    const query = encodeURIComponent(JSON.stringify({ query: setting }));
    const links = `[Open Setting](command:${page}?${query}) or [Try Again](command:worklog.restart)`;
    const title = `${plain(reason)} ${links}`;
    const options = { location: ProgressLocation.Notification, title, cancellable: true };
    void window.withProgress(options, (progress) => {
      progress.report({ increment: 100 });
      return new Promise<void>((resolve) => {
        this.dismissWarning = resolve;
      });
    });
  }
}
