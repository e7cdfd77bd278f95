import { createHash, randomUUID } from "node:crypto";
import { mkdir, readFile, rename, stat, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import path from "node:path";
import { getProbeFiles } from "../node/probe-files.ts";
import { describeError, UserError } from "./errors.ts";

/** Returns the variables that load the probe into a command whose environment is otherwise `env`. */
export async function getProbeEnvironment(env: NodeJS.ProcessEnv = process.env): Promise<Record<string, string>> {
  return { PYTHONPATH: [await installProbe(env), env.PYTHONPATH].filter(Boolean).join(path.delimiter) };
}

/**
 * Writes the probe to the user's cache, which a cluster's nodes share, and returns the directory for `PYTHONPATH`. The
 * directory is named by its content, so an upgrade does not change the files of a queued job.
 */
export async function installProbe(env: NodeJS.ProcessEnv = process.env): Promise<string> {
  const files = getProbeFiles();
  const hash = createHash("sha256").update(JSON.stringify(files)).digest("hex").slice(0, 12);
  const cacheDirectory = [env.XDG_CACHE_HOME, env.LOCALAPPDATA].find((entry) => entry && path.isAbsolute(entry));
  const parent = path.join(cacheDirectory ?? path.join(homedir(), ".cache"), "train-doctor");
  const directory = path.join(parent, `train-doctor-probe-${hash}`);
  try {
    for (const privateDirectory of [parent, directory]) await createPrivateDirectory(privateDirectory);
    await Promise.all(Object.entries(files).map(([name, text]) => updateFile(path.join(directory, name), text)));
  } catch (error) {
    const reason = describeError(error);
    throw new UserError(`cannot write the probe to ${directory}: ${reason}. Set XDG_CACHE_HOME to another directory`);
  }
  return directory;
}

async function createPrivateDirectory(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const { uid, mode } = await stat(directory);
  if (process.getuid && (uid !== process.getuid() || mode & 0o022))
    throw new Error(`another user can write to ${directory}`);
}

/** The rename is atomic, so a concurrent run never imports a partial file. */
async function updateFile(file: string, text: string): Promise<void> {
  if ((await readFile(file, "utf8").catch(() => undefined)) === text) return;
  const temporaryPath = `${file}.${randomUUID()}`;
  await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(temporaryPath, text, { mode: 0o600 });
  await rename(temporaryPath, file);
}
