import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, statSync } from "node:fs";
import path from "node:path";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { explainMissingProbe } from "../../../src/core/invocation/missing-probe.ts";
import { RECORD_MARKER } from "../../../src/core/log/observations/probe-record.ts";
import { formatRerunCommand } from "../../../src/core/remedies/rerun-command.ts";
import { installProbe } from "../../../src/service/probe.ts";
import { createTempDirectory } from "../../support/files.ts";
import { createProject, diagnoseLog, ROOT } from "../../support/project.ts";

const SCRIPT = `import torch
from torch import nn
model = nn.Linear(8, 37).cuda()
x, y = torch.load("data.pt")
loss = nn.functional.cross_entropy(model(x), y)
print(loss.item())
total = x * y
`;
const FILES = { "train.py": SCRIPT };
const RUN = { command: "python train.py", exitCode: 1 };

const formatRecord = (fields) => `${RECORD_MARKER}${JSON.stringify({ pid: 1, ...fields })}\n`;
const createFrame = (line) => ({ path: `${ROOT}/train.py`, line, function: "<module>" });
const formatTraceback = (line, error, innerFrames = "") => `Traceback (most recent call last):
  File "${ROOT}/train.py", line ${line}, in <module>
    ${SCRIPT.split("\n")[line - 1]}
${innerFrames}${error}\n`;
const formatIndexRecord = (fields) =>
  formatRecord({
    ...{ type: "index", operation: "cross_entropy", role: "label", limit: 37, step: 0, frames: [createFrame(5)] },
    ...{ minimum: 1, maximum: 37, distinctCount: 37, invalidCount: 1, sampleCount: 64, coversDataset: true },
    ...fields,
  });
const START = formatRecord({ type: "start", python: "3.13.1", torch: "2.11.0" });
const ASSERT = formatTraceback(6, "RuntimeError: CUDA error: device-side assert triggered");

function classifyLog(log) {
  const classifier = new Classifier();
  classifier.push(log);
  return classifier.end();
}

describe("the probe's records", () => {
  for (const [name, fields, safeId] of [
    ["labels from 1", {}, "zero-based-labels"],
    ["one class too many", { minimum: 0, distinctCount: 38 }, "class-count"],
    ["a void label", { minimum: 0, maximum: 255, distinctCount: 38 }, "ignore-index"],
    ["-1 beside every class", { minimum: -1, maximum: 36, distinctCount: 38 }, "ignore-index"],
    ["-1 as the first class", { minimum: -1, maximum: 35 }, "zero-based-labels"],
    ["one batch of labels from 1", { coversDataset: false, distinctCount: 30 }, undefined],
    ["sparse codes", { minimum: 100, maximum: 900, invalidCount: 37 }, undefined],
  ]) {
    it(`move a device-side assert to the loss, with ${safeId ?? "nothing"} safe for ${name}`, async () => {
      const [{ placement, remedies }] = await diagnoseLog(START + formatIndexRecord(fields) + ASSERT, FILES, RUN);
      assert.equal(placement.location.start.line, 5);
      const safeIds = remedies.filter(({ applicability }) => applicability === "safe").map(({ id }) => id);
      assert.deepEqual(safeIds, safeId ? [safeId] : []);
    });
  }

  it("are offered first when the log does not settle the cause, and belong to one run", async () => {
    const log = `$ python train.py\n${START}${formatIndexRecord({})}$ python train.py\n${ASSERT}`;
    const [{ placement, remedies }] = await diagnoseLog(log.replaceAll("$ ", "user@host:~$ "), FILES, RUN);
    assert.deepEqual(
      [placement.location.start.line, remedies[0].id, remedies[1].id],
      [6, "inspect", "launch-blocking"],
    );
  });

  for (const [cpuName, gpuName] of ["xy", "yx"]) {
    it(`move ${cpuName}, the operand that is on the CPU`, async () => {
      const error = "Expected all tensors to be on the same device, but found at least two devices, cuda:0 and cpu!";
      const createTensor = (name, device) => ({ name, device, shape: [4], dtype: "float32" });
      const tensors = [createTensor(cpuName, "cpu"), createTensor(gpuName, "cuda:0")];
      const record = formatRecord({ type: "tensors", error, step: 0, frames: [{ ...createFrame(7), tensors }] });
      const [{ remedies }] = await diagnoseLog(record + formatTraceback(7, `RuntimeError: ${error}`), FILES, RUN);
      assert.equal(remedies[0].applicability, "safe");
      assert.match(remedies[0].title, new RegExp(`^Move ${cpuName} to `));
    });
  }

  it("tell the run model which batch size was used", () => {
    const record = formatRecord({ type: "run", loader: { batchSize: 48, workerCount: 2, isShuffled: true } });
    const { observations } = classifyLog(record + ASSERT).incidents[0];
    assert.equal(observations.find(({ name }) => name === "batch_size").value, "48");
  });

  it("ignore the record of an exception that the program handled", () => {
    const record = formatRecord({
      type: "tensors",
      error: "other",
      step: 0,
      frames: [{ ...createFrame(7), tensors: [] }],
    });
    const log = START + record + formatIndexRecord({}) + formatTraceback(7, "IndexError: index out of range in self");
    assert.deepEqual(
      classifyLog(log).incidents[0].records.map(({ type }) => type),
      ["start"],
    );
  });

  it("are no failure, whatever they quote, and are found after a progress bar", () => {
    const record = formatRecord({ type: "tensors", error: "CUDA out of memory. loss: nan", step: 0, frames: [] });
    const { incidents, records } = classifyLog(`\r 10%|# | 1/10${record}`);
    assert.deepEqual([incidents, records.length], [[], 1]);
  });

  it("are ignored if they are invalid, and bounded if they are many", () => {
    const invalid = [
      { limit: -1 },
      { minimum: "1" },
      { type: "constructor" },
      { frames: [{}] },
      { operation: "x".repeat(5000) },
    ];
    const log = invalid.map(formatIndexRecord).join("") + START.replace("/1 ", "/2 ") + `${RECORD_MARKER}[\n`;
    assert.equal(classifyLog(log).records, undefined);
    const { records } = classifyLog(START + formatIndexRecord({}).repeat(1000));
    assert.deepEqual([records[0].type, records.length], ["start", 129]);
  });

  it("have no frame in an incident", () => {
    const frame = `  File "${ROOT}/.cache/train_doctor_probe/operations.py", line 9, in __torch_function__\n    raise\n`;
    const [{ stacks }] = classifyLog(formatTraceback(7, "IndexError: index out of range in self", frame)).incidents;
    assert.deepEqual(
      stacks[0].frames.map(({ line }) => line),
      [7],
    );
  });
});

describe("loading the probe", () => {
  for (const [command, reason] of [
    ["python -u -I train.py", /flags/],
    ["docker run image python train.py", /container/],
    ["sbatch --export=NONE job.sh", /reset/],
    ["bash run.sh", /replaces `PYTHONPATH`/],
    ["python train.py -E", /did not import/],
  ]) {
    it(`explains why \`${command}\` printed no record`, async () => {
      const project = createProject({ ...FILES, "run.sh": "export PYTHONPATH=src\npython train.py\n" });
      assert.match(await explainMissingProbe({ command, cwd: ROOT }, project), reason);
    });
  }

  if (process.platform === "win32") return;

  for (const [command, inherited, expected] of [
    ["printenv PYTHONPATH", undefined, "/a b"],
    ["printenv PYTHONPATH", "own", "/a b:own"],
    ["true && PYTHONPATH=src printenv PYTHONPATH", "own", "/a b:src"],
    ["echo ' PYTHONPATH=src'", "own", " PYTHONPATH=src"],
  ]) {
    it(`prepends its directory in \`${command}\` to ${inherited}`, () => {
      const line = formatRerunCommand(command, { inspect: true, probeDirectory: "/a b" }, "bash");
      const env = { PATH: process.env.PATH, PYTHONPATH: inherited };
      assert.equal(execFileSync("sh", ["-c", line], { env, encoding: "utf8" }), `${expected}\n`);
    });
  }

  it("installs into a private directory, and refuses one that others can write to", async () => {
    const env = { XDG_CACHE_HOME: createTempDirectory({}) };
    const directory = await installProbe(env);
    assert.equal(statSync(directory).mode & 0o777, 0o700);
    assert.ok(statSync(path.join(directory, "sitecustomize.py")).isFile());
    chmodSync(directory, 0o777);
    await assert.rejects(installProbe(env), /another user can write/);
  });
});
