import type { Incident, Snapshot } from "./incident.ts";
import { OBSERVATION_LIMIT_WARNING, type ObservationCollector } from "../log/observations/collector.ts";

/** Returns `snapshot` with each incident's observations, and with the echoed command of each run that has no prompt. */
export function attachObservations(snapshot: Snapshot, collector: ObservationCollector): Snapshot {
  const dropped = new Set(snapshot.dropped);
  const incidents = snapshot.incidents.map((incident) => {
    const { observations, isTruncated } = collector.select(findFirstLine(incident, snapshot), incident.error.logLine);
    // Only remedies read printed values, and an echoed command is exempt from the line limit.
    if (isTruncated && incident.reading.remedies?.length) dropped.add(OBSERVATION_LIMIT_WARNING);
    return observations.length > 0 ? { ...incident, observations } : incident;
  });
  const runs = snapshot.runs.map((run) => {
    const observations = incidents.find((incident) => incident.run === run.index)?.observations;
    const command = run.command ?? observations?.find(({ kind }) => kind === "command")?.value;
    return command === undefined ? run : { ...run, command };
  });
  return { ...snapshot, incidents, runs, dropped: [...dropped] };
}

/** A restart is detected only after the run has printed its configuration, so the previous failure is the bound. */
function findFirstLine(incident: Incident, { incidents, runs }: Snapshot): number {
  const prompts = runs.filter(({ index, command }) => index <= incident.run && command !== undefined);
  const earlierErrors = incidents.filter(({ run }) => run < incident.run).map(({ error }) => error);
  return Math.max(0, ...[...prompts, ...earlierErrors].map(({ logLine }) => logLine));
}
