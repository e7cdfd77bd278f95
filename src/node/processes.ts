import { execFile } from "node:child_process";
import { constants, readdir, readFile, readlink } from "node:fs/promises";
import { uptime } from "node:os";
import { promisify } from "node:util";

/** Linux reports start times in ticks of `USER_HZ`, which is 100. */
const MS_PER_TICK = 10;

export interface ProcessInfo {
  id: number;
  groupId: number;
  sessionId: number;
  /** The process group in the foreground of its terminal. */
  foregroundGroupId: number;
  startedAt: number;
}

/** Returns the ids of all processes, or undefined on a system without Linux's `/proc`. */
export async function listProcessIds(): Promise<number[] | undefined> {
  if (process.platform !== "linux") return undefined;
  return (await readdir("/proc")).map(Number).filter(Number.isInteger);
}

/** Returns undefined if process `id` has exited, or if there is no `/proc`. */
export async function readProcess(id: number): Promise<ProcessInfo | undefined> {
  const text = await readFile(`/proc/${id}/stat`, "latin1").catch(() => "");
  // The program name, in parentheses, may contain spaces.
  const fields = text.slice(text.lastIndexOf(")") + 2).split(" ");
  if (text === "" || fields[0] === "Z") return undefined;
  return {
    id,
    groupId: Number(fields[2]),
    sessionId: Number(fields[3]),
    foregroundGroupId: Number(fields[5]),
    startedAt: Date.now() - uptime() * 1000 + Number(fields[19]) * MS_PER_TICK,
  };
}

/** Returns the paths to which standard output and standard error of process `id` are redirected. */
export async function readRedirects(id: number): Promise<{ path: string; appends: boolean }[]> {
  const redirects = [];
  for (const descriptor of [1, 2]) {
    const path = await readlink(`/proc/${id}/fd/${descriptor}`).catch(() => "");
    if (!path.startsWith("/") || path.startsWith("/dev/")) continue;
    const info = await readFile(`/proc/${id}/fdinfo/${descriptor}`, "latin1").catch(() => "");
    const flags = Number.parseInt(/^flags:\s(\d+)/m.exec(info)?.[1] ?? "0", 8);
    redirects.push({ path, appends: (flags & constants.O_APPEND) !== 0 });
  }
  return redirects;
}

/** Returns the device path of the terminal of the shell with process `id`. */
export async function readTerminalDevice(id: number): Promise<string> {
  if (process.platform === "linux") return readlink(`/proc/${id}/fd/0`);
  const { stdout } = await promisify(execFile)("ps", ["-o", "tty=", "-p", String(id)]);
  return `/dev/${stdout.trim()}`;
}
