import type { Outcome } from "../../service/outcome.ts";
import type { Attempt, AttemptTracker } from "../rerun/attempts.ts";
import { fixLoops, isInRunningLoop } from "../rerun/fix-loops.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { ExplanationPage } from "./explanation-page.ts";
import type { BannerSeverity } from "./icons.ts";

type Banner = ExplanationPage["banner"];

const SEVERITIES: Record<Outcome["type"], BannerSeverity> = {
  passed: "passed",
  located: "passed",
  submitted: "info",
  same: "warning",
  different: "warning",
  unknown: "info",
};

/** Returns the status of the latest fix for `tracked`, or of the fix that its run tested. */
export function getStatusBanner(tracked: TrackedIncident, attempts: AttemptTracker): Banner {
  const [attempt] = [...attempts.findByIncident(tracked), ...attempts.findByRerun(tracked.run)];
  // A fix loop has its own section, which covers its attempts.
  const isFromLoop = attempt?.run ? fixLoops.has(attempt.run) : isInRunningLoop(tracked.run);
  return attempt && !isFromLoop ? describeAttempt(attempt) : undefined;
}

function describeAttempt({ remedy, refusal, run, outcome }: Attempt): Banner {
  if (refusal) return { severity: "warning", ...refusal };
  if (run && remedy.rerun?.inspect)
    return { severity: outcome ? SEVERITIES[outcome.type] : "info", text: outcome?.text ?? "Running with inspection." };
  if (outcome) return { severity: SEVERITIES[outcome.type], text: `${outcome.text} It tested: ${remedy.title}.` };
  if (run) return { severity: "info", text: `Running again to test: ${remedy.title}.` };
  return remedy.edits.length > 0 ? { severity: "info", text: `Applied: ${remedy.title}.` } : undefined;
}
