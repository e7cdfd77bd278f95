import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { createTempDirectory } from "../support/files.ts";
import { findFreePort, runFix, runTraining } from "./loop.ts";

const CLI = JSON.stringify(path.resolve(import.meta.dirname, "../../dist/cli.js"));
const CACHE_DIRECTORY = createTempDirectory({});

function createProject(fixture, files = {}) {
  const script = readFileSync(path.join(import.meta.dirname, `../fixtures/inspection/${fixture}.py`));
  return createTempDirectory({ "train.py": script, ...files });
}

/** Runs `command` with the probe, and returns the first incident of the report that ends the output. */
function runInspected(directory, command = "python train.py") {
  const inspect = `XDG_CACHE_HOME=${CACHE_DIRECTORY} ${process.execPath} ${CLI} run --inspect --json --`;
  const run = { ...runTraining(directory, `${inspect} ${command}`), command };
  const { output } = run;
  assert.doesNotMatch(output, /"type":"disabled".*Error/);
  const [incident] = JSON.parse(output.slice(output.lastIndexOf("\n{"))).incidents;
  const lines = readFileSync(path.join(directory, "train.py"), "utf8").split("\n");
  const source = lines[incident?.location?.line - 1]?.trim();
  return { ...run, incident, source, remedy: incident?.remedies[0] };
}

const repeatLabels = (labels) => ({ "labels.json": JSON.stringify(Array(30).fill(labels).flat()) });

describe("inspection on real PyTorch", () => {
  it("shifts labels that start at 1, which only the data shows, and the model then learns", () => {
    const run = runInspected(createProject("labels", repeatLabels([1, 2, 3, 4, 5, 6, 7])));
    assert.equal(run.incident.title, "Labels run from 1 to 7, and the model has 7 outputs");
    assert.deepEqual([run.remedy.id, run.remedy.applicability], ["zero-based-labels", "safe"]);
    runFix(run.remedy.id, run);
    const { output } = runTraining(run.directory, run.command);
    assert.ok(Number(/finished (\S+)/.exec(output)?.[1]) < 0.2, output);
  });

  it("sizes an embedding by the largest id of the dataset, not of the failing batch", () => {
    const { incident, remedy } = runInspected(createProject("ids", { "ids.json": "[[0,1],[2,51],[3,79],[4,5]]" }));
    assert.equal(incident.title, "Ids run from 0 to 79, and the embedding has 50 rows");
    assert.deepEqual([remedy.id, remedy.applicability, remedy.edits[0].text], ["vocabulary-size", "safe", "80"]);
  });

  it("names the one of two equal layers that failed", () => {
    const { incident, remedy } = runInspected(createProject("shapes"));
    assert.match(JSON.stringify(incident.causes), /right.{3}` is float32 \[4, 5\] on cpu/);
    assert.deepEqual([remedy.id, remedy.applicability], ["layer-input-size", "safe"]);
    assert.deepEqual(
      remedy.edits.map(({ start }) => start.line),
      [9],
    );
  });

  it("confirms that float targets are whole numbers", () => {
    const { remedy } = runInspected(createProject("targets", repeatLabels([0, 5])));
    assert.deepEqual([remedy.id, remedy.applicability], ["long-targets", "safe"]);
  });

  it("finds the line of the first NaN gradient under torchrun", async () => {
    const port = await findFreePort();
    const command = `torchrun --nproc-per-node 2 --master-addr 127.0.0.1 --master-port ${port} train.py`;
    const { incident, source } = runInspected(createProject("gradient"), command);
    assert.equal(incident.title, "The first NaN or infinity is in the gradient of sqrt in Distance, in step 3");
    assert.equal(source, "return (left - right).square().sum(1).sqrt()");
  });

  it("changes no loss, random state or exit status of a seeded run", () => {
    const directory = createProject("healthy");
    const [plain, inspected] = [runTraining(directory, "python train.py"), runInspected(directory)];
    const getResults = ({ status, output }) => [status, output.match(/^result .*/gm)];
    assert.equal(getResults(plain)[1]?.length, 7, plain.output);
    assert.deepEqual(getResults(inspected), getResults(plain));
    assert.match(inspected.output, /"batchSize":8,"workerCount":1,"isShuffled":true/);
    assert.doesNotMatch(inspected.output, /"type":"(?:nonfinite|index|tensors)"/);
  });
});
