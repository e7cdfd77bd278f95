import type { FixLoopResult } from "../../service/fix-loop/model.ts";
import type { Run } from "../runs/model.ts";

export interface FixLoopStatus {
  readonly controller: AbortController;
  /** The title of each fix that has been rerun so far. */
  readonly titles: string[];
  /** Absent while the loop is running. */
  result?: FixLoopResult;
}

/** The latest fix loop that each run belongs to, as its first run or as a rerun. */
export const fixLoops = new WeakMap<Run, FixLoopStatus>();

export function isInRunningLoop(run: Run): boolean {
  const status = fixLoops.get(run);
  return status !== undefined && status.result === undefined;
}
