import { StallWatcher } from "../../service/stall/stall-watcher.ts";
import { canStall } from "./model.ts";
import type { RunRecord } from "./records.ts";

/** Returns a watcher that keeps `run.isStalled` current, or undefined if the run's silence is not meaningful. */
export function createStallWatcher(run: RunRecord, onChange: () => void): StallWatcher | undefined {
  if (!canStall(run)) return undefined;
  return new StallWatcher({
    onStallChange: (isStalled) => {
      run.isStalled = isStalled;
      onChange();
    },
    // Other output, such as the traceback of Ctrl+C, does not disprove a hang.
    onProgress: () => {
      if (withdrawCapturedIncidents(run)) onChange();
    },
  });
}

/** Returns whether there were any. */
export function withdrawCapturedIncidents(run: RunRecord): boolean {
  const incidents = run.capturedIncidents?.splice(0) ?? [];
  for (const tracked of incidents) Object.assign(tracked, { isDeactivated: true, isDismissed: true });
  return incidents.length > 0;
}
