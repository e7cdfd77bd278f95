import type { EnvironmentInfo } from "../../core/environment/environment-info.ts";
import { addEnvironmentFindings } from "../../core/environment/problems.ts";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import { buildExplanation, type Explanation } from "../../core/report/explanation.ts";
import type { TrackedIncident } from "../runs/model.ts";

/** An environment check is a snapshot, so it applies only to the incidents that were known then. */
const environments = new WeakMap<TrackedIncident, EnvironmentInfo>();

export function getExplanation(tracked: TrackedIncident, remedies: Remedy[] | undefined): Explanation {
  return buildExplanation(getFullDiagnosis(tracked, remedies));
}

/** Returns the diagnosis of `tracked` with `remedies` and the findings of "Check GPU environment". */
export function getFullDiagnosis(tracked: TrackedIncident, remedies: Remedy[] | undefined): Diagnosis {
  const environment = environments.get(tracked);
  return { ...(environment ? addEnvironmentFindings(tracked.diagnosis, environment) : tracked.diagnosis), remedies };
}

export function attachEnvironment(environment: EnvironmentInfo, incidents: readonly TrackedIncident[]): void {
  for (const tracked of incidents) environments.set(tracked, environment);
}
