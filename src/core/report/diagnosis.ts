import type { CheckpointSummary } from "../checkpoints/checkpoint.ts";
import type { Incident } from "../incidents/incident.ts";
import type { IncidentLocations } from "../locate/locations.ts";
import type { Remedy } from "../remedies/model/remedy.ts";
import { isLibraryPath } from "../workspace/library-paths.ts";

/** Everything known about one incident. Serializable. */
export interface Diagnosis {
  incident: Incident;
  placement: IncidentLocations;
  /** Best first. Undefined until they have been computed, which the diagnostic does not wait for. */
  remedies?: Remedy[];
  /** Computed together with `remedies`. Absent if the run has no checkpoint. */
  checkpoints?: CheckpointSummary;
}

/** Returns `classified` with what its locations show: whether it is a quotation, and the cause in the source. */
export function reviseIncident(classified: Incident, placement: IncidentLocations): Incident {
  const incident = verifyQuotation(classified, placement);
  const { reading, error } = incident;
  if (!placement.cause) return incident;
  const title = `${reading.title}: ${placement.cause.summary}`;
  const causes = [{ text: placement.cause.explanation, evidence: [error] }];
  return { ...incident, reading: { ...reading, title, causes, confidence: "likely" } };
}

/** Returns whether `incident` must be discarded, because the source does not confirm it. */
export function lacksRequiredCause({ causeSearch }: Incident, { cause }: IncidentLocations): boolean {
  return causeSearch?.isRequired === true && !cause;
}

/**
 * Returns `incident`, as a warning without fixes if it may be a quotation and its frames name no file of the run. That
 * requires the run's script in the workspace: otherwise no frame could have been resolved.
 */
export function verifyQuotation(incident: Incident, { script, stacks }: IncidentLocations): Incident {
  if (!incident.mayBeQuotation || script === undefined) return incident;
  const frames = stacks.flatMap((stack) => stack.frames);
  const isForeign = frames.every(({ local }) => !local) && frames.some(({ path }) => !isLibraryPath(path));
  return isForeign ? { ...incident, severity: "warning", reading: { ...incident.reading, remedies: [] } } : incident;
}
