import { CAPTURE_HEADER } from "../../core/hangs/stack-dumps.ts";
import { readProcessEnvironment, type ProcessEntry } from "../../node/process-tree.ts";
import { readProbeStack, readPySpyStack } from "../../node/read-stack.ts";
import { UserError } from "../errors.ts";

const RANK_VARIABLES = ["RANK", "LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK"];
const MAX_PROCESS_COUNT = 256;
const CONCURRENCY = 16;

interface ProcessCapture {
  text?: string;
  /** Why py-spy gave no stack. */
  problem?: "missing" | "denied";
}

/**
 * Returns the Python stacks of `processes` as text for a `Classifier`, from the probe or else from py-spy. Rejects with
 * a `UserError` if there are none.
 */
export async function captureStacks(processes: readonly ProcessEntry[]): Promise<string> {
  const captures: ProcessCapture[] = [];
  for (let index = 0; index < Math.min(processes.length, MAX_PROCESS_COUNT); index += CONCURRENCY)
    captures.push(...(await Promise.all(processes.slice(index, index + CONCURRENCY).map(captureProcess))));
  const text = captures.map((capture) => capture.text ?? "").join("");
  if (text !== "") return text;
  const problems = captures.map(({ problem }) => problem);
  const alternative = process.platform === "linux" ? ", or rerun with inspection" : "";
  if (problems.includes("denied"))
    throw new UserError(`py-spy is not permitted to read the run's processes. Allow it to trace them${alternative}`);
  if (problems.includes("missing")) throw new UserError(`py-spy was not found. Install it${alternative}`);
  throw new UserError("the run has no Python process on this machine");
}

async function captureProcess({ pid }: ProcessEntry): Promise<ProcessCapture> {
  const environment = await readProcessEnvironment(pid);
  const rank = RANK_VARIABLES.map((name) => environment[name]).find((value) => /^\d{1,6}$/.test(value ?? ""));
  try {
    // The process may exit at any time.
    const stack = (await readProbeStack(pid).catch(() => undefined)) ?? (await readPySpyStack(pid, environment.PATH));
    return { text: `${CAPTURE_HEADER} pid ${pid}${rank === undefined ? "" : ` rank ${rank}`}\n${stack}\n` };
  } catch (error) {
    const { code, stderr = "" } = error as { code?: unknown; stderr?: string };
    if (code === "ENOENT") return { problem: "missing" };
    return /permission denied|not permitted|requires root|access is denied/i.test(stderr) ? { problem: "denied" } : {};
  }
}
