import { stat } from "node:fs/promises";
import { Classifier } from "../../core/incidents/classifier.ts";
import type { Config } from "../../core/config/config.ts";
import { groupLogs, readLogGroup } from "../../core/incidents/log-groups.ts";
import { findProgressMarker } from "../../core/incidents/progress-markers.ts";
import { getBaseName, getDirectoryName } from "../../core/workspace/paths.ts";
import { isLearningKind } from "../../core/rules/learning/loss-trend.ts";
import type { DiagnosedIncident } from "../diagnose.ts";
import { isLogName } from "../../node/list-logs.ts";
import { readDirectory } from "../../node/read-directory.ts";
import { readLog } from "../../node/read-log.ts";

/** The logs of one run, and logs that were copied together, have modification times this close. */
const SAME_RUN_INTERVAL_MS = 5_000;
/** A log that the caller did not name may belong to another job of the same sweep, unless it is this much newer. */
const SAME_SWEEP_INTERVAL_MS = 24 * 3_600_000;
const MAX_LOG_COUNT = 4096;
const MAX_RUN_COUNT = 5;
const TAIL_LENGTH = 64 * 1024;

/** Returns whether the incident's own log continues with another run of the same program. */
export function hasLaterRun({ diagnosis: { incident }, runs }: DiagnosedIncident): boolean {
  const getScript = (command?: string): string | undefined =>
    command?.split(" ").find((argument) => /\.(?:py|sh)$/.test(argument)) ?? command;
  const script = getScript(runs.find(({ index }) => index === incident.run)?.command);
  const isSameScript = (other?: string): boolean =>
    other === undefined ||
    (script === undefined
      ? incident.stacks.some(({ frames }) => frames.some(({ path }) => getBaseName(path) === getBaseName(other)))
      : other === script);
  return runs.some(({ index, command }) => index > incident.run && isSameScript(getScript(command)));
}

/** Returns a newer log, from `inputPaths` or the directory of the incident's log, that shows progress and no error. */
export async function findLaterHealthyLog(
  { source, project }: DiagnosedIncident,
  inputPaths: readonly string[],
): Promise<string | undefined> {
  const [ownPath] = source?.paths ?? [];
  if (ownPath === undefined || source?.modifiedTime === undefined) return undefined;
  const directory = getDirectoryName(ownPath);
  const siblingPaths = (await readDirectory(directory))
    .filter((entry) => entry.isFile() && isLogName(entry.name))
    .slice(0, MAX_LOG_COUNT)
    .map(({ name }) => `${directory}/${name}`);
  const laterRuns: { paths: string[]; time: number }[] = [];
  for (const paths of groupLogs([...new Set([...inputPaths, ...siblingPaths])])) {
    const stats = await Promise.all(paths.map((file) => stat(file).catch(() => undefined)));
    const time = Math.max(...stats.map((entry) => (entry?.isFile() ? entry.mtimeMs : 0)));
    const interval = paths.some((file) => inputPaths.includes(file)) ? SAME_RUN_INTERVAL_MS : SAME_SWEEP_INTERVAL_MS;
    if (time > source.modifiedTime + interval && !paths.includes(ownPath)) laterRuns.push({ paths, time });
  }
  for (const { paths } of laterRuns.sort((a, b) => b.time - a.time).slice(0, MAX_RUN_COUNT)) {
    if (await isHealthyRun(paths, project.config).catch(() => false)) return paths[0];
  }
  return undefined;
}

async function isHealthyRun(paths: readonly string[], config: Config): Promise<boolean> {
  const classifier = new Classifier({ config });
  let tail = Buffer.alloc(0);
  for await (const chunk of readLogGroup(paths, readLog)) {
    classifier.push(chunk);
    tail = Buffer.concat([tail, Buffer.from(chunk)]).subarray(-TAIL_LENGTH);
  }
  const lines = tail.toString().split(/[\r\n]/);
  // pip's last line counts as progress, but is no training.
  const hasProgress = lines.some(
    (line) => findProgressMarker(line) === "progress" && !line.startsWith("Successfully installed"),
  );
  return (
    hasProgress &&
    classifier.end().incidents.every(({ severity, kind }) => severity !== "error" && !isLearningKind(kind))
  );
}
