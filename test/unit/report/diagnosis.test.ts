import assert from "node:assert/strict";
import { diagnose } from "../../../src/index.ts";
import { copyExample, runCli } from "../../support/cli.ts";
import { createTempDirectory } from "../../support/files.ts";
import { createTraceback, OOM, PROGRESS, STDLIB } from "../incidents/logs.ts";

const SCRIPT = `from torch.utils.data import DataLoader\nloader = DataLoader(data, batch_size=64)\n${"run()\n".repeat(40)}`;
const createOom = (...frames) => createTraceback(`torch.OutOfMemoryError: ${OOM}`, ...frames);
const FOREIGN = createOom("/home/ann/gan/main.py:9:<module>", "/home/ann/gan/net.py:3:forward");
const OWN = createOom("train.py:30:main");
const THREAD = createOom(`${STDLIB}/threading.py:9:_bootstrap_inner`, "/srv/tools/loader.py:3:prefetch");

describe("a traceback in a run that continued", () => {
  const diagnoseLog = async (log, exitCode = 0, command = "python train.py") => {
    const workspace = createTempDirectory({ "train.py": SCRIPT });
    return (await diagnose(log, { workspace, command, exitCode })).incidents;
  };

  for (const [name, [log, severities, exitCode, command]] of Object.entries<[string, string[], number?, string?]>({
    "is a warning if it names no file of the run": [PROGRESS + FOREIGN + PROGRESS, ["warning"]],
    "is a warning in an inner frame": [PROGRESS + createOom("gan/net.py:3:forward") + PROGRESS, ["warning"]],
    "is a warning in a final sample": [`${PROGRESS}Completion:\n${FOREIGN}`, ["warning"]],
    "is an error in the run's own code": [PROGRESS + OWN + PROGRESS, ["error"]],
    "is an error in a thread": [PROGRESS + THREAD + PROGRESS, ["error"]],
    "is an error at the end, behind tee": [PROGRESS + FOREIGN, ["error"]],
    "is an error with status 1": [PROGRESS + FOREIGN + PROGRESS, ["error"], 1],
    "is an error if the workspace lacks the script": [PROGRESS + FOREIGN + PROGRESS, ["error"], 0, "python other.py"],
    "follows an earlier error of the run": [
      createTraceback("KeyError: 'label'", "train.py:30:main") + PROGRESS + FOREIGN + PROGRESS,
      ["error", "warning"],
    ],
  })) {
    it(name, async () => {
      const incidents = await diagnoseLog(log, exitCode, command);
      assert.deepEqual(
        incidents.map(({ severity }) => severity),
        severities,
      );
    });
  }

  it("has fixes only if it is the run's own", async () => {
    const [own] = await diagnoseLog(PROGRESS + OWN + PROGRESS);
    const [foreign] = await diagnoseLog(PROGRESS + FOREIGN + PROGRESS);
    assert.equal(own.remedies[0].id, "lower-size");
    assert.deepEqual(foreign.remedies, []);
  });
});

describe("a remedy's provenance", () => {
  it("is in the JSON, the text and the Markdown", () => {
    const cwd = copyExample({});
    const getOutput = (...flags) => runCli(["diagnose", ...flags, "sample.trainlog"], { cwd }).stdout;
    const { provenance } = JSON.parse(getOutput("--json")).incidents[0].remedies[0];
    assert.match(provenance, /base\.yaml:\d+ .*→/);
    assert.ok(getOutput().includes(provenance));
    assert.ok(getOutput("--markdown").replaceAll("\\", "").includes(provenance));
  });
});
