import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { buildExplanation } from "../../../src/core/report/explanation.ts";
import { renderMarkdownReport } from "../../../src/core/report/markdown.ts";
import { deserializeRuns, serializeRuns } from "../../../src/editor/runs/serialization.ts";
import { LogOffsetStore } from "../../../src/editor/logs/offset-store.ts";
import { StoredFile } from "../../../src/editor/storage/stored-file.ts";
import { deserializeLogs, serializeLogs } from "../../../src/editor/logs/serialization.ts";
import { createTempDirectory } from "../../support/files.ts";
import { addIncident, createRun } from "./records.ts";

const fixture = (name) => path.join(import.meta.dirname, "../../fixtures/storage/format-1", name);

const toJson = (value) => JSON.parse(JSON.stringify(value));

describe("workspace storage", () => {
  it("opens incidents of format 1", async () => {
    const [run] = deserializeRuns(await new StoredFile(fixture("marks.json"), assert.fail).load(), () => undefined);
    const [tracked] = run.incidents;
    assert.deepEqual([run.label, run.isLive, run.isRestored, tracked.isActive], ["python train.py", false, true, true]);
    assert.equal(tracked.diagnosis.placement.location.start.line, 6);
    assert.match(renderMarkdownReport(buildExplanation(tracked.diagnosis), {}), /cuda\.illegal-access/);
  });

  it("opens followed logs of format 1", async () => {
    const offsets = new LogOffsetStore(new StoredFile(fixture("logs.json"), assert.fail));
    await offsets.load();
    assert.equal(offsets.files.get("/work/slurm-7001.out").writer.context.command, "sbatch job.sh");
    assert.deepEqual(offsets.jobs[0].patterns, ["/work/slurm-%j.out"]);
  });

  it("writes every key of format 1 to marks.json", async () => {
    const runs = await new StoredFile(fixture("marks.json"), assert.fail).load();
    // These are the optional keys that the fixture lacks.
    Object.assign(runs[0], { requested: true, replay: true, openEnded: true });
    runs[0].marks[0].loggedCommand = "python logged.py";
    runs[0].marks[0].diagnosis.placement.location.drift = "moved";
    assert.deepEqual(toJson(serializeRuns(deserializeRuns(runs, () => undefined))), runs);
  });

  it("writes every key of format 1 to logs.json", async () => {
    const logs = await new StoredFile(fixture("logs.json"), assert.fail).load();
    // These are the optional keys that the fixture lacks.
    Object.assign(logs.files[0][1], { doomed: true, closed: true });
    assert.deepEqual(toJson(serializeLogs(deserializeLogs(logs))), logs);
  });

  const good = readFileSync(fixture("marks.json"), "utf8");
  const bad = {
    "a newer format": [good.replace('"format":1', '"format":2'), /format is 2/],
    "a changed field": [good.replace('"stacks"', '"stocks"'), /damaged/],
    "half a file": [good.slice(0, 500), /JSON/],
    "another kind of value": ["null", /Ignored/],
    "a huge file": [good + " ".repeat(5_000_000), /too large/],
  };
  for (const [name, [text, reason]] of Object.entries(bad)) {
    it(`ignores ${name}, and says why`, async () => {
      const warnings = [];
      const file = new StoredFile(path.join(createTempDirectory({ "a.json": text }), "a.json"), (each) =>
        warnings.push(each),
      );
      assert.equal(await file.load(), undefined);
      assert.match(warnings[0], reason);
    });
  }

  it("keeps active incidents through a save, without a task's variables", async () => {
    const run = createRun({ terminal: {}, context: { command: "python train.py", env: { TOKEN: "secret" } } });
    const incidents = [
      addIncident(run),
      addIncident(run, { isActive: false }),
      addIncident(run, { isDismissed: true }),
    ];
    const file = new StoredFile(path.join(createTempDirectory(), "new/marks.json"), assert.fail);
    file.save(() => serializeRuns([run, createRun()]));
    await file.flush();
    const restored = deserializeRuns(await file.load(), () => undefined);
    assert.deepEqual(toJson(restored.flatMap((each) => each.incidents.map((tracked) => tracked.diagnosis))), [
      incidents[0].diagnosis,
    ]);
    assert.deepEqual(toJson(restored[0].context), { command: "python train.py" });
  });

  it("keeps the newest incidents that fit", () => {
    const incident = { excerpt: [{ text: "x".repeat(100_000), logLine: 1 }] };
    const runs = Array.from({ length: 30 }, () => addIncident(createRun(), { incident }).run);
    assert.deepEqual(
      serializeRuns(runs).map(({ id }) => id),
      runs.slice(-5).map(({ id }) => id),
    );
  });
});
