import * as vscode from "vscode";
import { sharesLine, toRange } from "../common/locations.ts";
import type { RunStore } from "../runs/store.ts";

/** A prefilter, so that other cursor moves do not invoke the parser. */
const DEBUG_FLAG_PATTERN =
  /CUDA_LAUNCH_BLOCKING|NCCL_DEBUG|AMD_SERIALIZE_KERNEL|detect_anomaly|resume_from_checkpoint=|ckpt_path=/;

/** A debugging flag slows every later run, so its removal is offered even if nothing has failed. */
export async function provideRemovalActions(
  document: vscode.TextDocument,
  selection: vscode.Range,
  runs: RunStore,
): Promise<vscode.CodeAction[]> {
  if (!DEBUG_FLAG_PATTERN.test(document.lineAt(selection.start).text)) return [];
  const { version, uri } = document;
  const removals = await runs.findDebugFlagRemovals(uri);
  if (document.version !== version) return [];
  return removals
    .filter(({ setting }) => setting && sharesLine(toRange(setting), selection))
    .map(({ title, edits }) => {
      const edit = new vscode.WorkspaceEdit();
      for (const change of edits) edit.replace(uri, toRange(change), change.text);
      return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), { edit });
    });
}
