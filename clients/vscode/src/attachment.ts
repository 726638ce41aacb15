// No document selector can say which files are ours, so each is held back until the server says.

import { type TextDocument, workspace } from "vscode";
import {
  DidCloseTextDocumentNotification as DidClose,
  DidOpenTextDocumentNotification as DidOpen,
  type LanguageClient,
  type Middleware,
} from "vscode-languageclient/node";

// By name, since VS Code gives some agent files a language other than Markdown.
export const MARKDOWN = [{ scheme: "file", pattern: "**/*.md" }];
const OTHER_FILES = ["**/*[!d]", "**/*[!m]d", "**/*[!.]md"].map((pattern) => ({
  scheme: "file",
  pattern,
}));

/** A source file gets only these, so that nothing competes with its own language's server. */
export function serveSourceFiles(client: LanguageClient): void {
  const options = { documentSelector: OTHER_FILES };
  const id = "source files";
  client.getFeature(DidOpen.method).register({ id, registerOptions: options });
  client.getFeature(DidClose.method).register({ id, registerOptions: options });
  client.getFeature("textDocument/hover").register({ id, registerOptions: options });
  client
    .getFeature("textDocument/didChange")
    .register({ id, registerOptions: { ...options, syncKind: 2 } });
  const fixes = { ...options, codeActionKinds: ["quickfix"], resolveProvider: true };
  client.getFeature("textDocument/codeAction").register({ id, registerOptions: fixes });
}

export class Attachment {
  private readonly opened = new Set<string>();
  private readonly pending = new Map<string, Promise<void>>();

  readonly middleware: Middleware = {
    // A change made while the answer is pending is dropped: didOpen will carry its result.
    sendNotification: async (type, next, params) => {
      const uri = documentOf(params);
      if (uri !== undefined && !this.opened.has(uri)) return;
      const method = typeof type === "string" ? type : type.method;
      if (uri !== undefined && method === DidClose.method) this.opened.delete(uri);
      await next(type, params);
    },
    sendRequest: async (type, params, token, next) => {
      const uri = documentOf(params);
      if (uri === undefined) return next(type, params, token);
      // VS Code asks for lenses and hints as a file opens, and would not ask again.
      if (!this.opened.has(uri)) await this.pending.get(uri);
      // Null is a valid answer to every request about a document.
      return this.opened.has(uri) ? next(type, params, token) : (null as never);
    },
  };

  async openIfOurs(client: LanguageClient, document: TextDocument): Promise<void> {
    const uri = client.code2ProtocolConverter.asUri(document.uri);
    const asking = this.askAndOpen(client, document, uri).catch((error) =>
      client.warn(`Asking whether ${uri} is ours failed.`, error, false),
    );
    this.pending.set(uri, asking);
    await asking;
    if (this.pending.get(uri) === asking) this.pending.delete(uri);
  }

  /** An open document can become ours, or cease to be, when the history or a setting changes. */
  async adopt(client: LanguageClient): Promise<void> {
    const documents = workspace.textDocuments.filter(({ uri }) => uri.scheme === "file");
    await Promise.all(documents.map((document) => this.openIfOurs(client, document)));
  }

  /** A server that starts anew has nothing open. */
  clear(): void {
    this.opened.clear();
  }

  private async askAndOpen(client: LanguageClient, document: TextDocument, uri: string) {
    const isOurs = await client.sendRequest<boolean>("worklog/isOurs", { uri });
    if (document.isClosed || isOurs === this.opened.has(uri) || !client.isRunning()) return;
    if (!isOurs) return client.sendNotification(DidClose.type, { textDocument: { uri } });
    this.opened.add(uri);
    const withCurrentText = client.code2ProtocolConverter.asOpenTextDocumentParams(document);
    await client.sendNotification(DidOpen.type, withCurrentText);
  }
}

function documentOf(params: unknown): string | undefined {
  return (params as { textDocument?: { uri?: string } } | undefined)?.textDocument?.uri;
}
