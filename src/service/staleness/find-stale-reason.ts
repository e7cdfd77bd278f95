import type { RemedyId } from "../../core/rules/remedy-request.ts";
import { isLearningKind } from "../../core/rules/learning/loss-trend.ts";
import type { DiagnosedIncident } from "../diagnose.ts";
import { findFixedFiles } from "./fix-history.ts";
import { findLaterHealthyLog, hasLaterRun } from "./later-run.ts";
import { wasEditedAfter } from "./modified-file.ts";
import { findSourceMismatch } from "./source-mismatch.ts";

export interface StaleReason {
  id: "recovered" | "already-applied" | "source-mismatch" | "later-run" | "file-changed";
  message: string;
}

export interface FixTarget {
  remedyId: RemedyId;
  /** The files that the fix would change. */
  editedPaths: readonly string[];
  /** Every log that the caller named, including the incident's own. */
  inputPaths?: readonly string[];
  command?: string;
}

/** Returns why the incident in `found` is no evidence about the workspace as it is now, or undefined if it is. */
export async function findStaleReason(
  diagnosed: DiagnosedIncident,
  target: FixTarget,
): Promise<StaleReason | undefined> {
  const { diagnosis, project } = diagnosed;
  // This remedy follows from the source alone, and is used after the fix that made the log stale.
  if (target.remedyId === "remove-debug-switch") return undefined;
  if (diagnosis.incident.severity === "warning" && !isLearningKind(diagnosis.incident.kind)) {
    return { id: "recovered", message: "the incident is a warning: the run did not fail because of it" };
  }
  const fixedFiles = await findFixedFiles(diagnosed);
  const fixedFile = fixedFiles.find(({ isRestored }) => !isRestored);
  if (fixedFile) {
    const message = `a fix from this log was already applied to ${project.formatPath(fixedFile.path)}`;
    return { id: "already-applied", message };
  }
  const mismatch = findSourceMismatch(diagnosis.placement, target);
  if (mismatch) return { id: "source-mismatch", message: mismatch };
  if (hasLaterRun(diagnosed)) return { id: "later-run", message: "the log shows a later run of the same program" };
  const healthyLog = await findLaterHealthyLog(diagnosed, target.inputPaths ?? []);
  if (healthyLog) {
    return {
      id: "later-run",
      message: `${project.formatPath(healthyLog)} is newer, and shows training with no failure`,
    };
  }
  const logTime = diagnosed.source?.modifiedTime;
  for (const file of target.editedPaths) {
    const isRestored = fixedFiles.some(({ path }) => path === file);
    if (!isRestored && logTime !== undefined && (await wasEditedAfter(file, logTime, project))) {
      return { id: "file-changed", message: `${project.formatPath(file)} was modified after the log was written` };
    }
  }
  return undefined;
}
