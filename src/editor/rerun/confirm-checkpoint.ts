import * as vscode from "vscode";
import { describeCheckpoint } from "../../core/checkpoints/checkpoint.ts";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { findCheckpointRisk } from "../../service/rerun-safety.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";

const CONFIRM_LABEL = "Rerun Anyway";

/** Asks the user if a rerun with `remedy` may overwrite or delete a checkpoint. Returns whether to proceed. */
export async function confirmCheckpointRisk(
  tracked: TrackedIncident,
  remedy: Remedy,
  runs: RunStore,
): Promise<boolean> {
  const risk = findCheckpointRisk(remedy.rerunPlan, (await runs.findCheckpoints(tracked))?.latest);
  if (!risk) return true;
  const message = `Rerun and risk losing ${describeCheckpoint(risk.checkpoint)}?`.replaceAll("`", "");
  const detail = `${risk.message} Copy it elsewhere first to keep it.`.replaceAll("`", "");
  return (await vscode.window.showWarningMessage(message, { modal: true, detail }, CONFIRM_LABEL)) === CONFIRM_LABEL;
}
