import type { Observation } from "../log/observations/observation.ts";
import { selectRecords, type ProbeRecord } from "../log/observations/probe-record.ts";
import { explainRecords } from "../rules/inspection/explain-records.ts";
import { buildExcerpt } from "./build-incident.ts";
import type { Incident, Snapshot } from "./incident.ts";

const MAX_WARNING_COUNT = 8;

/** Returns `snapshot` with the probe's `records`, and with those of its own run on each incident. */
export function attachRecords(snapshot: Snapshot, records: ProbeRecord[]): Snapshot {
  if (records.length === 0) return snapshot;
  const incidents = snapshot.incidents.map((incident) => {
    const runRecords = selectRunRecords(incident, snapshot, records);
    return runRecords.length > 0 ? applyRecords(incident, runRecords) : incident;
  });
  const warnings = selectRecords(records, "disabled").map(
    ({ part, reason }) => `The probe stopped its \`${part}\` part: ${reason}`,
  );
  const dropped = [...snapshot.dropped, ...[...new Set(warnings)].slice(0, MAX_WARNING_COUNT)];
  return { ...snapshot, incidents, records, dropped };
}

function applyRecords(incident: Incident, runRecords: ProbeRecord[]): Incident {
  const tracebackFrames = incident.stacks.flatMap((stack) => stack.frames);
  const { reading, records, frames, leakFrame } = explainRecords({
    ...incident,
    frames: tracebackFrames,
    records: runRecords,
  });
  const evidence = reading.causes.flatMap((cause) => cause.evidence);
  const observations = [...(incident.observations ?? []), ...listObservedParameters(records)];
  return {
    ...incident,
    reading,
    records,
    stacks: [
      ...(frames?.length ? [{ label: "Found by inspection", frames }] : []),
      ...incident.stacks,
      ...(leakFrame ? [{ label: "Allocates the leaked memory", frames: [leakFrame] }] : []),
    ],
    excerpt: buildExcerpt(incident.excerpt, evidence),
    ...(observations.length > 0 && { observations }),
  };
}

/** A loader that shuffles is a training loader. The run model matches its values by their usual names. */
function listObservedParameters(records: ProbeRecord[]): Observation[] {
  return selectRecords(records, "run").flatMap(({ loader, logLine }) => {
    if (!loader?.isShuffled || !loader.batchSize) return [];
    const values = { batch_size: loader.batchSize, bs: loader.batchSize, num_workers: loader.workerCount };
    return Object.entries(values).map(([name, value]): Observation => ({
      kind: "parameter",
      name,
      value: String(value),
      logLine,
    }));
  });
}

/** A run's records lie between the prompts and `start` records that surround its failure. */
function selectRunRecords({ error }: Incident, { runs }: Snapshot, records: ProbeRecord[]): ProbeRecord[] {
  const prompts = runs.filter(({ command }) => command !== undefined);
  const starts = records.filter(({ type, rank }) => type === "start" && !rank);
  const boundaries = [...prompts, ...starts].map(({ logLine }) => logLine);
  const firstLine = Math.max(0, ...boundaries.filter((logLine) => logLine <= error.logLine));
  const endLine = Math.min(...boundaries.filter((logLine) => logLine > error.logLine));
  return records.filter(({ logLine }) => firstLine <= logLine && logLine < endLine);
}
