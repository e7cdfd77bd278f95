import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import { changesFailingLine, getFailingLine } from "../outcome.ts";

/**
 * `advanced`: the failure is gone, and another one follows it. `partial`: memory is still exhausted, and savings add
 * up. `repeated`: the remedy had no effect. `regressed`: the code that the remedy wrote fails.
 */
export type Progress = "advanced" | "partial" | "repeated" | "regressed";

/** The numbers in these titles are measurements, steps or ids, which differ between two runs of one program. */
const VARIABLE_TITLE_KINDS = /^(?:memory|numerics|distributed|system|dataloader)\./;

/** Compares the failure `after` a repair with the one `before` it. */
export function evaluateProgress(before: Diagnosis, remedy: Remedy, after: Diagnosis): Progress {
  const wasLineEdited = changesFailingLine(remedy, "-", before);
  const isLineNew = changesFailingLine(remedy, "+", after);
  const { kind } = after.incident;
  const isSameLine =
    before.placement.location?.file === after.placement.location?.file &&
    (getFailingLine(before) === getFailingLine(after) || (wasLineEdited && isLineNew));
  if (isLineNew && !isSameLine && !wasLineEdited && kind.startsWith("python.")) return "regressed";
  if (kind !== before.incident.kind) return "advanced";
  // An asynchronous error surfaces on any later line.
  const isLineReliable = !after.incident.reading.asynchronous || after.placement.synchronous;
  if (!isSameLine && isLineReliable) return "advanced";
  if (kind.startsWith("memory.") || remedy.id === "lower-size") return "partial";
  return normalizeTitle(before) === normalizeTitle(after) ? "repeated" : "advanced";
}

function normalizeTitle({ incident: { kind, reading } }: Diagnosis): string {
  return reading.title.replace(VARIABLE_TITLE_KINDS.test(kind) ? /\d+/g : /0x[\da-f]+/gi, "");
}
