import type { Snapshot } from "../core/incidents/incident.ts";
import { locateIncident } from "../core/locate/locate.ts";
import { lacksRequiredCause, reviseIncident, type Diagnosis } from "../core/report/diagnosis.ts";
import { isLearningKind } from "../core/rules/learning/loss-trend.ts";
import type { DiagnosisContext } from "./context.ts";

const POLL_INTERVAL_MS = 2000;

/** Polls `getSnapshot` and calls `onWarning` once for each `learning` kind. Returns the function that stops it. */
export function watchLearning(
  getSnapshot: () => Snapshot,
  { run, project }: DiagnosisContext,
  onWarning: (diagnosis: Diagnosis) => void,
): () => void {
  const checkedKinds = new Set<string>();
  let isStopped = false;
  const checkSnapshot = async (): Promise<void> => {
    const { incidents, suspectedIncidents = [] } = getSnapshot();
    for (const incident of [...incidents, ...suspectedIncidents]) {
      if (!isLearningKind(incident.kind) || checkedKinds.has(incident.kind)) continue;
      checkedKinds.add(incident.kind);
      const placement = await locateIncident(incident, run, project);
      if (!isStopped && !lacksRequiredCause(incident, placement))
        onWarning({ incident: reviseIncident(incident, placement), placement });
    }
  };
  // An error must not interrupt the command. The final diagnosis repeats this work and reports it.
  const timer = setInterval(() => void checkSnapshot().catch(() => clearInterval(timer)), POLL_INTERVAL_MS);
  return () => {
    isStopped = true;
    clearInterval(timer);
  };
}
