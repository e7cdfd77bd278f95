import assert from "node:assert/strict";
import { DEFAULT_CONFIG } from "../../../src/core/config/config.ts";
import { ClassifierClient } from "../../../src/editor/runs/classifier-client.ts";
import { drainOutput, containsOutput } from "../../../src/editor/sources/output.ts";
import { service } from "../../../src/editor/worker/service.ts";

const FAILURE =
  'Traceback (most recent call last):\n  File "a.py", line 1, in f\nRuntimeError: CUDA error: unknown error\n';
const yieldToEventLoop = () => new Promise(setImmediate);

/** A reader on the thread's own code, run in this one. `before` can hold a call up or make it fail. */
function createClient(before = () => undefined) {
  const seen = { kinds: [], dropped: [], errors: [], onFound: () => undefined };
  const worker = { call: async (method, ...args) => (await before(method), service[method](...args)) };
  const reader = new ClassifierClient(worker, DEFAULT_CONFIG, {
    onUpdate: async (_stream, { incidents }) => seen.onFound((seen.kinds = incidents.map(({ kind }) => kind))),
    onLimitWarning: (sentence) => seen.dropped.push(sentence),
    onError: (error) => seen.errors.push(error.message),
  });
  return { reader, seen };
}

describe("the classifier client", () => {
  it("reports a failure while the run goes on, and then leaves no timer", async () => {
    const timers = () => process.getActiveResourcesInfo().filter((kind) => kind === "Timeout").length;
    await yieldToEventLoop();
    const idle = timers();
    const { reader, seen } = createClient();
    const found = new Promise((resolve) => (seen.onFound = resolve));
    await reader.push(FAILURE);
    assert.equal(timers(), idle + 1);
    assert.deepEqual(await found, ["cuda.unknown"]);
    await yieldToEventLoop();
    assert.equal(timers(), idle);
    await reader.end();
  });

  it("makes a source wait for a slow thread, and bounds one that cannot wait", async () => {
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const { reader, seen } = createClient(() => held);
    const megabyte = "step 1\n".repeat(150_000);
    let accepted = 0;
    for (let count = 0; count < 40; count += 1) void reader.push(megabyte).then(() => (accepted += 1));
    await yieldToEventLoop();
    assert.equal(accepted, 0);
    assert.match(seen.dropped[0], /skipped/);
    release();
    await reader.end();
    assert.equal(accepted, 40);
  });

  it("reads on after the thread has died", async () => {
    let pushes = 0;
    const { reader, seen } = createClient((method) => {
      if (method === "push" && (pushes += 1) === 1) throw new Error("gone");
    });
    await reader.push("lost\n");
    await yieldToEventLoop();
    await reader.push(FAILURE);
    await reader.end();
    assert.deepEqual([seen.errors, seen.dropped.length, seen.kinds], [["gone"], 1, ["cuda.unknown"]]);
  });
});

describe("a command's output", () => {
  it("is read to its last chunk, though the stream of a closed terminal never ends", async () => {
    const taken = [];
    async function* output() {
      yield* ["one", "two"];
      await new Promise(() => undefined);
    }
    await drainOutput(output(), Promise.resolve(), async (chunk) => void taken.push(chunk));
    assert.deepEqual(taken, ["one", "two"]);
  });

  it("is told from what the editor itself writes", () => {
    const own = "\x1b]633;C\x07\r\n\x1b[0m\x1b[7m * \x1b[0m The terminal process terminated with exit code: 1.\r\n";
    assert.deepEqual([own, `${own}epoch 1`].map(containsOutput), [false, true]);
  });
});
