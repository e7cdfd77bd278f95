import * as vscode from "vscode";
import { shouldOfferChat } from "../common/chat.ts";
import { getWorkspaceRoots, toUri } from "../common/documents.ts";
import { canApplyInLoop } from "../../service/rerun-safety.ts";
import { isSameUri, revealLocation } from "../common/locations.ts";
import { reportFailure } from "../common/report-failure.ts";
import type { AttemptTracker } from "../rerun/attempts.ts";
import { fixLoops, isInRunningLoop } from "../rerun/fix-loops.ts";
import { getRemedyViews, needsKernelRestart, type RemedyViewModel } from "../rerun/remedy-views.ts";
import { isError, type TrackedIncident } from "../runs/model.ts";
import { renderExplanationPage } from "./explanation-page.ts";
import { getExplanation } from "./full-diagnosis.ts";
import type { Action } from "./html.ts";
import { LogViewer } from "./log-viewer.ts";
import { getStatusBanner } from "./status-banner.ts";
import { PageView } from "./webview.ts";

const COPIED_MESSAGE_MS = 3000;
const SAMPLE_NOTE = "This is a sample failure. For a run of your own, each fix has Apply and Apply and rerun.";

interface PanelState {
  tracked: TrackedIncident;
  isSample: boolean;
  since: number;
  remedyViews?: RemedyViewModel[];
  offersChat?: boolean;
}

/** The explanation of one incident, kept up to date while its tab is open. */
export class ExplanationPanel implements vscode.Disposable {
  private readonly attempts: AttemptTracker;
  private readonly log: vscode.LogOutputChannel;
  private state?: PanelState;
  private refreshCount = 0;
  private readonly view: PageView;
  private readonly logViewer = new LogViewer();
  private readonly listeners: vscode.Disposable;

  constructor(extensionUri: vscode.Uri, attempts: AttemptTracker, log: vscode.LogOutputChannel) {
    this.attempts = attempts;
    this.log = log;
    const onAction = (action: Action): void =>
      void this.handleAction(action).catch((error) => reportFailure(error, log));
    this.view = new PageView("trainDoctor.explanation", "Train Doctor", extensionUri, onAction);
    this.listeners = vscode.Disposable.from(
      this.view,
      this.logViewer,
      attempts.runs.onDidChange(() => this.refresh()),
      attempts.onDidChange(() => this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.isDiffed(document.uri) && this.refresh()),
    );
  }

  /** It may be a preview, which is not in the store. */
  get tracked(): TrackedIncident | undefined {
    return this.view.isOpen ? this.state?.tracked : undefined;
  }

  get isActive(): boolean {
    return this.view.isActive;
  }

  get otherColumn(): vscode.ViewColumn | undefined {
    return this.view.otherColumn;
  }

  show(tracked: TrackedIncident, { isSample = false } = {}): void {
    if (tracked !== this.tracked) this.state = { tracked, isSample, since: Date.now() };
    this.view.reveal();
    this.refresh();
  }

  close(): void {
    this.view.dispose();
  }

  refresh(): void {
    if (!this.view.isOpen || !this.state) return;
    const state = (this.state = this.getNextState(this.state));
    const refreshId = ++this.refreshCount;
    this.render(state);
    const renderWithRemedies = async (): Promise<void> => {
      const remedyViews = await getRemedyViews(state.tracked, this.attempts);
      const offersChat = !state.isSample && (await shouldOfferChat(remedyViews.map(({ remedy }) => remedy)));
      if (refreshId === this.refreshCount) this.render(Object.assign(state, { remedyViews, offersChat }));
    };
    renderWithRemedies().catch((error: Error) => this.log.error(error));
  }

  dispose(): void {
    this.listeners.dispose();
  }

  /** Advances to the failure of a rerun, or to the root cause that a symptom was merged into. */
  private getNextState(state: PanelState): PanelState {
    const { tracked } = state;
    const rerun = this.attempts.findByIncident(tracked)[0]?.run;
    const isMerged = !tracked.run.incidents.some(({ id }) => id === tracked.id);
    // An old failure that the user opens after its rerun stays on the page.
    const run = rerun && rerun.startedAt >= state.since ? rerun : isMerged ? tracked.run : undefined;
    const next = run?.incidents.find(isError);
    return next ? { tracked: next, isSample: false, since: state.since } : state;
  }

  private render({ tracked, isSample, remedyViews, offersChat = false }: PanelState): void {
    const fixLoop = fixLoops.get(tracked.run);
    const isLooping = isInRunningLoop(tracked.run);
    const hasSafeFix = remedyViews?.some(
      ({ remedy, canRerun, isApplied }) => canApplyInLoop(remedy) && canRerun && !isApplied,
    );
    const remedies = remedyViews?.map(({ remedy }) => remedy);
    const parts = renderExplanationPage({
      explanation: getExplanation(tracked, remedies),
      // A fix that is applied by hand would conflict with the running loop.
      remedyViews: isLooping
        ? remedyViews?.map((view) => ({ ...view, canApply: false, canRerun: false }))
        : remedyViews,
      origin: isSample ? "a sample log" : tracked.run.label,
      logFiles: tracked.run.logFiles,
      banner: isSample ? { severity: "info", text: SAMPLE_NOTE } : getStatusBanner(tracked, this.attempts),
      fixLoop: fixLoop && { ...fixLoop, roots: getWorkspaceRoots() },
      canStartFixLoop: hasSafeFix === true && tracked.isActive && !isLooping,
      offersChat: offersChat && !isLooping,
      needsKernelRestart: needsKernelRestart(tracked),
      canDismiss: this.attempts.runs.findIncident(tracked.id) !== undefined,
      canCheckEnvironment: vscode.workspace.isTrusted && !isSample,
      limitWarnings: tracked.run.limitWarnings,
    });
    this.view.render({ id: tracked.id, parts });
  }

  private isDiffed(uri: vscode.Uri): boolean {
    const hunks = this.state?.remedyViews?.flatMap(({ remedy }) => remedy.diff) ?? [];
    return hunks.some(({ file }) => isSameUri(toUri(file), uri));
  }

  private async handleAction(action: Action): Promise<unknown> {
    const { tracked } = this;
    if (!tracked) return undefined;
    switch (action.type) {
      case "open":
        return this.open(action.file, new vscode.Position(action.line - 1, (action.column ?? 1) - 1));
      case "showLog":
        return this.logViewer.show(tracked, action, this.otherColumn);
      case "openLink":
        return /^https?:\/\//i.test(action.url) && vscode.env.openExternal(vscode.Uri.parse(action.url));
      case "copy":
        await vscode.env.clipboard.writeText(action.text);
        return vscode.window.setStatusBarMessage("Copied the command", COPIED_MESSAGE_MS);
      case "applyFix":
      case "applyAndRerun":
        return vscode.commands.executeCommand(`trainDoctor.${action.type}`, tracked.id, action.key);
      default:
        return vscode.commands.executeCommand(`trainDoctor.${action.type}`, tracked.id);
    }
  }

  private async open(file: string, position: vscode.Position): Promise<void> {
    const uri = toUri(file);
    if (!uri) throw new Error("that cell is no longer open.");
    await revealLocation(uri, position, this.otherColumn);
  }
}
