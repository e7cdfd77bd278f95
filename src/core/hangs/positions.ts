import { COLLECTIVE_NAME } from "../frameworks/pytorch.ts";
import type { Frame } from "../log/traceback/exception.ts";
import type { ProcessStack } from "./stack-dumps.ts";

/** What a process's main thread is doing. */
export interface ProcessPosition extends ProcessStack {
  /** `synchronization` is a call that waits for other ranks only if it communicates, such as `backward`. */
  activity: "collective" | "synchronization" | "batch" | "worker" | "other";
  operation?: string;
  userFrame?: Frame;
}

/** py-spy shortens a path to the part after its entry of `sys.path`. */
const LIBRARY_PATH =
  /-packages\/|\/lib\/python3|\/Lib\/|train_doctor_probe\/|^<(?!ipython)|^(?:torch\w{0,10}|transformers|accelerate|datasets|deepspeed|(?:pytorch_)?lightning|numpy|pandas|PIL|tqdm|requests|urllib3?|filelock|multiprocessing|concurrent|asyncio|logging|http)\/|^(?:threading|queue|selectors|socket|ssl|subprocess|contextlib|runpy|shutil)\.py$/;
/** Launchers and helper processes, which wait by design. */
const HELPER_FRAME =
  /distributed\/(?:launcher\/api|run|launch)\.py|multiprocessing\/spawn\.py join|resource_tracker\.py main|forkserver\.py main$|compile_worker\/|accelerate\/commands\/|deepspeed\/launcher\/|\/wandb\/sdk\/service\//;
const SYNCHRONIZING_FRAME =
  /torch\/(?:autograd\/(?:graph|__init__)\.py \w{0,12}backward|cuda\/\w{1,12}\.py synchronize|nn\/parallel\/distributed\.py|distributed\/)/;

/** Returns the latest position of each process that trains or loads data, by rank. */
export function findPositions(stacks: readonly ProcessStack[]): ProcessPosition[] {
  const positions = stacks.filter(isMainThread).flatMap((stack) => toPosition(stack) ?? []);
  const latest = new Map(positions.map((position) => [`${position.key} ${position.activity === "worker"}`, position]));
  return [...latest.values()].sort((left, right) => (left.rank ?? 0) - (right.rank ?? 0));
}

function isMainThread({ frames: [outermost] }: ProcessStack): boolean {
  return outermost !== undefined && !/(?:^|\/)threading\.py |torch\/autograd\//.test(formatFrame(outermost));
}

function toPosition(stack: ProcessStack): ProcessPosition | undefined {
  // A forked process has its parent's frames at the time of the fork, outside its own.
  const forkIndex = stack.frames.findLastIndex((frame) =>
    /multiprocessing\/process\.py _bootstrap/.test(formatFrame(frame)),
  );
  const frames = stack.frames.slice(forkIndex + 1);
  const userIndex = frames.findLastIndex(({ path }) => !LIBRARY_PATH.test(path.replaceAll("\\", "/")));
  const position = { ...stack, frames, userFrame: frames[userIndex] };
  const labels = frames.map(formatFrame);
  if (labels.some((label) => label.endsWith("_utils/worker.py _worker_loop"))) {
    const isFetching = labels.some((label) => label.includes("_utils/fetch.py"));
    return isFetching || position.userFrame ? { ...position, activity: "worker" } : undefined;
  }
  if (labels.some((label) => HELPER_FRAME.test(label))) return undefined;
  const collective = frames.find(
    ({ path, name = "" }) =>
      path.endsWith("distributed_c10d.py") && (COLLECTIVE_NAME.test(name) || name === "init_process_group"),
  );
  if (collective) return { ...position, activity: "collective", operation: collective.name };
  if (labels.some((label) => label.endsWith("dataloader.py _get_data"))) return { ...position, activity: "batch" };
  const innermost = labels.at(-1) ?? "";
  if (SYNCHRONIZING_FRAME.test(innermost)) {
    const operation = innermost.endsWith("backward") ? "backward" : frames.at(-1)?.name;
    return { ...position, activity: "synchronization", operation };
  }
  // Any other child without a rank is a helper, such as a pool's worker or a manager.
  const isHelper = forkIndex !== -1 && !labels.some((label) => label.endsWith("multiprocessing/spawn.py _wrap"));
  return isHelper ? undefined : { ...position, activity: "other" };
}

function formatFrame({ path, name }: Frame): string {
  return `${path.replaceAll("\\", "/")} ${name}`;
}
