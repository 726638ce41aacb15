// No document selector can say "in a project that has…", so other Markdown is held back here.

import { Uri, workspace } from "vscode";
import {
  DidCloseTextDocumentNotification as DidClose,
  DidOpenTextDocumentNotification as DidOpen,
  type LanguageClient,
  type Middleware,
} from "vscode-languageclient/node";
import { isOurs } from "./project";

export function isOurDocument(uri: Uri): boolean {
  return uri.scheme === "file" && isOurs(uri.fsPath);
}

export class Attachment {
  private readonly uris = new Set<string>();

  readonly middleware: Middleware = {
    sendNotification: async (type, next, params) => {
      const uri = documentOf(params);
      const method = typeof type === "string" ? type : type.method;
      if (uri === undefined || this.admits(method, uri)) await next(type, params);
    },
    sendRequest: async (type, params, token, next) => {
      const uri = documentOf(params);
      // Null is a valid answer to every request about a document.
      return uri === undefined || this.uris.has(uri) ? next(type, params, token) : (null as never);
    },
  };

  /** An open document can become ours: a history is started, or a setting now names it. */
  async adopt(client: LanguageClient): Promise<void> {
    const converter = client.code2ProtocolConverter;
    for (const document of workspace.textDocuments) {
      if (!this.uris.has(converter.asUri(document.uri)) && isOurDocument(document.uri)) {
        await client.sendNotification(DidOpen.type, converter.asOpenTextDocumentParams(document));
      }
    }
  }

  /** A server that starts anew has nothing open. */
  clear(): void {
    this.uris.clear();
  }

  private admits(method: string, uri: string): boolean {
    if (method === DidClose.method) return this.uris.delete(uri);
    if (method !== DidOpen.method) return this.uris.has(uri);
    if (this.uris.has(uri) || !isOurDocument(Uri.parse(uri))) return false;
    this.uris.add(uri);
    return true;
  }
}

function documentOf(params: unknown): string | undefined {
  return (params as { textDocument?: { uri?: string } } | undefined)?.textDocument?.uri;
}
