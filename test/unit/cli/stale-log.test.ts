import assert from "node:assert/strict";
import { closeSync, copyFileSync, openSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import path from "node:path";
import { runCli, copyExample } from "../../support/cli.ts";
import { createTempDirectory, writeFiles } from "../../support/files.ts";

const CONFIG = "configs/base.yaml";
const LOG = "sample.trainlog";
const SAMPLE = readFileSync(path.join(import.meta.dirname, "../../../examples", LOG), "utf8");
const HEALTHY = Array.from({ length: 40 }, (_, step) => `step ${step} loss 0.${90 - step}\n`).join("");
const WITH_CLUSTER_PATHS = SAMPLE.replaceAll('File "', 'File "/cluster/project/');
const DAY = 24 * 3600;
const START_TIME = Date.now() / 1000;

/** Writes each `name: [text, ageInSeconds]` into a copy of the example whose other files are `sourceAge` old. */
function createProject(files = {}, sourceAge = 60 * DAY) {
  const cwd = copyExample();
  const setAge = (name, age) => utimesSync(path.join(cwd, name), START_TIME - age, START_TIME - age);
  for (const name of readdirSync(cwd, { recursive: true })) setAge(name, sourceAge);
  for (const [name, [text, age]] of Object.entries({ [LOG]: [SAMPLE, 3600], ...files })) {
    writeFiles(cwd, { [name]: text });
    setAge(name, age);
  }
  return cwd;
}

const getBatchSize = (cwd) => Number(/batch_size: (\d+)/.exec(readFileSync(path.join(cwd, CONFIG), "utf8"))[1]);
const writeFix = (cwd, args, options) =>
  runCli(["fix", "--write", "--remedy", "lower-size", ...args], { cwd, ...options });

describe("train-doctor fix --write with a stale log", () => {
  const editedConfig = { [CONFIG]: ["epochs: 30\nbatch_size: 96\n", 60] };
  const oldAndNew = { "logs/first.log": [SAMPLE, 30 * DAY], "logs/second.log": [HEALTHY, 60] };
  const prompt = "me@host:~/project$ python train.py\n";

  for (const [name, files, args, reason, sourceAge] of [
    ["a file edited since the log", editedConfig, [LOG], /base\.yaml was modified after/],
    ["a file edited since the clone", editedConfig, [LOG], /base\.yaml was modified after/, 600],
    ["a newer healthy log in the directory", oldAndNew, ["logs"], /second\.log is newer/],
    ["a newer healthy log named first", oldAndNew, ["logs/second.log", "logs/first.log"], /second\.log is newer/],
    ["a much newer healthy log that is not named", oldAndNew, ["logs/first.log"], /second\.log is newer/],
    ["a later run in the log", { [LOG]: [prompt + SAMPLE + prompt + HEALTHY, 60] }, [LOG], /later run/],
    [
      "another project's statements",
      { [LOG]: [SAMPLE.replace(/features = .*/, "y = self.encoder(tokens)"), 60] },
      [LOG],
      /another project/,
    ],
    [
      "another project's module",
      { [LOG]: [WITH_CLUSTER_PATHS.replace("model.py", "network.py"), 60] },
      [LOG],
      /network\.py.*another project/,
    ],
    [
      "another project's files",
      { [LOG]: [WITH_CLUSTER_PATHS.replace(/(train|model)\.py/g, "$1_gan.py"), 60] },
      ["--command", "python train.py", LOG],
      /another project/,
    ],
    [
      "a recovered failure",
      { [LOG]: [`WARNING: CUDA out of memory. Tried to allocate 2.00 GiB. Skipping batch\n${HEALTHY}`, 60] },
      ["--command", "python train.py", LOG],
      /warning/,
    ],
  ]) {
    it(`refuses ${name}`, () => {
      const cwd = createProject(files, sourceAge);
      const { status, stderr } = writeFix(cwd, args);
      assert.match(stderr, reason);
      assert.deepEqual([status, getBatchSize(cwd)], [1, 96]);
    });
  }

  for (const [name, files, args, sourceAge] of [
    ["a log from a cluster", { [LOG]: [WITH_CLUSTER_PATHS, 0] }, [LOG]],
    ["a fresh clone", { [LOG]: [WITH_CLUSTER_PATHS, 30 * DAY] }, [LOG], 60],
    ["an edit to another file", { "notes.py": ["", 60] }, [LOG]],
    ["an older healthy log", { "logs/a.log": [HEALTHY, DAY], "logs/b.log": [SAMPLE, 60] }, ["logs"]],
    ["a newer file that is no training log", { "logs/a.log": [SAMPLE, DAY], "logs/b.txt": ["torch\n", 60] }, ["logs"]],
    [
      "another job of a sweep",
      { "slurm-1001.out": [SAMPLE, 3600], "slurm-1002.out": [HEALTHY, 60] },
      ["slurm-1001.out"],
    ],
    ["a later run of another program", { [LOG]: [prompt + SAMPLE + prompt.replace("train", "plot"), 60] }, [LOG]],
    ["--force", editedConfig, ["--force", LOG]],
  ]) {
    it(`accepts ${name}`, () => {
      const cwd = createProject(files, sourceAge);
      const { status, stderr } = writeFix(cwd, args);
      assert.deepEqual([status, getBatchSize(cwd)], [0, 24], stderr);
    });
  }

  it("applies a log once, whether it is named, copied or piped, and again after an undo", () => {
    const cwd = createProject();
    const original = readFileSync(path.join(cwd, CONFIG));
    assert.equal(writeFix(cwd, [], { input: SAMPLE }).status, 0);
    copyFileSync(path.join(cwd, LOG), path.join(cwd, "copy.log"));
    for (const result of [writeFix(cwd, [LOG]), writeFix(cwd, ["copy.log"]), writeFix(cwd, [], { input: SAMPLE })]) {
      assert.match(result.stderr, /already applied to configs\/base\.yaml/);
      assert.deepEqual([result.status, getBatchSize(cwd)], [1, 24]);
    }
    writeFiles(cwd, { [CONFIG]: original });
    assert.deepEqual([writeFix(cwd, [LOG]).status, getBatchSize(cwd)], [0, 24]);
  });

  it("applies the next run's log", () => {
    const cwd = createProject();
    writeFix(cwd, [LOG]);
    writeFiles(cwd, { [LOG]: SAMPLE.replace("epoch 1/", "epoch 2/") });
    assert.deepEqual([writeFix(cwd, [LOG]).status, getBatchSize(cwd)], [0, 6]);
  });

  it("dates standard input by its file, or by its timestamps", () => {
    const cwd = createProject(editedConfig);
    const descriptor = openSync(path.join(cwd, LOG));
    const timestamp = new Date((START_TIME - 3 * DAY) * 1000).toISOString();
    for (const options of [{ stdio: [descriptor] }, { input: SAMPLE.replace("epoch 1/", `${timestamp} epoch 1/`) }]) {
      assert.match(writeFix(cwd, [], options).stderr, /was modified after/);
    }
    closeSync(descriptor);
    assert.equal(getBatchSize(cwd), 96);
  });

  it("shows the diff without --write, with the reason and the caveats of diagnose", () => {
    const cwd = createProject({ ...editedConfig, [LOG]: [WITH_CLUSTER_PATHS, 3600] });
    const [{ caveats }] = JSON.parse(runCli(["diagnose", "--json", LOG], { cwd }).stdout).incidents;
    const { status, stdout, stderr } = runCli(["fix", LOG], { cwd });
    assert.deepEqual([status, caveats.length > 0, caveats.filter((caveat) => !stderr.includes(caveat))], [0, true, []]);
    assert.match(stdout, /^\+batch_size: 24/m);
    assert.match(stderr, /was modified after/);
  });

  it("writes the fix, with a warning, where no record can be stored", () => {
    const cwd = createProject();
    const env = { XDG_STATE_HOME: path.join(createTempDirectory({ file: "" }), "file") };
    assert.match(writeFix(cwd, [LOG], { env }).stderr, /cannot record/);
    assert.equal(getBatchSize(cwd), 24);
  });
});
