import { stat } from "node:fs/promises";
import type { AnalysisContext } from "../../core/workspace/analysis-context.ts";

/** Files that one program writes in succession are at most this far apart. */
const WRITE_INTERVAL_MS = 100;
const CHECKOUT_DURATION_MS = 10_000;
const MAX_SAMPLE_COUNT = 200;

/**
 * Returns whether `file` was edited after `time`. A clone or a copy also has a later modification time, but shares it
 * with the workspace's other source files, which an edited file does not.
 */
export async function wasEditedAfter(file: string, time: number, project: AnalysisContext): Promise<boolean> {
  const { mtimeMs, birthtimeMs } = await stat(file);
  if (mtimeMs <= time + WRITE_INTERVAL_MS) return false;
  const copyTime = (await getMedianModifiedTime(project, file)) ?? birthtimeMs;
  // A file system that does not record the creation time reports 0.
  const wasRewritten = birthtimeMs > 0 && mtimeMs - birthtimeMs > WRITE_INTERVAL_MS;
  const tolerance = wasRewritten ? WRITE_INTERVAL_MS : CHECKOUT_DURATION_MS;
  return copyTime <= time || Math.abs(mtimeMs - copyTime) > tolerance;
}

async function getMedianModifiedTime(project: AnalysisContext, excludedFile: string): Promise<number | undefined> {
  const files = (await project.listFiles()).filter((file) => file !== excludedFile).slice(0, MAX_SAMPLE_COUNT);
  const stats = await Promise.all(files.map((file) => stat(file).catch(() => undefined)));
  const times = stats.flatMap((entry) => entry?.mtimeMs ?? []).sort((a, b) => a - b);
  return times[Math.floor((times.length - 1) / 2)];
}
