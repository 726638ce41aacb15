// The life of the one server that a window has.

import { homedir } from "node:os";
import {
  commands,
  EventEmitter,
  env,
  type LogOutputChannel,
  ProgressLocation,
  window,
} from "vscode";
import {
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

export class Server {
  private starting: Promise<LanguageClient | undefined> | undefined;
  private readonly attachment = new Attachment();
  private readonly statusChanged = new EventEmitter<void>();
  readonly onDidChangeStatus = this.statusChanged.event;
  private readonly asked = new EventEmitter<NonNullable<Outcome["ask"]>>();
  readonly onDidAsk = this.asked.event;
  private dismissWarning = () => {};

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
    const client = await this.starting;
    await client?.dispose().catch((error) => this.output.warn(`Stopping the server: ${error}`));
  }

  private async start(): Promise<LanguageClient | undefined> {
    this.dismissWarning();
    const found = await findServer(this.bundle);
    if ("reason" in found) {
      this.explain(found);
      return undefined;
    }
    this.output.info(`Starting ${found.command} ${found.args.join(" ")}`);
    const client = this.createClient(found);
    try {
      await client.start();
      await commands.executeCommand("setContext", "worklog.hasStarted", true);
      return client;
    } catch {
      // The client library has shown the reason.
      return undefined;
    }
  }

  private createClient({ command, args, shell }: Launch): LanguageClient {
    const client: LanguageClient = new LanguageClient(
      "worklog",
      "Worklog",
      // Started in the workspace, a version manager's shim would obey the files there.
      { command, args, options: { cwd: homedir(), shell } },
      {
        documentSelector: MARKDOWN,
        initializationOptions: { plugin: true },
        middleware: {
          ...this.attachment.middleware,
          didOpen: (document) => this.attachment.openIfOurs(client, document),
          resolveCodeAction: async (action, token, next) =>
            withOwnCommand((await next(action, token)) ?? action),
        },
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) this.attachment.clear();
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
