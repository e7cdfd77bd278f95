import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { applyPatch } from "diff";
import { createArchive } from "../../support/checkpoints.ts";
import { runCli } from "../../support/cli.ts";
import { createTempDirectory } from "../../support/files.ts";
import { createSimulatedProject, SIMULATED_ENV, TRAIN_SCRIPT } from "../../support/simulated-torch.ts";

const setDefault = (size) => TRAIN_SCRIPT.replace("default=64", `default=${size}`);

function runFix(files, { flags = ["--json"], command = ["python3", "train.py"] } = {}) {
  const cwd = createTempDirectory({ "sizes.txt": "", ...files });
  const { status, signal, stderr } = runCli(["run", "--fix", ...flags, "--", ...command], { cwd, env: SIMULATED_ENV });
  const readFile = (name) => readFileSync(path.join(cwd, name), "utf8");
  const report = flags.includes("--json") ? JSON.parse(stderr.slice(stderr.lastIndexOf("\n{\n"))) : {};
  const sizes = readFile("sizes.txt").split("\n").filter(Boolean).map(Number);
  const states = report.fixLoop?.fixes.map(({ state }) => state);
  return { status, signal, stderr, report, ...report.fixLoop, states, sizes, script: readFile("train.py") };
}

describe("train-doctor run --fix", function () {
  this.timeout(120_000);

  it("lowers a batch that is ten times too large, and reports one diff", () => {
    const { status, reason, sizes, script, diff } = runFix(createSimulatedProject("allocate(size, 6)"));
    assert.deepEqual([status, reason, sizes.length > 2], [0, "passed", true]);
    assert.equal(script, setDefault(sizes.at(-1)));
    assert.equal(applyPatch(TRAIN_SCRIPT, diff), script);
  });

  it("changes the command line where it sets the value, and keeps the other arguments", () => {
    const note = 'it\'s `a` "b" $c; \\';
    const files = createSimulatedProject(
      "allocate(size, 4)",
      `assert sys.argv[1:3] == ["--note", ""]`,
      `assert sys.argv[-1] == ${JSON.stringify(note)}`,
    );
    const command = ["python3", "train.py", "--note", "", "--batch-size", "40", "--note", note];
    const result = runFix(files, { command });
    assert.deepEqual([result.status, result.sizes.length > 2, result.script], [0, true, TRAIN_SCRIPT]);
    assert.ok(result.command.includes(`--batch-size ${result.sizes.at(-1)} `));
  });

  it("prints nothing for a healthy run", () => {
    const { status, stderr, sizes } = runFix(createSimulatedProject(), { flags: [] });
    assert.deepEqual([status, stderr, sizes], [0, "", [64]]);
  });

  it("stops at --max-fixes with the command's status, and names the line to change next", () => {
    const { status, stderr, script, sizes } = runFix(createSimulatedProject("allocate(size, 0)"), {
      flags: ["--max-fixes", "2"],
    });
    assert.deepEqual([status, sizes.length, script], [1, 3, setDefault(sizes[2])]);
    assert.match(stderr, /^ {2}at train\.py:11:5\n {2}fix at train\.py:7:55$/m);
    assert.match(stderr, /^-.*default=64\)\n\+.*default=\d+\)$/m);
  });

  it("reverts every change if no batch size helps", () => {
    const { status, reason, states, script, diff, report } = runFix(createSimulatedProject("allocate(size, 0)"));
    assert.deepEqual([status, reason, script, diff], [1, "no-fix", TRAIN_SCRIPT, ""]);
    assert.deepEqual(new Set(states), new Set(["reverted"]));
    const { file, line, remedy } = report.incidents[0].fixLocation;
    assert.deepEqual([file, line, remedy], ["train.py", 7, "lower-size"]);
  });

  it("keeps a fix after which another failure follows", () => {
    const { reason, states, script, sizes } = runFix(createSimulatedProject("allocate(size, 32)", "1 / 0"));
    assert.deepEqual([reason, states, script], ["no-fix", ["kept"], setDefault(sizes[1])]);
  });

  for (const [name, statement, expected] of [
    ["a silent exit", "os._exit(7)", ["unknown", 7, null]],
    ["an interrupt", "os.kill(os.getpid(), signal.SIGINT); time.sleep(60)", ["interrupted", null, "SIGINT"]],
    [
      "an interrupt that the program handles",
      "signal.signal(signal.SIGINT, lambda *_: allocate(1, 0)); os.kill(os.getppid(), signal.SIGINT); time.sleep(60)",
      ["interrupted", 1, null],
    ],
  ]) {
    it(`stops after ${name}`, () => {
      const { reason, status, signal, sizes } = runFix(createSimulatedProject("allocate(size, 32)", statement));
      assert.deepEqual([reason, status, signal, sizes.length], [...expected, 2]);
    });
  }

  it("does not report a pass that the command's status cannot show", () => {
    const files = { ...createSimulatedProject("allocate(size, 32)"), "run.sh": "python3 train.py\necho done\n" };
    assert.equal(runFix(files, { command: ["sh", "run.sh"] }).reason, "unknown");
  });

  for (const [condition, runCount] of [
    ["size == 64", 1],
    ["size < 64", 2],
  ]) {
    it(`keeps an edit that the user makes during run ${runCount}`, () => {
      const edit = `if ${condition}: replace_text(f"default={size}", "default=24")`;
      const { reason, script, sizes } = runFix(createSimulatedProject(edit, "allocate(size, 6)"));
      assert.deepEqual([reason, script, sizes.length], ["error", setDefault(24), runCount]);
    });
  }

  it("stops before a rerun that may overwrite a checkpoint", () => {
    const save = 'torch.save(model.state_dict(), "last.pt")\n';
    const files = createSimulatedProject("allocate(size, 6)");
    const script = `${TRAIN_SCRIPT}    ${save}`;
    const result = runFix({ ...files, "train.py": script, "last.pt": createArchive({ step: 900 }) });
    assert.deepEqual([result.reason, result.sizes, result.script], ["checkpoint-at-risk", [64], script]);
  });

  it("leaves no debugging variable set", () => {
    const { sizes, reason, states, command } = runFix(
      createSimulatedProject(
        'if "CUDA_LAUNCH_BLOCKING" not in os.environ: raise RuntimeError("CUDA error: an illegal memory access was encountered\\nCUDA kernel errors might be asynchronously reported at some other API call")',
      ),
    );
    assert.deepEqual([sizes.length, reason, states, command], [2, "passed", ["reverted"], undefined]);
  });

  it("rejects --max-fixes without --fix, and keeps status 127", () => {
    assert.equal(runCli(["run", "--max-fixes", "2", "--", "true"]).status, 2);
    assert.equal(runCli(["run", "--fix", "--", "./missing"]).status, 127);
  });
});
