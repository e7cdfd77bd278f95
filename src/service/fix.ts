import type { Remedy } from "../core/remedies/model/remedy.ts";
import type { DiagnosedIncident } from "./diagnose.ts";
import { recordAppliedFix } from "./staleness/fix-history.ts";
import { writeChanges, type FileChange } from "../node/write-changes.ts";
import { describeError, UserError } from "./errors.ts";
import { planChanges } from "./plan-changes.ts";
import { findStaleReason, type FixTarget, type StaleReason } from "./staleness/find-stale-reason.ts";

/** The exit status when a request is valid, but no edit results. */
export const NO_EDIT_STATUS = 1;

export interface FixSelection extends Pick<FixTarget, "inputPaths" | "command"> {
  /** A remedy id. */
  remedy?: string;
  /** The number of the edit, from 1, among those that `remedy` selects. */
  offer?: number;
}

/** Apply it without the user's consent only if `needsChoice` is false and there is no `staleReason`. */
export interface FixPlan {
  diagnosed: DiagnosedIncident;
  remedy: Remedy;
  changes: FileChange[];
  /** The remedy is unsafe, and the user did not select it. */
  needsChoice: boolean;
  staleReason?: StaleReason;
}

/** Selects a remedy that edits files, by default the best safe one, and computes its changes. Nothing is written. */
export async function planFix(diagnosed: DiagnosedIncident, selection: FixSelection): Promise<FixPlan> {
  const remedy = selectRemedy(diagnosed.diagnosis.remedies ?? [], selection);
  const changes = await planChanges(remedy.edits, diagnosed.project).catch(throwUserError);
  const editedPaths = changes.map(({ path }) => path);
  const staleReason = await findStaleReason(diagnosed, { ...selection, remedyId: remedy.id, editedPaths });
  const needsChoice = remedy.applicability !== "safe" && (selection.remedy ?? selection.offer) === undefined;
  return { diagnosed, remedy, changes, needsChoice, staleReason };
}

/** Writes the plan's changes, and records them for `findStaleReason`. A failure to record goes to `onWarning`. */
export async function applyFix({ diagnosed, changes }: FixPlan, onWarning: (message: string) => void): Promise<void> {
  await Promise.resolve(changes).then(writeChanges).catch(throwUserError);
  await recordAppliedFix(diagnosed, changes).catch((error: unknown) =>
    onWarning(`cannot record that this log was used: ${describeError(error)}`),
  );
}

function selectRemedy(remedies: Remedy[], { remedy: id, offer }: FixSelection): Remedy {
  const matching = remedies.filter((remedy) => id === undefined || remedy.id === id);
  const withEdits = matching.filter((remedy) => remedy.edits.length > 0);
  const firstSafe = withEdits.find(({ applicability }) => applicability === "safe");
  const selected = offer === undefined ? (firstSafe ?? withEdits[0]) : withEdits[offer - 1];
  if (selected) return selected;
  const [advice] = matching;
  const offered = [...new Set(remedies.map((remedy) => remedy.id))].join(", ");
  let message = "this failure has no automatic fix";
  if (withEdits.length > 0) message = `the last offer is number ${withEdits.length}`;
  else if (advice) message = advice.rerun ? "no file to edit" : `no file to edit. ${advice.title}. ${advice.detail}`;
  else if (offered) message = `${id} is not offered for this failure. These are: ${offered}`;
  throw new UserError(message, NO_EDIT_STATUS);
}

/** Throws `error` as a `UserError`, with its cause in the message. */
export function throwUserError(error: Error): never {
  throw new UserError(error.cause === undefined ? error.message : `${error.message}: ${describeError(error.cause)}`);
}
