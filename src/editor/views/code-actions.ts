import * as vscode from "vscode";
import type { SourceRange } from "../../core/text/text.ts";
import { shouldOfferChat } from "../common/chat.ts";
import { toUri } from "../common/documents.ts";
import { isSameUri, sharesLine, SOURCE_DOCUMENTS, toRange } from "../common/locations.ts";
import type { AttemptTracker } from "../rerun/attempts.ts";
import { getRemedyCommand, getRemedyViews, needsKernelRestart, type RemedyViewModel } from "../rerun/remedy-views.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import { provideRemovalActions } from "./debug-flag-removal.ts";
import { createDiagnostic } from "./diagnostics.ts";
import { createFixDiagnostic, MAX_DEFINITION_INCIDENTS } from "./fix-diagnostics.ts";
import { isOnLine } from "./incident-location.ts";

/** Actions carry a command and no edit, so that the edit is computed for the buffer as it is at the click. */
export function registerQuickFixes(runs: RunStore, attempts: AttemptTracker): vscode.Disposable {
  /** Avoids recomputing an incident's remedies at each keystroke in a file with none of its definitions. */
  const definitionRanges = new WeakMap<TrackedIncident, SourceRange[]>();

  async function provideActions(
    tracked: TrackedIncident,
    age: number,
    uri: vscode.Uri,
    selection: vscode.Range,
  ): Promise<vscode.CodeAction[]> {
    const isInDocument = (setting: SourceRange): boolean => isSameUri(toUri(setting.file), uri);
    const isOnDiagnostic = isOnLine(tracked, uri, selection);
    if (
      !isOnDiagnostic &&
      (age >= MAX_DEFINITION_INCIDENTS || definitionRanges.get(tracked)?.some(isInDocument) === false)
    )
      return [];
    const remedyViews = await getRemedyViews(tracked, attempts);
    definitionRanges.set(
      tracked,
      remedyViews.flatMap(({ remedy }) => remedy.setting ?? []),
    );
    if (isOnDiagnostic) {
      const offersChat = await shouldOfferChat(remedyViews.map(({ remedy }) => remedy));
      return [...createFixActions(tracked, remedyViews), ...createOtherActions(tracked, offersChat)].map((action) =>
        attachDiagnostic(action, tracked),
      );
    }
    const selected = remedyViews.filter(
      ({ remedy: { setting } }) => setting && isInDocument(setting) && sharesLine(toRange(setting), selection),
    );
    const actions = createFixActions(tracked, selected);
    const entry = createFixDiagnostic(tracked);
    if (!entry || !isSameUri(entry.uri, uri) || !sharesLine(entry.diagnostic.range, selection)) return actions;
    return actions.map((action) => Object.assign(action, { diagnostics: [entry.diagnostic] }));
  }

  const provider: vscode.CodeActionProvider = {
    async provideCodeActions(document, range) {
      const actions = await Promise.all([
        ...runs.listActiveIncidents().map((tracked, age) => provideActions(tracked, age, document.uri, range)),
        provideRemovalActions(document, range, runs),
      ]);
      return actions
        .flat()
        .filter(({ title }, index, all) => all.findIndex((other) => other.title === title) === index);
    },
  };
  const providedCodeActionKinds = [vscode.CodeActionKind.QuickFix];
  return vscode.languages.registerCodeActionsProvider(SOURCE_DOCUMENTS, provider, { providedCodeActionKinds });
}

function createFixActions(tracked: TrackedIncident, remedyViews: RemedyViewModel[]): vscode.CodeAction[] {
  const actions = remedyViews.flatMap((remedyView) => getRemedyCommand(remedyView, tracked) ?? []).map(createAction);
  const applicable = remedyViews.filter(({ canApply }) => canApply);
  const best = applicable.find(({ isPreferred }) => isPreferred) ?? applicable[0];
  // "Auto Fix" runs the preferred action without showing it, so that is never one that starts a command.
  for (const action of actions) action.isPreferred = action.title === best?.remedy.title && best.isPreferred;
  if (!best?.canRerun) return actions;
  const title = `Apply and rerun: ${best.remedy.title}`;
  return [
    ...actions,
    createAction({ command: "trainDoctor.applyAndRerun", title, arguments: [tracked.id, best.remedy.key] }),
  ];
}

function createOtherActions(tracked: TrackedIncident, offersChat: boolean): vscode.CodeAction[] {
  const commands = [
    ...(needsKernelRestart(tracked) ? [{ command: "trainDoctor.restartKernel", title: "Restart the kernel" }] : []),
    ...(offersChat ? [{ command: "trainDoctor.fixWithChat", title: "Fix with chat" }] : []),
    { command: "trainDoctor.explain", title: "Explain this failure" },
    { command: "trainDoctor.dismiss", title: "Dismiss this failure" },
  ];
  return commands.map((command) => createAction({ ...command, arguments: [tracked.id] }));
}

function createAction(command: vscode.Command): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(command.title, vscode.CodeActionKind.QuickFix), { command });
}

function attachDiagnostic(action: vscode.CodeAction, tracked: TrackedIncident): vscode.CodeAction {
  if (tracked.location) action.diagnostics = [createDiagnostic(tracked, tracked.location.range)];
  return action;
}
