import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { getActionId, markup, type Action, type Html } from "./html.ts";

export interface Page {
  /** Scroll position and focus are kept while this is unchanged. */
  id: string;
  parts: Html[];
}

/** One editor tab that shows pages, and reports the actions that the user chooses on them. */
export class PageView implements vscode.Disposable {
  private readonly viewType: string;
  private readonly title: string;
  private readonly extensionUri: vscode.Uri;
  private readonly onAction: (action: Action) => void;
  private panel?: vscode.WebviewPanel;
  private page?: Page;

  constructor(viewType: string, title: string, extensionUri: vscode.Uri, onAction: (action: Action) => void) {
    this.viewType = viewType;
    this.title = title;
    this.extensionUri = extensionUri;
    this.onAction = onAction;
  }

  get isOpen(): boolean {
    return this.panel !== undefined;
  }

  get isActive(): boolean {
    return this.panel?.active ?? false;
  }

  /** Where to show a document so that it does not cover the page. */
  get otherColumn(): vscode.ViewColumn | undefined {
    if (!this.panel?.visible) return undefined;
    const panelColumn = this.panel.viewColumn;
    const other = vscode.window.tabGroups.all.find(({ viewColumn }) => viewColumn !== panelColumn);
    return other?.viewColumn ?? vscode.ViewColumn.Two;
  }

  reveal(): void {
    if (this.panel) this.panel.reveal();
    else this.panel = this.create();
  }

  render(page: Page): void {
    this.page = page;
    void this.panel?.webview.postMessage({ id: page.id, parts: page.parts.map(({ text }) => text) });
  }

  dispose(): void {
    this.panel?.dispose();
  }

  private create(): vscode.WebviewPanel {
    const media = vscode.Uri.joinPath(this.extensionUri, "media");
    const shown = vscode.window.tabGroups.activeTabGroup.activeTab?.input;
    const showsCode = shown instanceof vscode.TabInputText || shown instanceof vscode.TabInputNotebook;
    const panel = vscode.window.createWebviewPanel(
      this.viewType,
      this.title,
      showsCode ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active,
      { enableScripts: true, enableForms: false, enableFindWidget: true, localResourceRoots: [media] },
    );
    panel.iconPath = vscode.Uri.joinPath(media, "icon.png");
    panel.webview.onDidReceiveMessage((message) => this.receive(message));
    panel.onDidDispose(() => (this.panel = this.page = undefined));
    panel.webview.html = renderDocument(panel.webview, media, this.title);
    return panel;
  }

  private receive(message: unknown): void {
    const { page } = this;
    if (!page || typeof message !== "string") return;
    if (message === "ready") return this.render(page);
    const offered = page.parts.flatMap(({ actions }) => actions);
    const action = offered.find((candidate) => message === `${page.id} ${getActionId(candidate)}`);
    if (action) this.onAction(action);
  }
}

function renderDocument(webview: vscode.Webview, media: vscode.Uri, title: string): string {
  const nonce = randomUUID();
  const getResourceUrl = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(media, name)).toString();
  const policy = `default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'`;
  return markup`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8">
        <meta http-equiv="Content-Security-Policy" content="${policy}">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <title>${title}</title>
        <link rel="stylesheet" nonce="${nonce}" href="${getResourceUrl("panel.css")}">
        <link rel="stylesheet" nonce="${nonce}" href="${getResourceUrl("pictures.css")}">
      </head>
      <body><main></main><script nonce="${nonce}" src="${getResourceUrl("panel.js")}"></script></body>
    </html>`.text;
}
