// The life of the one server that a window has.

import { homedir } from "node:os";
import { commands, EventEmitter, type LogOutputChannel, window } from "vscode";
import {
  ExecuteCommandRequest,
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
} from "vscode-languageclient/node";
import { Attachment } from "./attachment";
import { withOwnCommand } from "./follow-up";
import { plain } from "./messages";
import { conclude, type Outcome } from "./outcome";
import { reportingFailure, run } from "./palette";
import { findProgram, whyMissing } from "./program";

export class Server {
  private starting: Promise<LanguageClient | undefined> | undefined;
  private readonly attachment = new Attachment();
  private readonly statusChanged = new EventEmitter<void>();
  readonly onDidChangeStatus = this.statusChanged.event;

  constructor(private readonly output: LogOutputChannel) {}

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
    const command = findProgram();
    if (command === undefined) {
      void this.explainMissing();
      return undefined;
    }
    this.output.info(`Starting ${command} serve`);
    const client = this.createClient(command);
    try {
      await client.start();
      await commands.executeCommand("setContext", "worklog.hasStarted", true);
      return client;
    } catch {
      // The client library has shown the reason.
      return undefined;
    }
  }

  private createClient(command: string): LanguageClient {
    const client: LanguageClient = new LanguageClient(
      "worklog",
      "Worklog",
      // Started in the workspace, a version manager's shim would obey the files there.
      { command, args: ["serve"], options: { cwd: homedir() } },
      {
        documentSelector: [{ scheme: "file", pattern: "**/*.md" }],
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
    });
    client.onNotification("worklog/didApply", (outcome: Outcome) => {
      const { ask } = outcome;
      void reportingFailure(async () => {
        if (ask) return run(this, ask.command, ask.uri, [ask.question]);
        await conclude(outcome, this.output);
        await this.wake();
      });
    });
    client.onNotification("worklog/didChangeStatus", () => this.statusChanged.fire());
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type <= MessageType.Warning) void window.showWarningMessage(plain(message));
      else void window.showInformationMessage(plain(message));
    });
    return client;
  }

  private async explainMissing(): Promise<void> {
    this.output.warn(whyMissing());
    const choice = await window.showWarningMessage(
      plain(whyMissing()),
      "Try Again",
      "Open Setting",
    );
    if (choice === "Try Again") await this.restart();
    else if (choice)
      await commands.executeCommand("workbench.action.openSettings", "worklog.serverPath");
  }
}
