import { createHook } from "node:async_hooks";
import { readdirSync, readFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import path from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

/** Loading the code, from the editor's own marks, and the call of `activate`, from the extension's log. */
export function measureActivation(logs: string) {
  const marks = globalThis.MonacoPerformanceMarks.getMarks();
  const at = (name) => marks.find((mark) => mark.name === `code/extHost/${name}/train-doctor.train-doctor`).startTime;
  const log = readdirSync(logs, { recursive: true }).find((file) => file.endsWith("Train Doctor.log"));
  const call = /Activated in ([\d.]+)/.exec(readFileSync(path.join(logs, log), "utf8"))[1];
  return [at("didLoadExtensionCode") - at("willLoadExtensionCode"), Number(call)];
}

/** The longest that the whole extension host stood still during `work`, in ms. */
export async function measureLongestBlock(work) {
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  await sleep(10);
  await work();
  await sleep(10);
  delays.disable();
  return delays.max / 1e6;
}

/** The most time that the extension's own code took between two idle moments of the host, by a CPU profile, in ms. */
export async function measureOwnBlock(work) {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.start");
  await work();
  const { nodes, samples, timeDeltas } = (await session.post("Profiler.stop")).profile;
  session.disconnect();
  const own = new Set();
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const visit = ({ id, callFrame, children = [] }, isUnder) => {
    if (isUnder || /[\\/]dist[\\/](?:editor-|extension\.js)/.test(callFrame.url)) own.add(id);
    for (const child of children) visit(byId.get(child), own.has(id));
  };
  visit(nodes[0], false);
  if (own.size === 0) throw new Error("the profile shows none of the extension's code");
  let [longest, current] = [0, 0];
  samples.forEach((id, at) => {
    if (byId.get(id).callFrame.functionName === "(idle)") current = 0;
    else if (own.has(id)) longest = Math.max(longest, (current += timeDeltas[at]));
  });
  return longest / 1000;
}

/** Follows the timers that the extension's own code sets from now on. `stop` gives how many are left. */
export function watchTimers() {
  const dist = path.join(process.env.TRAIN_DOCTOR_REPO, "dist");
  const timers = [];
  const hook = createHook({
    init(_id, kind, _trigger, timer) {
      if (kind !== "Timeout") return;
      const callers = new Error().stack.split("\n").slice(2);
      if (callers.find((line) => !line.includes("node:"))?.includes(dist)) timers.push(timer);
    },
  }).enable();
  const stop = () => {
    hook.disable();
    return timers.filter((timer) => !timer._destroyed).length;
  };
  return { made: () => timers.length, stop };
}

export function measureHeapMegabytes() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  return (process.memoryUsage().heapUsed / 2 ** 20).toFixed(1);
}
