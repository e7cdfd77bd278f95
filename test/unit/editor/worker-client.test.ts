import assert from "node:assert/strict";
import path from "node:path";
import { mock } from "node:test";
import { WorkerClient, WORKER_TIMEOUT_MS } from "../../../src/editor/worker/client.ts";
import { createTempDirectory } from "../../support/files.ts";

const THREAD = `const { parentPort } = require("node:worker_threads");
let held;
parentPort.on("message", ({ id, args: [word] }) => {
  if (word === "die") throw new Error("out of luck");
  while (word === "spin");
  if (word === "hold") return (held = id);
  if (word === "release") parentPort.postMessage({ id: held, result: "held" });
  parentPort.postMessage({ id, result: word });
});`;

describe("the worker client", () => {
  let worker;
  beforeEach(() => {
    mock.timers.enable({ apis: ["setInterval"] });
    worker = new WorkerClient(path.join(createTempDirectory({ "worker.cjs": THREAD }), "worker.cjs"));
  });
  afterEach(() => {
    worker.dispose();
    mock.timers.reset();
  });

  it("rejects the calls that it died on, and starts again", async () => {
    await assert.rejects(worker.call("getUpdate", "die"), /out of luck/);
    assert.equal(await worker.call("getUpdate", "again"), "again");
  });

  it("is replaced when it hangs", async () => {
    const stuck = worker.call("getUpdate", "spin");
    mock.timers.tick(WORKER_TIMEOUT_MS);
    mock.timers.tick(WORKER_TIMEOUT_MS);
    await assert.rejects(stuck, /did not answer/);
    assert.equal(await worker.call("getUpdate", "again"), "again");
  });

  it("is left alone while it only waits", async () => {
    const slow = worker.call("getUpdate", "hold");
    for (let count = 0; count < 3; count += 1) {
      mock.timers.tick(WORKER_TIMEOUT_MS);
      // Replies come in order, so the ping's has arrived too.
      await worker.call("getUpdate", "after the ping");
    }
    await worker.call("getUpdate", "release");
    assert.equal(await slow, "held");
  });
});
