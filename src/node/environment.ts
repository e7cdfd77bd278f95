import { execFile } from "node:child_process";
import { statfs } from "node:fs/promises";
import os from "node:os";
import type { EnvironmentInfo, ProbeFailure } from "../core/environment/environment-info.ts";
import { QUERIES, parseGpuQueries } from "../core/environment/nvidia-smi.ts";
import { PROBE_SCRIPT, parseProbeOutput } from "../core/environment/python-probe.ts";
import { truncateText } from "../core/text/text.ts";

const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;
/** A first import of PyTorch from a network file system is slow. */
const TIMEOUTS = { gpuSeconds: 15, pythonSeconds: 60 };

export interface ProbeOptions {
  /** An absolute path, or a name on the PATH. */
  python?: string;
  signal?: AbortSignal;
}

/** Runs `nvidia-smi` and Python. Call it only on the user's request, and only in a trusted workspace. */
export async function probeEnvironment(options: ProbeOptions = {}): Promise<EnvironmentInfo> {
  const [gpus, python, sharedMemory] = await Promise.all([
    probeGpus(options),
    probePython(options),
    measureSharedMemory(),
  ]);
  return { gpus, python, sharedMemory, visibleDevices: process.env.CUDA_VISIBLE_DEVICES };
}

async function probeGpus({ signal }: ProbeOptions): Promise<EnvironmentInfo["gpus"]> {
  const runQuery = (args: string[]): Promise<string | ProbeFailure> =>
    runProbe("nvidia-smi", args, TIMEOUTS.gpuSeconds, signal);
  const runOptionalQuery = async (args: string[]): Promise<string> =>
    runQuery(args).then((text) => (typeof text === "string" ? text : ""));
  const [cards, capabilities, processes] = await Promise.all([
    runQuery(QUERIES.cards),
    runOptionalQuery(QUERIES.capabilities),
    runOptionalQuery(QUERIES.processes),
  ]);
  if (typeof cards !== "string") return cards;
  return parseGpuQueries({ cards, capabilities, processes }) ?? { missing: false, reason: "It lists no GPU." };
}

async function probePython({ python, signal }: ProbeOptions): Promise<EnvironmentInfo["python"]> {
  const probe = (program: string): Promise<string | ProbeFailure> =>
    runProbe(program, ["-c", PROBE_SCRIPT], TIMEOUTS.pythonSeconds, signal);
  let output = await probe(python || "python");
  if (!python && typeof output !== "string" && output.missing) output = await probe("python3");
  if (typeof output !== "string") return output;
  return parseProbeOutput(output) ?? { missing: false, reason: "Its output is not that of a Python interpreter." };
}

async function measureSharedMemory(): Promise<EnvironmentInfo["sharedMemory"]> {
  const stats = await statfs("/dev/shm").catch(() => undefined);
  return stats && { total: stats.blocks * stats.bsize, free: stats.bavail * stats.bsize };
}

/** Returns the standard output of `program`, or why it failed. */
export function runProbe(
  program: string,
  args: string[],
  timeoutSeconds: number,
  signal?: AbortSignal,
): Promise<string | ProbeFailure> {
  // Windows searches the working directory for a program first, so `cwd` must not be the project.
  const options = { cwd: os.homedir(), maxBuffer: MAX_OUTPUT_BYTES, windowsHide: true, signal };
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      clearTimeout(timer);
      if (!error) return resolve(stdout);
      if (error.code === "ENOENT") return resolve({ missing: true, reason: `\`${program}\` does not exist.` });
      const output = `${stdout}\n${stderr}`.trim().replaceAll(/\s+/g, " ");
      resolve({ missing: false, reason: truncateText(output || `It exited with ${error.signal ?? error.code}.`, 400) });
    });
    // A process that is blocked in the driver ignores every signal, so its exit is not awaited.
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      for (const stream of child.stdio) stream?.destroy();
      child.unref();
      resolve({ missing: false, reason: `It timed out after ${timeoutSeconds} s.` });
    }, timeoutSeconds * 1000);
  });
}
