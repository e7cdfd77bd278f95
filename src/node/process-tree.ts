import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { promisify } from "node:util";

export interface ProcessEntry {
  pid: number;
  parentPid: number;
  /** It is in its terminal's foreground process group. Always true on Windows. */
  isForeground: boolean;
}

const LIST_TIMEOUT_MS = 20_000;
const WINDOWS_QUERY = `Get-CimInstance Win32_Process | % { '{0} {1} 0 0' -f $_.ProcessId, $_.ParentProcessId }`;

/** Returns the descendants of `pid`, parents first. */
export async function listDescendants(pid: number): Promise<ProcessEntry[]> {
  const processes = await listProcesses();
  return addDescendants(
    processes.filter(({ parentPid }) => parentPid === pid),
    processes,
  );
}

/** Returns the foreground job of the terminal whose shell is `shellPid`, with its descendants. */
export async function listForegroundJob(shellPid: number): Promise<ProcessEntry[]> {
  const processes = await listProcesses();
  const terminalProcesses = addDescendants(
    processes.filter(({ pid }) => pid === shellPid),
    processes,
  );
  return addDescendants(
    terminalProcesses.filter(({ isForeground }) => isForeground),
    processes,
  );
}

/** Returns the variables with which `pid` started. Empty outside Linux. */
export async function readProcessEnvironment(pid: number): Promise<Record<string, string | undefined>> {
  const entries = (await readFile(`/proc/${pid}/environ`, "utf8").catch(() => "")).split("\0");
  return Object.fromEntries(
    entries.map((entry) => [entry.split("=", 1)[0] ?? "", entry.slice(entry.indexOf("=") + 1)]),
  );
}

function addDescendants(roots: readonly ProcessEntry[], processes: readonly ProcessEntry[]): ProcessEntry[] {
  const found = new Set(roots);
  for (const { pid } of found) for (const entry of processes) if (entry.parentPid === pid) found.add(entry);
  return [...found];
}

async function listProcesses(): Promise<ProcessEntry[]> {
  return (await listProcessRows()).flatMap((row) => {
    const [pid, parentPid, group, foregroundGroup] = row.trim().split(/\s+/);
    const isForeground = group === foregroundGroup;
    return foregroundGroup ? [{ pid: Number(pid), parentPid: Number(parentPid), isForeground }] : [];
  });
}

/** Each row has the pid, the parent's pid, the process group and the terminal's foreground group. */
async function listProcessRows(): Promise<string[]> {
  if (process.platform !== "linux") {
    const [program, args] =
      process.platform === "win32"
        ? ["powershell.exe", ["-NoProfile", "-Command", WINDOWS_QUERY]]
        : ["ps", ["-A", "-o", "pid=,ppid=,pgid=,tpgid="]];
    return (await promisify(execFile)(program, args, { timeout: LIST_TIMEOUT_MS, windowsHide: true })).stdout.split(
      "\n",
    );
  }
  // Containers often have no `ps`.
  const rows: string[] = [];
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const status = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => "");
    const [, parentPid, group, , , foregroundGroup] = status.slice(status.lastIndexOf(")") + 2).split(" ");
    if (status) rows.push([pid, parentPid, group, foregroundGroup].join(" "));
  }
  return rows;
}
