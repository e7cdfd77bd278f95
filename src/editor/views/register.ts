import * as vscode from "vscode";
import { ExplanationPanel } from "../panel/explanation-panel.ts";
import { PageView } from "../panel/webview.ts";
import { AttemptTracker } from "../rerun/attempts.ts";
import { PromptTracker } from "../rerun/terminals.ts";
import type { RunStore } from "../runs/store.ts";
import { registerQuickFixes } from "./code-actions.ts";
import { registerDiagnostics } from "./diagnostics.ts";
import { registerFixDiagnostics } from "./fix-diagnostics.ts";
import { registerHovers } from "./hover.ts";
import { registerInlayHints } from "./inlay-hints.ts";
import { registerRunsView } from "./runs-view.ts";
import { registerStatusItem } from "./status-item.ts";
import { registerTerminalLinks } from "./terminal-links.ts";
import { registerUnlocatedNotices } from "./unlocated-notice.ts";

/** The dependencies of commands. */
export interface Views {
  context: vscode.ExtensionContext;
  runs: RunStore;
  attempts: AttemptTracker;
  prompts: PromptTracker;
  panel: ExplanationPanel;
  environment: PageView;
}

export function registerViews(context: vscode.ExtensionContext, runs: RunStore, log: vscode.LogOutputChannel): Views {
  const attempts = new AttemptTracker(runs);
  const prompts = new PromptTracker();
  const panel = new ExplanationPanel(context.extensionUri, attempts, log);
  const checkAgain = (): void => void vscode.commands.executeCommand("trainDoctor.checkEnvironment");
  const environment = new PageView("trainDoctor.environment", "GPU environment", context.extensionUri, checkAgain);
  context.subscriptions.push(
    attempts,
    prompts,
    panel,
    environment,
    registerDiagnostics(runs),
    registerFixDiagnostics(runs),
    registerHovers(runs, attempts),
    registerInlayHints(runs),
    registerQuickFixes(runs, attempts),
    registerStatusItem(runs, attempts),
    registerRunsView(runs, attempts),
    registerUnlocatedNotices(runs),
    registerTerminalLinks(runs),
  );
  return { context, runs, attempts, prompts, panel, environment };
}
