// The life of the one server that a window has.

import { homedir } from "node:os";
import { commands, type LogOutputChannel, window } from "vscode";
import {
  LanguageClient,
  MessageType,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
} from "vscode-languageclient/node";
import { Attachment } from "./attachment";
import { plain, showFailure } from "./messages";
import { conclude, type Outcome } from "./outcome";
import { findProgram, whyMissing } from "./program";

export class Server {
  private starting: Promise<LanguageClient | undefined> | undefined;
  private readonly attachment = new Attachment();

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
        },
        outputChannel: this.output,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) this.attachment.clear();
    });
    client.onNotification("worklog/didApply", (outcome: Outcome) => {
      conclude(outcome)
        .then(() => this.wake())
        .catch(showFailure);
    });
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
