import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { listDescendants } from "../../src/node/process-tree.ts";
import { createProject, findFreePort } from "./loop.ts";

const CLI = path.resolve(import.meta.dirname, "../../dist/cli.js");
const DIAGNOSIS_TIMEOUT_MS = 200_000;

/** Resolves with the output once it contains `expected`. Earlier captures may show the ranks still importing. */
function waitForOutput(child, expected) {
  return new Promise((resolve, reject) => {
    let output = "";
    const fail = () => reject(new Error(`Expected ${expected} in:\n${output}`));
    setTimeout(fail, DIAGNOSIS_TIMEOUT_MS).unref();
    child.once("exit", fail);
    child.stderr.setEncoding("utf8").on("data", (text) => {
      if (expected.test((output += text))) resolve(output);
    });
  });
}

async function listTrainingPids(child) {
  const pids = (await listDescendants(child.pid)).map(({ pid }) => pid);
  const commands = await Promise.all(pids.map((pid) => readFile(`/proc/${pid}/cmdline`, "utf8").catch(() => "")));
  return pids.filter((_, index) => commands[index].startsWith(process.env.TRAIN_DOCTOR_PYTHON));
}

// The probe's stacks are read through /proc.
(process.platform === "linux" ? describe : describe.skip)("run --stall-timeout on two gloo ranks", () => {
  for (const [fixture, processCount, expected] of [
    [
      "hang-mismatch",
      3,
      /collective-mismatch\]: Rank 0 waits in barrier .* rank 1 waits in all_reduce\n {2}at train\.py:13:/,
    ],
    ["hang-stuck-rank", 3, /stuck-rank\]: Rank 1 is in __getitem__ .* rank 0 waits in backward\n {2}at train\.py:15:/],
    ["hang-loader", 5, /dataloader\.deadlock\]: A DataLoader worker .* rank 1 waits for a batch\n {2}at train\.py:15:/],
  ]) {
    it(`diagnoses ${fixture}, and leaves the run alive`, async () => {
      const launcher = ["-m", "torch.distributed.run", "--nproc_per_node=2", "--master_addr=127.0.0.1"];
      const command = [
        process.env.TRAIN_DOCTOR_PYTHON,
        ...launcher,
        `--master_port=${await findFreePort()}`,
        "train.py",
      ];
      const cwd = createProject(fixture);
      const env = { ...process.env, GLOO_SOCKET_IFNAME: "lo", OMP_NUM_THREADS: "1", XDG_CACHE_HOME: cwd };
      const child = spawn(process.execPath, [CLI, "run", "--stall-timeout", "1", "--", ...command], {
        cwd,
        env,
        stdio: ["ignore", "ignore", "pipe"],
      });
      const exited = once(child, "exit");
      try {
        await waitForOutput(child, expected);
        assert.equal((await listTrainingPids(child)).length, processCount);
      } finally {
        const pids = await listTrainingPids(child);
        // Stopped first, so that no process exits by itself when its peer does.
        for (const signal of ["SIGSTOP", "SIGKILL"]) for (const pid of pids) process.kill(pid, signal);
        await exited;
      }
    });
  }
});
