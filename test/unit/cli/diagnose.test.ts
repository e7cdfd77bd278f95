import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import path from "node:path";
import { gzipSync } from "node:zlib";
import { runCli, copyExample, startCli } from "../../support/cli.ts";
import { writeFiles } from "../../support/files.ts";

describe("train-doctor diagnose", () => {
  const cwd = copyExample({
    "ok.log": "epoch 1 loss 0.5\n",
    "model.pt": "PK\x03\x04\0\0",
    "empty/.keep": "",
    "bad.ipynb": "{",
  });
  const sample = readFileSync(path.join(cwd, "sample.trainlog"), "utf8");
  const json = (args, options) => JSON.parse(runCli(["diagnose", "--json", ...args], { cwd, ...options }).stdout);

  it("prints the contract's JSON, and exits with 1", () => {
    const { stdout, status } = runCli(["diagnose", "--json", "--command", "python train.py", "sample.trainlog"], {
      cwd,
    });
    const { version, incidents } = JSON.parse(stdout);
    const [{ kind, severity, count, location, remedies }] = incidents;
    assert.deepEqual([status, version, incidents.length, kind, severity, count], [1, 1, 1, "memory.gpu", "error", 1]);
    assert.deepEqual(location, {
      file: "model.py",
      line: 13,
      column: 20,
      end: { line: 13, column: 39 },
      basis: "frame",
    });
    const [{ file, start, end }] = remedies[0].edits;
    assert.deepEqual(
      [remedies[0].id, file, start, end],
      ["lower-size", "configs/base.yaml", { line: 2, column: 13 }, { line: 2, column: 15 }],
    );
  });

  it("prints the whole rerun command, and its source", () => {
    const script = readFileSync(path.join(cwd, "train.py"), "utf8")
      .replace('config["batch_size"]', "args.batch_size")
      .replace(
        "    with open(parser.parse_args()",
        '    parser.add_argument("--batch-size", type=int)\n    args = parser.parse_args()\n    with open(args',
      );
    const options = { cwd: copyExample({ "train.py": script }), input: sample };
    const command = "python train.py --batch-size 128 --config 'a b'";
    const expected = command.replace("128", "32");
    const getRerun = (args, input) => json(args, { ...options, input }).incidents[0].remedies[0].rerun;
    const rerun = { env: {}, arguments: ["32"], command: expected };
    assert.deepEqual(getRerun(["--command", command], sample), { ...rerun, commandSource: "caller" });
    const withPrompt = `me@host:~/project$ ${command}\n${sample.slice(sample.indexOf("Traceback"))}`;
    assert.deepEqual(getRerun([], withPrompt), { ...rerun, commandSource: "log" });
    assert.ok(runCli(["diagnose", "--command", command], options).stdout.includes(` ${expected}\n`));
  });

  it("includes variables in the rerun command", () => {
    const input = "RuntimeError: CUDA error: an illegal memory access was encountered\n";
    const { remedies } = json(["--command", "python train.py"], { input }).incidents[0];
    assert.ok(remedies.some(({ rerun }) => rerun?.command === "CUDA_LAUNCH_BLOCKING=1 python train.py"));
  });

  it("exits with 0 for a healthy log", () => {
    const { stdout, status } = runCli(["diagnose", "ok.log"], { cwd });
    assert.deepEqual([stdout, status], ["No failure found.\n", 0]);
  });

  it("reads standard input, truncated gzip, and UTF-16 alike", () => {
    writeFiles(cwd, {
      "a.log.gz": gzipSync(sample).subarray(0, -8),
      "wide.log": Buffer.from(`\uFEFF${sample}`, "utf16le"),
    });
    for (const report of [json([], { input: sample }), json(["a.log.gz"]), json(["wide.log"])]) {
      assert.deepEqual(
        report.incidents.map(({ kind, location }) => [kind, location.line]),
        [["memory.gpu", 13]],
      );
    }
  });

  it("reads a directory of per-rank logs as one run", () => {
    writeFiles(cwd, { "logs/rank0.log": sample, "logs/rank1.log": sample });
    assert.deepEqual(
      json(["logs"]).incidents.map(({ kind, count }) => [kind, count]),
      [["memory.gpu", 2]],
    );
  });

  it("uses color only if forced or on a terminal, and never passes a log's escapes on", () => {
    const input = sample.replace("Tried", "\x1b]0;title\x07\x9b2J\u202eTried");
    const plain = runCli(["diagnose"], { cwd, input }).stdout;
    assert.match(plain, /^error\[memory\.gpu\]: .*\n {2}at model\.py:13:20\n/);
    assert.match(plain, /> 13 \| {9}features = self\.body/);
    assert.doesNotMatch(plain, /[\x07\x1b\x9b\u202e]/);
    assert.match(runCli(["diagnose"], { cwd, input, env: { FORCE_COLOR: "1" } }).stdout, /^\x1b\[1m\x1b\[31merror/);
    assert.equal(runCli(["diagnose"], { cwd, input, env: { FORCE_COLOR: "1", NO_COLOR: "1" } }).stdout, plain);
  });

  it("prints Markdown without the home directory", () => {
    const { stdout } = runCli(["diagnose", "--markdown"], {
      cwd,
      input: sample.replaceAll(".venv", "/home/uname/env"),
    });
    assert.match(stdout, /^## .*\n\n`memory\.gpu` at `model\.py:13`/);
    assert.match(stdout, /~\/env\/lib/);
    assert.doesNotMatch(stdout, /uname/);
  });

  it("follows the workspace's settings, and names a bad rule", () => {
    const rules = [{ id: "quota", match: "quota * reached", title: "Full" }, { id: "broken" }];
    const settings = `// ours\n${JSON.stringify({ "trainDoctor.rules": rules, "trainDoctor.mutedKinds": ["memory.*"] })}`;
    const own = copyExample({ ".vscode/settings.json": settings });
    const muted = runCli(["diagnose", "sample.trainlog"], { cwd: own });
    assert.equal(muted.status, 0);
    assert.match(muted.stderr, /^train-doctor: .*"broken".*\n$/);
    assert.equal(json([], { cwd: own, input: "quota of 5 TB reached\n" }).incidents[0].kind, "custom.quota");
  });

  const refusals = [
    [["none.log"], /cannot read none\.log: no such file/],
    [["model.pt"], /binary/],
    [["empty"], /no log files/],
    [["bad.ipynb"], /not a Jupyter notebook/],
    [["--jsno", "ok.log"], /unknown option '--jsno'/],
    [["--exit-code", "x", "ok.log"], /an integer/],
    [["--workspace", "ok.log", "ok.log"], /not a directory/],
    [["--json", "--markdown", "ok.log"], /cannot be used with/],
    [["--tee", "ok.log"], /standard input/],
  ];
  for (const [args, message] of refusals) {
    it(`refuses ${args.join(" ")} in one line, with status 2`, () => {
      const { stdout, stderr, status } = runCli(["diagnose", ...args], { cwd });
      assert.deepEqual([stdout, status], ["", 2]);
      assert.match(stderr, /^train-doctor: .*\n$/);
      assert.match(stderr, message);
    });
  }

  it("reports a closed output in one line", async () => {
    const child = startCli(["diagnose"], { cwd });
    child.stdout.destroy();
    await once(child.stdout, "close");
    child.stdin.end(sample);
    const [said, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
    assert.match(said.join(""), /^train-doctor: cannot write the output: .*\n$/);
    assert.equal(status, 2);
  });
});

describe("the inspect remedy's command", () => {
  it("starts the CLI as it was started, since train-doctor may not be on the PATH", () => {
    const args = ["diagnose", "--json", "--command", "python train.py", "sample.trainlog"];
    const { remedies } = JSON.parse(runCli(args, { cwd: copyExample() }).stdout).incidents[0];
    assert.match(
      remedies.find(({ id }) => id === "inspect").rerun.command,
      /cli\.js'? run --inspect -- python train\.py$/,
    );
  });
});

describe("train-doctor explain", () => {
  it("prints one entry, a family, or a refusal", () => {
    assert.match(runCli(["explain", "cuda.launch-timeout"]).stdout, /^cuda\.launch-timeout: .+\n\n.*display/);
    assert.match(runCli(["explain", "cublas"]).stdout, /^(?:cublas\.\S+ .+\n){3,}$/);
    assert.equal(runCli(["explain", "nothing"]).status, 2);
  });
});

describe("train-doctor env", () => {
  it("reports that there is no GPU and no Python", () => {
    const { stdout, status } = runCli(["env"], { env: { PATH: copyExample() } });
    assert.equal(status, 0);
    assert.match(stdout, /No NVIDIA GPU/);
    assert.match(stdout, /Python was not found/);
  });
});
