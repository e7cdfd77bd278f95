import type { Config } from "../../core/config/config.ts";
import { Classifier } from "../../core/incidents/classifier.ts";
import type { Incident, Snapshot } from "../../core/incidents/incident.ts";
import { describeCommand } from "../../core/invocation/command.ts";
import { getBaseName, normalize } from "../../core/workspace/paths.ts";
import { LogReader } from "./log-reader.ts";
import type { ClassifierUpdate, ReadProgress } from "./protocol.ts";

const MAX_INCIDENTS = 20;
const STEP_BYTES = 4 * 1024 * 1024;

interface Stream {
  classifier: Classifier;
  /** The last update that was sent, as JSON. */
  sent: string;
  logs?: LogReader;
}

const streams = new Map<string, Stream>();
const EMPTY_UPDATE: ClassifierUpdate = { incidents: [], dropped: [], restartedIds: [], commands: {} };

export function open(id: string, config: Config): void {
  streams.set(id, { classifier: new Classifier({ config }), sent: JSON.stringify(EMPTY_UPDATE) });
}

export function setConfig(id: string, config: Config): void {
  withStream(id, (stream) => stream.classifier.setConfig(config));
}

export function push(id: string, chunk: string | Uint8Array): void {
  withStream(id, (stream) => stream.classifier.push(chunk));
}

/** Reads the next part of `paths`. */
export async function readLogs(id: string, paths: string[]): Promise<ReadProgress> {
  const reader = withStream(id, (stream) => (stream.logs ??= new LogReader(paths)));
  const { files, unreadNotes } = reader;
  let bytes = 0;
  while (bytes < STEP_BYTES) {
    const chunk = await reader.readChunk();
    if (chunk === undefined) return { bytes, isDone: true, files, unreadNotes };
    push(id, chunk);
    bytes += chunk.length;
  }
  return { bytes, isDone: false, files, unreadNotes };
}

/** Returns undefined if nothing has changed, so that a healthy run sends no update. */
export function getUpdate(id: string): ClassifierUpdate | undefined {
  return withStream(id, (stream) => getChangedUpdate(stream, stream.classifier.snapshot()));
}

export function end(id: string, exitCode?: number): ClassifierUpdate | undefined {
  return withStream(id, (stream) => {
    streams.delete(id);
    void stream.logs?.close();
    return getChangedUpdate(stream, stream.classifier.end(exitCode));
  });
}

/** A stream that throws is discarded, and the client opens another. */
function withStream<T>(id: string, action: (stream: Stream) => T): T {
  const stream = streams.get(id);
  if (!stream) throw new Error("The stream was lost.");
  try {
    return action(stream);
  } catch (error) {
    streams.delete(id);
    throw error;
  }
}

function getChangedUpdate(stream: Stream, snapshot: Snapshot): ClassifierUpdate | undefined {
  const getCommand = (incident: Incident): string | undefined =>
    snapshot.runs.find((run) => run.index === incident.run)?.command;
  const incidents = [...snapshot.incidents, ...(snapshot.suspectedIncidents ?? [])].slice(0, MAX_INCIDENTS);
  const update: ClassifierUpdate = {
    incidents,
    dropped: [
      ...snapshot.dropped,
      ...(snapshot.incidents.length > MAX_INCIDENTS ? [`Only ${MAX_INCIDENTS} failures are shown.`] : []),
    ],
    restartedIds: incidents
      .filter((incident) => wasRestarted(incident, getCommand(incident), snapshot))
      .map(({ id }) => id),
    commands: Object.fromEntries(incidents.map((incident) => [incident.id, getCommand(incident)])),
    ...(snapshot.records && { hasProbeRecords: true }),
  };
  const json = JSON.stringify(update);
  if (json === stream.sent) return undefined;
  stream.sent = json;
  return update;
}

function wasRestarted(incident: Incident, ownCommand: string | undefined, { runs }: Snapshot): boolean {
  const ownScript = ownCommand === undefined ? undefined : describeCommand(ownCommand).script;
  const scripts = [ownScript, ...incident.stacks.flatMap(({ frames }) => frames.map(({ path }) => path))];
  const names = new Set(scripts.flatMap((path) => (path === undefined ? [] : getBaseName(normalize(path)))));
  return runs.some(({ index, command }) => {
    if (index <= incident.run || command === undefined) return false;
    const { kind, script } = describeCommand(command);
    return kind === "run" && (command === ownCommand || (script !== undefined && names.has(getBaseName(script))));
  });
}
