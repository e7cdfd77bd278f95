import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { writeFiles } from "../support/files.ts";
import { SECRET } from "../unit/redaction/secrets.ts";
import { openWorkbench, runCommand, getStatusItem, typeInNewTerminal } from "./support/workbench.ts";

const STATEMENT = `step(api_key="${SECRET}")`;
const SCRIPT = `import torch\n\n${STATEMENT}\n`;
const failure = (script, message) =>
  `Traceback (most recent call last):\n  File "${script}", line 3, in <module>\n    ${STATEMENT}\nRuntimeError: CUDA error: ${message}\n`;

describe("coming back to a workspace", () => {
  let workbench;
  after(() => workbench?.close());

  function stored(name) {
    const storage = path.join(workbench.directory, "data/User/workspaceStorage");
    const file = readdirSync(storage, { recursive: true }).find((each) => path.basename(each) === name);
    return file ? readFileSync(path.join(storage, file), "utf8") : "";
  }

  it("shows the diagnostics of the last window, and a job that failed in between", async () => {
    const replay = failure("train.py", "an illegal memory access was encountered");
    const files = { "train.py": SCRIPT, "train.py.replay": replay, "job.py": SCRIPT, "old.py": SCRIPT };
    workbench = await openWorkbench({ files: { ...files, "slurm-4001.out": failure("old.py", "unknown error") } });
    const { page, workspace } = workbench;
    await typeInNewTerminal(page, `python train.py --hub-token ${SECRET}`);
    await getStatusItem(page).waitFor();
    const isSaved = () => stored("marks.json").includes("cuda.illegal-access") && stored("logs.json") !== "";
    for (const limit = Date.now() + 90_000; !isSaved(); await setTimeout(100))
      assert.ok(Date.now() < limit, "not saved");

    assert.ok(!stored("marks.json").includes(SECRET));

    const address = page.url();
    await page.goto("about:blank");
    writeFiles(workspace, {
      "train.py": `# one\n# two\n${SCRIPT}`,
      "slurm-4002.out": failure("job.py", "unknown error"),
    });
    await page.goto(address);
    await getStatusItem(page).waitFor();
    await runCommand(page, "Problems: Focus on Problems View");
    const problems = page.locator(".markers-panel");
    await problems.locator(".monaco-list-row", { hasText: "cuda.illegal-access" }).getByText("Ln 5,").waitFor();
    await problems.getByText("job.py", { exact: true }).waitFor();
    assert.equal(await problems.getByText("old.py", { exact: true }).count(), 0);
  });
});
