import { fromStored, toStored, type KeyMap } from "../storage/keys.ts";
import { deserializeLocations, serializeLocations } from "../storage/locations.ts";
import type { StoredMark, StoredRun } from "../storage/schema.ts";
import { createIncidentRecord, createRunRecord, type IncidentRecord, type Locate, type RunRecord } from "./records.ts";

const MAX_CHARACTER_COUNT = 512 * 1024;

const RUN_KEYS = {
  id: "id",
  source: "source",
  label: "label",
  script: "script",
  outputTargets: "origins",
  isRequested: "requested",
  isReplay: "replay",
  hasUnknownEnd: "openEnded",
  isTraining: "training",
  startedAt: "startedAt",
  endedAt: "endedAt",
  limitWarnings: "dropped",
} as const satisfies KeyMap<RunRecord, StoredRun>;

/** Omits the environment variables of a task, which may contain secrets. */
const CONTEXT_KEYS = { command: "command", cwd: "cwd", exitCode: "exitCode" } as const;

const INCIDENT_KEYS = {
  id: "id",
  stream: "stream",
  loggedCommand: "loggedCommand",
  foundAt: "foundAt",
  repeatedAt: "repeatedAt",
  sourceLines: "markedLines",
  importsFramework: "importsFramework",
} as const satisfies KeyMap<IncidentRecord, StoredMark>;

/** Returns the active incidents of `runs`, oldest run first. If they exceed the size limit, the newest are kept. */
export function serializeRuns(runs: readonly RunRecord[]): StoredRun[] {
  let remainingCount = MAX_CHARACTER_COUNT;
  const reserveSpace = (value: unknown): boolean =>
    remainingCount > 0 && (remainingCount -= JSON.stringify(value).length) >= 0;
  const storedRuns = runs.toReversed().flatMap((run): StoredRun[] => {
    const activeIncidents = run.incidents.filter((tracked) => tracked.isActive) as IncidentRecord[];
    const stored: StoredRun = { ...toStored(run, RUN_KEYS), context: toStored(run.context, CONTEXT_KEYS), marks: [] };
    if (activeIncidents.length === 0 || !reserveSpace(stored)) return [];
    stored.marks = activeIncidents.map(serializeIncident).filter(reserveSpace);
    return stored.marks.length > 0 ? [stored] : [];
  });
  return storedRuns.reverse();
}

export function deserializeRuns(storedRuns: readonly StoredRun[], locate: Locate): RunRecord[] {
  return storedRuns.map((stored) => {
    const state = { endedAt: stored.endedAt ?? Date.now(), isLive: false, isRestored: true, allIncidents: [] };
    const context = fromStored(stored.context, CONTEXT_KEYS);
    const run = createRunRecord({ ...fromStored(stored, RUN_KEYS), context, ...state });
    run.allIncidents = stored.marks.map((mark) => {
      const { incident, placement } = mark.diagnosis;
      const diagnosis = { incident, placement: deserializeLocations(placement) };
      return createIncidentRecord({ ...fromStored(mark, INCIDENT_KEYS), diagnosis, run, isActive: true }, locate);
    });
    return run;
  });
}

/** Omits remedies, which would be stale after a reload. */
function serializeIncident(tracked: IncidentRecord): StoredMark {
  const { incident, placement } = tracked.diagnosis;
  const diagnosis = { incident, placement: serializeLocations(placement) };
  return { ...toStored(tracked, INCIDENT_KEYS), diagnosis };
}
