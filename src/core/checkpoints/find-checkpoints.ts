import {
  getBaseName,
  getDirectoryName,
  isInside,
  normalize,
  getRelativePath,
  resolve,
  findRoot,
} from "../workspace/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Checkpoint, CheckpointSummary } from "./checkpoint.ts";
import type { CheckpointContext, Checkpointing, CheckpointLocation, ResumeTarget } from "./checkpointing.ts";
import { inspectDirectory } from "./inspect-directory.ts";
import { inspectFile, type Inspection } from "./inspect-file.ts";
import { CHECKPOINT_FILE, parsePosition, type LoggedSave } from "../log/observations/logged-progress.ts";

export interface CheckpointSearch extends CheckpointSummary {
  latest?: ResumeTarget;
  /** A rerun writes to another directory than that of `latest`. */
  isPerRun: boolean;
  /** An output directory that is outside the workspace, and therefore was not read. */
  unreadableDirectory?: Checkpoint;
}

interface Candidate extends Checkpoint, Inspection {
  save?: LoggedSave;
  location?: CheckpointLocation;
}

const MAX_LISTED_COUNT = 200;
const MAX_INSPECTED_COUNT = 12;
/** File systems round modification times, by up to two seconds. */
const CLOCK_TOLERANCE_MS = 2000;
/** Transformers logs the epoch with two decimals or four significant digits. */
const EPOCH_TOLERANCE = 0.01;
const PER_RUN_PATH = /20\d\d-?\d\d-?\d\d[_/T-]?\d\d|\/version_\d+\//;

/** Finds the checkpoints that the log names and those in `checkpointing.locations`, and selects the latest. */
export async function findCheckpoints(
  checkpointing: Checkpointing,
  context: CheckpointContext,
): Promise<CheckpointSearch> {
  const { workspace } = context.run.project;
  const { cwd } = context.run.invocation;
  const candidates = (await findCandidates(checkpointing, context)).sort(compareCandidates);
  const complete = candidates.filter(({ isComplete }) => isComplete);
  const own = complete.filter((candidate) => isFromFailedRun(candidate, context));
  const preferred = own.length > 0 ? own : complete;
  // A file named `best` or `final` usually contains only weights.
  const latest = preferred.find(({ path }) => !/best|final/i.test(getBaseName(path))) ?? preferred[0];
  const newer = latest ? candidates.slice(0, candidates.indexOf(latest)) : candidates;
  const incomplete = newer.filter(({ isComplete }) => !isComplete).map(({ label }) => label);
  const directories = checkpointing.locations.filter(({ isPerRun }) => !isPerRun).map(({ directory }) => directory);
  const isUnreadable = await Promise.all(directories.map((directory) => isOutsideWorkspace(directory, workspace)));
  const path = directories[isUnreadable.indexOf(true)];
  const isNewest = newer.every((other) => other.isComplete && own.includes(other) === own.length > 0);
  return {
    latest: latest && { ...toCheckpoint(latest), hasOptimizerState: latest.hasOptimizerState, isNewest },
    isFromFailedRun: own.length > 0,
    incomplete,
    isPerRun: latest?.location ? latest.location.isPerRun === true : PER_RUN_PATH.test(`/${latest?.label}`),
    unreadableDirectory: path === undefined ? undefined : { path, label: getLabel(path, cwd), verified: false },
  };
}

/** Returns only the public fields of a checkpoint. */
export function toCheckpoint({ path, label, step, epoch, verified }: Checkpoint): Checkpoint {
  return { path, label, step, epoch, verified };
}

async function findCandidates(
  { locations, lastFile }: Checkpointing,
  context: CheckpointContext,
): Promise<Candidate[]> {
  const { workspace } = context.run.project;
  const { cwd } = context.run.invocation;
  const saves = new Map<string, LoggedSave>();
  for (const save of context.incident.progress?.saves ?? []) saves.set(resolve(cwd, normalize(save.path)), save);
  const listed = await Promise.all(locations.map((location) => listNewest(location, workspace)));
  const paths = [...new Set([...listed.flat(), ...saves.keys()])];
  const candidates: Candidate[] = [];
  for (const path of paths) {
    // A file inside a checkpoint directory is not a checkpoint of its own.
    const containsPath = (other: string): boolean =>
      other !== path && isInside(path, other) && !CHECKPOINT_FILE.test(other);
    if (!CHECKPOINT_FILE.test(path) && paths.some(containsPath)) continue;
    if (candidates.some((other) => other.path === getDirectoryName(path))) continue;
    const save = saves.get(path);
    const location = locations.find(
      ({ directory, name }) => getDirectoryName(path) === directory && name.test(getBaseName(path)),
    );
    const inspection =
      (await inspectFile(path, workspace)) ?? (await inspectDirectory(path, workspace, location && lastFile));
    if (!inspection && !(save && (await isOnlyInLog(path, save, context)))) continue;
    const named = parsePosition(getBaseName(path));
    const number = /^checkpoint-(\d+)$/.exec(getBaseName(path))?.[1];
    candidates.push({
      ...(inspection ?? { isComplete: true, modifiedAt: 0 }),
      ...{ path, label: getLabel(path, cwd), verified: inspection !== undefined, save, location },
      step: inspection?.step ?? named.step ?? (number === undefined ? save?.step : Number(number)),
      epoch: inspection?.epoch ?? named.epoch ?? save?.epoch,
    });
  }
  return candidates;
}

/** Returns whether `path` is a checkpoint that exists where the workspace cannot read it, and was not deleted. */
async function isOnlyInLog(path: string, save: LoggedSave, { placement, run }: CheckpointContext): Promise<boolean> {
  if (!CHECKPOINT_FILE.test(path) && save.step === undefined && !/[_-]\d+$/.test(path)) return false;
  return placement.elsewhere === true || isOutsideWorkspace(getDirectoryName(path), run.project.workspace);
}

/** Returns whether `directory` is outside every root, directly or through a symbolic link. */
async function isOutsideWorkspace(directory: string, workspace: Workspace): Promise<boolean> {
  const root = findRoot(workspace.roots, directory);
  if (root === undefined) return true;
  if (directory === root || (await workspace.listDirectory(directory)).length > 0) return false;
  const parent = getDirectoryName(directory);
  const entry = (await workspace.listDirectory(parent)).find(({ name }) => name === getBaseName(directory));
  return entry ? !entry.isDirectory && !(await workspace.exists(directory)) : isOutsideWorkspace(parent, workspace);
}

async function listNewest({ directory, name }: CheckpointLocation, workspace: Workspace): Promise<string[]> {
  const paths = (await workspace.listDirectory(directory))
    .filter((entry) => name.test(entry.name))
    .map((entry) => resolve(directory, entry.name))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .slice(0, MAX_LISTED_COUNT);
  const files = await Promise.all(
    paths.map(async (path) => ({ path, modifiedAt: (await workspace.readRange(path, 0, 0))?.modifiedAt ?? 0 })),
  );
  return files
    .sort((a, b) => b.modifiedAt - a.modifiedAt)
    .slice(0, MAX_INSPECTED_COUNT)
    .map(({ path }) => path);
}

/** Sorts the latest first. */
function compareCandidates(a: Candidate, b: Candidate): number {
  const computeDifference = (key: "step" | "epoch"): number => (b[key] ?? NaN) - (a[key] ?? NaN) || 0;
  return (
    computeDifference("step") ||
    computeDifference("epoch") ||
    b.modifiedAt - a.modifiedAt ||
    b.path.localeCompare(a.path, "en", { numeric: true })
  );
}

/** Resuming from another run's checkpoint would give a wrong result, so this requires evidence from the failed run. */
function isFromFailedRun(candidate: Candidate, { incident, run }: CheckpointContext): boolean {
  const { startedAt } = run.query.run;
  const { step, epoch, verified, modifiedAt, save, location } = candidate;
  if (startedAt !== undefined && verified) return modifiedAt >= startedAt - CLOCK_TOLERANCE_MS;
  if (save) return true;
  const frames = incident.stacks.flatMap((stack) => stack.frames);
  if (location?.isPerRun && frames.some(({ name }) => name === "fit")) return true;
  const { progress } = incident;
  const comparisons = [
    step !== undefined && progress?.step !== undefined ? step <= progress.step + 1 : undefined,
    epoch !== undefined && progress?.epoch !== undefined ? epoch <= progress.epoch + EPOCH_TOLERANCE : undefined,
  ].filter((result) => result !== undefined);
  return comparisons.length > 0 ? comparisons.includes(true) : progress?.hasTrained === true;
}

function getLabel(path: string, cwd: string): string {
  return getRelativePath([cwd], path) || ".";
}
