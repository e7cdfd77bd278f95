import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createPatch } from "diff";
import { findCases, getEditedFiles, hasChange } from "../../scripts/fix-loop/cases.ts";
import { diagnose } from "../../src/index.ts";

/** Returns the edits of `remedy` as hunks, followed by its rerun command. */
function formatChange(remedy, workspace) {
  const patches = getEditedFiles(remedy, workspace).map(({ file, before, after }) =>
    createPatch(file, before, after, "", "", { context: 1 }).replace(/^[^]*?(?=^@@)/m, `${file}\n`),
  );
  return patches.join("") + (remedy.rerun ? `$ ${remedy.rerun.command}\n` : "");
}

// UPDATE_SNAPSHOTS=1 rewrites each fix.diff.
describe("recorded programs", () => {
  for (const { name, directory, command, exitCode = 1, healthy, avoid = [], ...expected } of findCases()) {
    it(name, async () => {
      const workspace = path.join(directory, "workspace");
      const log = readFileSync(path.join(directory, "output.log"));
      const { incidents } = await diagnose(log, { workspace, cwd: workspace, command, exitCode });
      assert.equal(
        incidents.some(({ severity }) => severity === "error"),
        !healthy && !expected.warning,
      );
      assert.equal(incidents.find(({ kind }) => kind.startsWith("learning."))?.kind, expected.warning);
      const changes = incidents[0]?.remedies.filter(hasChange) ?? [];
      assert.deepEqual(
        changes.map(({ id }) => id).filter((id) => avoid.includes(id)),
        [],
      );
      if (!expected.remedy) return;
      const [first] = changes;
      assert.deepEqual([first?.id, first?.applicability], [expected.remedy, expected.applicability ?? "safe"]);
      const snapshot = path.join(directory, "fix.diff");
      if (process.env.UPDATE_SNAPSHOTS) writeFileSync(snapshot, formatChange(first, workspace));
      assert.equal(formatChange(first, workspace), readFileSync(snapshot, "utf8"));
    });
  }
});
