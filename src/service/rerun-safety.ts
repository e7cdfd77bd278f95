import type { Checkpoint, RerunPlan } from "../core/checkpoints/checkpoint.ts";
import type { Remedy } from "../core/remedies/model/remedy.ts";

/** Remedies are cached, so `latest`, which was just read from the disk, can differ from the checkpoint in `plan`. */
export function findCheckpointRisk(plan: RerunPlan | undefined, latest: Checkpoint | undefined): RerunPlan | undefined {
  if (latest && latest.path !== plan?.checkpoint.path && plan?.status !== "no-risk") {
    const message =
      "The latest checkpoint has changed since this fix was computed, and the rerun may not resume from it.";
    return { status: "at-risk", checkpoint: latest, message };
  }
  // A checkpoint that has been moved away is no longer at risk.
  return plan?.status === "at-risk" && (latest !== undefined || !plan.checkpoint.verified) ? plan : undefined;
}

/** Returns whether `remedy` may be preselected. Removing a debugging flag is safe, but does not address the failure. */
export function canBePreferred({ applicability, id }: Remedy): boolean {
  return applicability === "safe" && id !== "remove-debug-switch";
}

/** Returns whether the fix loop may apply `remedy`. The probe is loaded only on request. */
export function canApplyInLoop(remedy: Remedy): boolean {
  return canBePreferred(remedy) && !remedy.rerun?.inspect;
}
