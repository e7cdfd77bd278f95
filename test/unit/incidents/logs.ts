import assert from "node:assert/strict";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { DEFAULT_CONFIG } from "../../../src/core/config/config.ts";

export const LIBRARY = "/opt/env/lib/python3.11/site-packages";
export const STDLIB = "/opt/env/lib/python3.11";
export const OOM = "CUDA out of memory. Tried to allocate 2.00 GiB";
export const MATMUL = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x32 and 128x32)";
export const ILLEGAL = "CUDA error: an illegal memory access was encountered";
export const LOST_PEER = "RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.5]:40713";
export const CAUSED = "\nThe above exception was the direct cause of the following exception:\n\n";
export const HANDLING = "\nDuring handling of the above exception, another exception occurred:\n\n";

/** Frames are written `path:line:name`, outermost first. */
export function createTraceback(error, ...frames) {
  const lines = (frames.length > 0 ? frames : ["train.py:40:<module>", "train.py:30:main"]).map((frame) => {
    const [path, line, name] = frame.split(":");
    return `  File "${path}", line ${line}, in ${name}\n    run()\n`;
  });
  return `Traceback (most recent call last):\n${lines.join("")}${error}\n`;
}

export const addRankPrefix = (rank, text) => text.replace(/^(?=.)/gm, `[rank${rank}]: `);

export const createSteps = (...losses) => losses.map((loss, index) => `step ${index + 1} loss ${loss}\n`).join("");
export const PROGRESS = createSteps(2.3, 2.1, 1.9, 1.8);

export const createWatchdogTimeout = (rank) =>
  `[rank${rank}]:[E314 09:40:51.204 ProcessGroupNCCL.cpp:616] [Rank ${rank}] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=912, OpType=ALLREDUCE, NumelIn=8, NumelOut=8, Timeout(ms)=600000) ran for 600028 milliseconds before timing out.\n`;

export const createSlurmCancellation = (reason = "") =>
  `slurmstepd: error: *** JOB 8841 ON gpu07 CANCELLED AT 2025-03-02T04:00:11 ${reason}***\n`;

export function createTorchrunSummary(code, rank = 0) {
  const rule = "=".repeat(60);
  return (
    `E0314 09:41:08.127000 67 torch/distributed/elastic/multiprocessing/api.py:869] failed (exitcode: ${code}) local_rank: ${rank} (pid: 133) of binary: /opt/env/bin/python\n` +
    createTraceback(
      `torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n${rule}\ntrain.py FAILED\nFailures:\n  <NO_OTHER_FAILURES>\nRoot Cause (first observed failure):\n[0]:\n  rank      : ${rank} (local_rank: ${rank})\n  exitcode  : ${code} (pid: 133)\n${rule}`,
      "/opt/env/bin/torchrun:8:<module>",
      `${LIBRARY}/torch/distributed/launcher/api.py:264:launch_agent`,
    )
  );
}

/** Reads a whole log, and checks that skipping healthy output makes no difference. */
export function classifyLog(log, { exitCode = undefined, config = {} } = {}) {
  const [gated, ungated] = [true, false].map((gate) => {
    const classifier = new Classifier({ gate, config: { ...DEFAULT_CONFIG, ...config } });
    classifier.push(log);
    return classifier.end(exitCode);
  });
  assert.deepEqual(gated, ungated);
  return gated;
}

/** Each incident as `kind`, with `?` for a warning and `@line` for the innermost frame of its first stack. */
export function summarizeIncidents({ incidents }) {
  return incidents.map(({ kind, severity, stacks }) => {
    const frame = stacks[0]?.frames.findLast(({ path }) => !path.startsWith("/opt/"));
    return `${kind}${severity === "warning" ? "?" : ""}${frame ? `@${frame.line}` : ""}`;
  });
}

/** Defines one test for each `name: [log, incidents, exitCode?]`. */
export function defineCases(cases) {
  for (const [name, [log, expected, exitCode]] of Object.entries<[string, string[], number?]>(cases)) {
    it(name, () => assert.deepEqual(summarizeIncidents(classifyLog(log, { exitCode })), expected));
  }
}
