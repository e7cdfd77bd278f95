import { randomUUID } from "node:crypto";
import type { Incident } from "../../core/incidents/incident.ts";
import { lacksRequiredCause, reviseIncident } from "../../core/report/diagnosis.ts";
import type { ClassifierUpdate, LocatedIncident, LocationQuery } from "../worker/protocol.ts";
import { isError } from "./model.ts";
import { createIncidentRecord, getRunContext, type IncidentRecord, type Locate, type RunRecord } from "./records.ts";
import { computeFingerprint } from "./supersession.ts";

/** In a stream with no run boundaries, a repeat of a failure after this pause counts as a new run. */
const NEW_RUN_PAUSE_MS = 3000;

/** Adds, updates and withdraws the incidents of `stream`. Returns those that now represent a new failure. */
export async function updateIncidents(
  run: RunRecord,
  stream: string,
  { incidents, restartedIds, commands }: ClassifierUpdate,
  findLocations: (queries: LocationQuery[]) => Promise<LocatedIncident[]>,
  locate: Locate,
): Promise<IncidentRecord[]> {
  const findRecord = (incident: Incident): IncidentRecord | undefined =>
    run.allIncidents.find((tracked) => tracked.stream === stream && tracked.diagnosis.incident.id === incident.id);
  const unlocated = incidents.filter((incident) => {
    const tracked = findRecord(incident);
    if (!tracked || hasRecurred(tracked, incident)) return true;
    return getLocationKey(tracked.diagnosis.incident) !== getLocationKey(incident);
  });
  const queries = unlocated.map((incident) => ({ incident, run: getRunContext(run, commands[incident.id]) }));
  const results = queries.length > 0 ? await findLocations(queries) : [];
  const createRecord = (incident: Incident, { placement, ...facts }: LocatedIncident): IncidentRecord => {
    const fields = { id: randomUUID(), run, stream, isActive: true, foundAt: Date.now(), repeatedAt: Date.now() };
    const diagnosis = { incident: reviseIncident(incident, placement), placement };
    return createIncidentRecord({ ...fields, ...facts, diagnosis }, locate);
  };
  const added: IncidentRecord[] = [];
  const records = incidents.flatMap((incident) => {
    const located = results[unlocated.indexOf(incident)];
    if (located && lacksRequiredCause(incident, located.placement)) return [];
    const existing = findRecord(incident);
    const tracked = existing ?? (located && createRecord(incident, located));
    if (!tracked) return [];
    if (!existing || updateRecord(tracked, incident, located)) added.push(tracked);
    tracked.loggedCommand = commands[incident.id];
    if (restartedIds.includes(incident.id)) tracked.isDeactivated = true;
    return [tracked];
  });
  const others = run.allIncidents.filter((tracked) => tracked.stream !== stream);
  for (const old of run.allIncidents) if (old.stream === stream && !records.includes(old)) old.isDeactivated = true;
  run.allIncidents = [...others, ...records].sort((a, b) => Number(isError(b)) - Number(isError(a)));
  return added;
}

export function createEmptyLocations({ incident: { stacks } }: LocationQuery): LocatedIncident {
  return { placement: { related: [], stacks, elsewhere: false }, sourceLines: [], importsFramework: false };
}

/** Returns whether `tracked` now represents a failure that the user has not seen. */
function updateRecord(tracked: IncidentRecord, classified: Incident, located: LocatedIncident | undefined): boolean {
  const { placement = tracked.diagnosis.placement, ...facts } = located ?? {};
  const incident = reviseIncident(classified, placement);
  const before = tracked.diagnosis.incident;
  const recurred = hasRecurred(tracked, incident);
  const isNew = recurred || computeFingerprint(before) !== computeFingerprint(incident);
  if (incident.count > before.count) tracked.repeatedAt = Date.now();
  if (isNew) Object.assign(tracked, { isDeactivated: false, suspensions: {}, foundAt: Date.now() });
  if (recurred) tracked.isDismissed = false;
  const sameFixes = !located && JSON.stringify(before.reading.remedies) === JSON.stringify(incident.reading.remedies);
  if (!sameFixes) tracked.remedies = undefined;
  Object.assign(tracked, facts);
  tracked.diagnosis = { incident, placement, remedies: sameFixes ? tracked.diagnosis.remedies : undefined };
  return isNew;
}

function hasRecurred(tracked: IncidentRecord, incident: Incident): boolean {
  const isHidden = !tracked.isActive || tracked.isDismissed === true;
  const repeated = incident.count > tracked.diagnosis.incident.count;
  const paused = Date.now() - tracked.repeatedAt > NEW_RUN_PAUSE_MS;
  return tracked.run.hasUnknownEnd === true && isHidden && repeated && paused && isError(tracked);
}

/** Returns the inputs of locating, so that a higher count does not cause another workspace search. */
function getLocationKey({ stacks, symptoms, reading }: Incident): string {
  return JSON.stringify([stacks, symptoms.map((symptom) => symptom.frames), reading.site]);
}
