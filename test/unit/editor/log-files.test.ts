import assert from "node:assert/strict";
import { appendFileSync, renameSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import path from "node:path";
import { normalize } from "../../../src/core/workspace/paths.ts";
import { Discovery } from "../../../src/editor/logs/discovery.ts";
import { isJobLog, parseJobId } from "../../../src/editor/logs/job-names.ts";
import { LogOffsetStore } from "../../../src/editor/logs/offset-store.ts";
import { LogFiles } from "../../../src/editor/logs/log-files.ts";
import { StoredFile } from "../../../src/editor/storage/stored-file.ts";
import { createTempDirectory, writeFiles } from "../../support/files.ts";

const HOUR = 3_600_000;

describe("following log files", () => {
  let root, storage, runs, logs, offsets;
  const getPath = (name) => `${root}/${name}`;
  const getTexts = () => runs.map((run) => run.text);
  const setAge = (name, hours) => utimesSync(getPath(name), new Date(), new Date(Date.now() - hours * HOUR));
  const createWriter = (command) => ({ label: command, context: { command }, startedAt: Date.now() });

  function createSink(start) {
    const run = { ...start, text: "", notes: [], ended: false };
    runs.push(run);
    return {
      push: async (bytes) => void (run.text += Buffer.from(bytes).toString()),
      addLimitWarning: (note) => run.notes.push(note),
      end: async () => void (run.ended = true),
    };
  }

  /** Opens a window on the workspace, after closing the last one. */
  async function reopen(globs = []) {
    await logs?.setEnabled(false);
    await storage.flush();
    offsets = new LogOffsetStore(storage);
    await offsets.load();
    const discovery = () => new Discovery([root], globs, offsets);
    logs = new LogFiles(offsets, {
      createDiscovery: discovery,
      startRun: async (start) => createSink(start),
      onError: assert.ifError,
    });
  }

  beforeEach(async () => {
    [root, runs, logs] = [normalize(createTempDirectory()), [], undefined];
    storage = new StoredFile(path.join(createTempDirectory(), "logs.json"), assert.fail);
    await reopen();
    offsets.since -= 24 * HOUR;
  });
  afterEach(() => logs.setEnabled(false).then(() => storage.flush()));

  it("reports an overnight job once, as one run, and no log from before the first use", async () => {
    const files = {
      "slurm-5001.out": "old\n",
      "slurm-5002.out": "out",
      "slurm-5002.err": "err\n",
      "notes.out": "no\n",
    };
    writeFiles(root, { ...files, "deep/slurm-5003.out": "not listed\n" });
    setAge("slurm-5001.out", 48);
    for (const name of ["slurm-5002.out", "slurm-5002.err"]) setAge(name, 8);
    await logs.scan();
    await reopen();
    await logs.scan();
    assert.deepEqual(getTexts(), ["out\nerr\n"]);
    assert.equal(runs[0].ended, true);
  });

  it("reads only what is added to an old log, also after a reload", async () => {
    writeFiles(root, { "nohup.out": "old failure\n" });
    setAge("nohup.out", 48);
    await logs.scan();
    for (const text of ["one\n", "two\n"]) {
      appendFileSync(getPath("nohup.out"), text);
      await logs.scan();
      await reopen();
    }
    assert.deepEqual(getTexts(), ["one\n", "two\n"]);
  });

  it("starts a new run at a truncation, a rotation and a longer rewrite, but not at a longer copy", async () => {
    const log = getPath("nohup.out");
    const steps = [
      () => writeFileSync(log, "first run\n"),
      () => writeFileSync(log, "2nd\n"),
      () => writeFileSync(log, "a third and longer run\n"),
      () => (renameSync(log, `${log}.1`), writeFileSync(log, "rotated\n")),
      () => (writeFileSync(`${log}.part`, "rotated\ncopied\n"), renameSync(`${log}.part`, log)),
    ];
    for (const step of steps) {
      step();
      await logs.scan();
    }
    assert.deepEqual(getTexts(), ["first run\n", "2nd\n", "a third and longer run\n", "rotated\ncopied\n"]);
    assert.deepEqual(
      runs.map((run) => run.ended),
      [true, true, true, false],
    );
  });

  it("finds a glob of the settings without recursion", async () => {
    await reopen(["logs/*.log"]);
    writeFiles(root, { "logs/a.log": "a\n", "logs/a.txt": "no\n", "logs/deep/b.log": "no\n" });
    await logs.scan();
    assert.deepEqual(getTexts(), ["a\n"]);
  });

  it("skips the old text of a file that a command has yet to overwrite", async () => {
    writeFiles(root, { "out.txt": "same text\n" });
    setAge("out.txt", 1);
    const finish = await logs.tailCommandOutput({ writes: [getPath("out.txt")], appends: [] }, createWriter("a"), {
      fork: () => createSink({}),
    });
    await logs.readLogs([getPath("out.txt")]);
    assert.deepEqual(getTexts(), []);
    writeFiles(root, { "out.txt": "same text\n" });
    await finish();
    assert.deepEqual(getTexts(), ["same text\n"]);
  });

  it("gives new text to a command that has started but is not yet inspected", async () => {
    const files = { writes: [getPath("all.txt")], appends: [getPath("all.txt")] };
    await logs.tailCommandOutput(files, createWriter("first"), {});
    writeFiles(root, { "all.txt": "one\n" });
    await logs.scan();
    let understand;
    const understood = new Promise((resolve) => (understand = resolve));
    logs.pauseUntil(understood.then(() => logs.tailCommandOutput(files, createWriter("second"), {})));
    appendFileSync(getPath("all.txt"), "two\n");
    const scanned = logs.scan();
    understand();
    await scanned;
    assert.deepEqual(
      runs.map(({ label, text }) => [label, text]),
      [
        ["first", "one\n"],
        ["second", "two\n"],
      ],
    );
  });

  it("remembers a submitted job across a reload, and returns it only its own logs", async () => {
    logs.watchJob({ patterns: [getPath("logs/tune-%j.log")], id: "77", writer: createWriter("sbatch job.sh") });
    await reopen();
    writeFiles(root, { "logs/tune-77.log": "mine\n", "logs/tune-78.log": "another's\n" });
    await logs.scan();
    assert.deepEqual(
      runs.map(({ label, text }) => [label, text]),
      [
        ["sbatch job.sh", "mine\n"],
        ["tune-78.log", "another's\n"],
      ],
    );
  });

  it("reads only the end of a huge backlog, and says so", async () => {
    writeFiles(root, { "nohup.out": "" });
    truncateSync(getPath("nohup.out"), 40 * 1024 * 1024);
    appendFileSync(getPath("nohup.out"), "the end\n");
    await logs.scan();
    assert.ok(runs[0].text.endsWith("the end\n") && runs[0].text.length < statSync(getPath("nohup.out")).size);
    assert.match(runs[0].notes[0], /32 MB/);
  });

  it("evicts the oldest logs without reporting them again", () => {
    const first = Date.now() - HOUR;
    for (let index = 0; index < 600; index += 1)
      offsets.files.set(getPath(`${index}`), { offset: 1, modified: first + index });
    offsets.save();
    assert.deepEqual([offsets.files.size, offsets.since], [500, first + 99]);
  });
});

describe("the names of a job's logs", () => {
  const cases = [
    ["/w/slurm-%j.out", "12", "/w/slurm-12.out", true],
    ["/w/slurm-%j.out", "12", "/w/slurm-123.out", false],
    ["/w/slurm-%j.out", undefined, "/w/slurm-123.out", true],
    ["/w/a+b_%A_%3a.log", "12", "/w/a+b_12_007.log", true],
    ["/w/%N.%6j.err", "12", "/w/gpu-01.000012.err", true],
    ["/w/%j/out.log", "12", "/w/12/out.log", true],
    ["/w/%j/out.log", undefined, "/w/12/out.log", false],
  ];
  for (const [pattern, id, file, expected] of cases) {
    it(`${pattern} of job ${id} ${expected ? "is" : "is not"} ${file}`, () => {
      assert.equal(isJobLog({ patterns: [pattern], id }, file), expected);
    });
  }

  it("reads the id that sbatch prints", () => {
    const outputs = [
      "sbatch: note 5\r\nSubmitted batch job 4711\r\n",
      "\x1b]633;C\x074711;north\r\n",
      "Submitted batch job 47",
    ];
    assert.deepEqual(outputs.map(parseJobId), ["4711", "4711", undefined]);
  });
});
