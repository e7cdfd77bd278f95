import { execFile } from "node:child_process";
import { open, readdir, readlink } from "node:fs/promises";

import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const POLL_INTERVAL_MS = 50;
const PROBE_TIMEOUT_MS = 3000;
const PY_SPY_TIMEOUT_MS = 20_000;
const MAX_DUMP_BYTES = 256 * 1024;

/**
 * Returns the stack that the probe in `pid` writes, or undefined if it has no probe or does not respond. Only a process
 * that has the probe's file is signalled, and the default action of SIGURG is to ignore it.
 */
export async function readProbeStack(pid: number): Promise<string | undefined> {
  const stackPath = await findStackFile(pid);
  if (stackPath === undefined) return undefined;
  const file = await open(stackPath);
  try {
    const { size: offset } = await file.stat();
    process.kill(pid, "SIGURG");
    const buffer = Buffer.alloc(MAX_DUMP_BYTES);
    // A dump has no terminator, so it is complete when it stops growing.
    for (let elapsedMs = 0, previousLength = 0; elapsedMs < PROBE_TIMEOUT_MS; elapsedMs += POLL_INTERVAL_MS) {
      await sleep(POLL_INTERVAL_MS);
      const { bytesRead } = await file.read(buffer, 0, buffer.length, offset);
      if (bytesRead > 0 && bytesRead === previousLength) return buffer.toString("utf8", 0, bytesRead);
      previousLength = bytesRead;
    }
    return undefined;
  } finally {
    await file.close();
  }
}

/** Runs py-spy, which is also searched in the absolute entries of `searchPath`. It does not pause the process. */
export async function readPySpyStack(pid: number, searchPath = ""): Promise<string> {
  const directories = [process.env.PATH ?? "", searchPath].flatMap((list) => list.split(path.delimiter));
  const env = { ...process.env, PATH: directories.filter((entry) => path.isAbsolute(entry)).join(path.delimiter) };
  const args = ["dump", "--nonblocking", "--full-filenames", "--pid", String(pid)];
  const options = {
    env,
    cwd: path.dirname(process.execPath),
    timeout: PY_SPY_TIMEOUT_MS,
    maxBuffer: MAX_DUMP_BYTES,
    windowsHide: true,
  };
  const { stdout } = await promisify(execFile)("py-spy", args, options);
  // The lines before the first thread contain the command line, which may have secrets.
  return stdout.slice(stdout.indexOf("\nThread ") + 1);
}

async function findStackFile(pid: number): Promise<string | undefined> {
  for (const descriptor of await readdir(`/proc/${pid}/fd`).catch(() => [])) {
    const link = `/proc/${pid}/fd/${descriptor}`;
    if ((await readlink(link).catch(() => "")).includes(`/train-doctor-stack-${pid}-`)) return link;
  }
  return undefined;
}
