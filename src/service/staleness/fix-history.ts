import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, realpath, rm, stat, writeFile } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import type { DiagnosedIncident } from "../diagnose.ts";
import type { FileChange } from "../../node/write-changes.ts";

/** Maps each file that a fix changed to the digest of its text before the fix. */
type FixRecord = Record<string, string>;

const MAX_RECORD_COUNT = 1000;

/** Records that `changes` were applied for the incident in `found`. A record contains only paths and digests. */
export async function recordAppliedFix(diagnosed: DiagnosedIncident, changes: readonly FileChange[]): Promise<void> {
  const recordPath = await getRecordPath(diagnosed);
  if (recordPath === undefined) return;
  const record = Object.fromEntries(changes.map((change) => [change.path, computeDigest(change.before)]));
  await mkdir(path.dirname(recordPath), { recursive: true, mode: 0o700 });
  await writeFile(recordPath, JSON.stringify({ ...record, ...(await readRecord(recordPath)) }));
  await pruneRecords(path.dirname(recordPath));
}

/** Returns the files that an earlier fix for the incident in `found` changed, and whether each was restored since. */
export async function findFixedFiles(diagnosed: DiagnosedIncident): Promise<{ path: string; isRestored: boolean }[]> {
  const recordPath = await getRecordPath(diagnosed);
  const record = recordPath === undefined ? {} : await readRecord(recordPath);
  return Promise.all(
    Object.entries(record).map(async ([file, digest]) => ({
      path: file,
      isRestored: (await readFile(file, "utf8").then(computeDigest, () => undefined)) === digest,
    })),
  );
}

async function getRecordPath({ source, diagnosis, project }: DiagnosedIncident): Promise<string | undefined> {
  if (!source) return undefined;
  const roots = await Promise.all(project.workspace.roots.map((root) => realpath(root)));
  const stateDirectory =
    process.env.XDG_STATE_HOME || process.env.LOCALAPPDATA || path.join(os.homedir(), ".local", "state");
  const key = computeDigest(JSON.stringify([roots.sort(), source.digest, diagnosis.incident.error.logLine]));
  return path.join(stateDirectory, "train-doctor", "applied-fixes", `${key}.json`);
}

/** A missing or corrupt record is empty. */
function readRecord(recordPath: string): Promise<FixRecord> {
  return readFile(recordPath, "utf8")
    .then((text) => ({ ...(JSON.parse(text) as FixRecord) }))
    .catch(() => ({}));
}

async function pruneRecords(directory: string): Promise<void> {
  const files = (await readdir(directory)).map((name) => path.join(directory, name));
  if (files.length <= MAX_RECORD_COUNT) return;
  const records = await Promise.all(files.map(async (file) => ({ file, time: (await stat(file)).mtimeMs })));
  const expired = records.sort((a, b) => b.time - a.time).slice(MAX_RECORD_COUNT / 2);
  await Promise.all(expired.map(({ file }) => rm(file, { force: true })));
}

function computeDigest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
