// With TRAIN_DOCTOR_GPU=1, the programs use a real GPU. Otherwise they use a simulated allocator on the CPU.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { getProbeEnvironment } from "../../src/service/probe.ts";
import { createTempDirectory } from "../support/files.ts";
import { runDiagnose, runFix, runTraining } from "./loop.ts";

const FIXTURES = path.join(import.meta.dirname, "../fixtures/probe-memory");
const usesGpu = process.env.TRAIN_DOCTOR_GPU === "1";
/** cuBLAS needs a workspace, and the allocator reserves segments of 20 MiB, so a real GPU gets larger programs. */
const SCALE = usesGpu ? 32 : 1;
const CAPACITY_MIB = 16 * SCALE;
const HEADER = usesGpu
  ? `import torch; torch.cuda.set_per_process_memory_fraction(${CAPACITY_MIB} * 2**20 / torch.cuda.mem_get_info()[1])`
  : "import torch, simulated_gpu";

async function runInspected(fixture) {
  const source = readFileSync(path.join(FIXTURES, fixture), "utf8")
    .replace("import torch", HEADER)
    .replace(/\b(?:4096|512)\b/g, (count) => String(count * SCALE));
  const directory = createTempDirectory({ "train.py": source });
  const env = { XDG_CACHE_HOME: createTempDirectory(), PYTHONPATH: path.join(FIXTURES, "site-packages") };
  const { PYTHONPATH } = await getProbeEnvironment(env);
  const command = `GPU_MIB=${CAPACITY_MIB} PYTHONDONTWRITEBYTECODE=1 PYTHONPATH='${PYTHONPATH}' python train.py`;
  const run = runTraining(directory, command);
  const record = JSON.parse(/\{"type":"memory".*/.exec(run.output)?.[0] ?? assert.fail(run.output));
  const getSourceLine = ({ line }) => source.split("\n")[line - 1].trim();
  return { run, record, getSourceLine, rerun: () => runTraining(directory, command) };
}

describe("the probe's memory record", () => {
  it("attributes a failed first step to activations, and one rerun fits", async () => {
    const { run, record, getSourceLine, rerun } = await runInspected("batch.py");
    const parameterBytes = 4 * (5 * 256 + 12 * 257 * 256 + 257);
    assert.ok(Math.abs(record.categories.parameters / parameterBytes - 1) < 0.001);
    assert.equal(record.trainableBytes, record.categories.parameters);
    assert.deepEqual([record.step, record.categories.optimizer, record.optimizers], [0, 0, ["AdamW"]]);
    assert.ok(record.categories.activations > parameterBytes);
    assert.match(getSourceLine(record.lines[0]), /^loss = model/);
    runFix("lower-size", run);
    assert.match(rerun().output, /finished/);
  });

  it("finds the line whose tensors leak, and confirms its fix", async () => {
    const { run, record, getSourceLine, rerun } = await runInspected("leak.py");
    assert.equal(getSourceLine(record.growingLines[0]), "outputs = model(inputs)");
    assert.ok(record.categories.optimizer >= 2 * record.categories.parameters);
    const [incident] = runDiagnose(run);
    assert.match(incident.title, /leaks per step, allocated at train\.py:11/);
    assert.deepEqual([incident.remedies[0].id, incident.remedies[0].applicability], ["detach-accumulated", "safe"]);
    runFix("detach-accumulated", run);
    // The simulation has no host memory to which `.cpu()` could move a tensor.
    if (usesGpu) assert.match(rerun().output, /finished/);
  });

  it("reduces a snapshot with split segments, free blocks and a second device", () => {
    const probeDirectory = path.join(import.meta.dirname, "../../src/probe");
    const command = `python -B '${path.join(FIXTURES, "snapshot.py")}' '${probeDirectory}'`;
    const { output } = runTraining(createTempDirectory(), command);
    const [disabled, record] = output.match(/\{"type".*/g).map((json) => JSON.parse(json));
    assert.match(disabled.reason, /not 2\.0\.1/);
    assert.deepEqual(record.categories, { parameters: 0, gradients: 0, optimizer: 0, activations: 3584, other: 512 });
    assert.deepEqual(
      record.lines.map(({ line, bytes }) => [line, bytes]),
      [
        [7, 3072],
        [20, 512],
      ],
    );
    assert.deepEqual([record.capacityBytes, record.requestedBytes], [8192 + 100, 5000]);
    assert.deepEqual([record.samples[0].step, record.samples.at(-1).step, record.samples.length], [1, 992, 32]);
  });
});
