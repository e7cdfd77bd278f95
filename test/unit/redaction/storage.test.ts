import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { matchesRedacted } from "../../../src/core/redaction/marker.ts";
import { formatRerunCommand } from "../../../src/core/remedies/rerun-command.ts";
import { trackEdits } from "../../../src/editor/runs/track-edits.ts";
import { LogOffsetStore } from "../../../src/editor/logs/offset-store.ts";
import { StorageRedactor } from "../../../src/editor/storage/redaction.ts";
import { deserializeRuns, serializeRuns } from "../../../src/editor/runs/serialization.ts";
import { StoredFile } from "../../../src/editor/storage/stored-file.ts";
import { createTempDirectory } from "../../support/files.ts";
import { SECRET } from "./secrets.ts";

const readFixture = (name) =>
  readFileSync(path.join(import.meta.dirname, "../../fixtures/storage/format-1", name), "utf8");
const COMMAND = `python /home/uname/train.py --api-key ${SECRET} --batch-size 64`;
const REDACTED_COMMAND = COMMAND.replace(SECRET, "__REDACTED__");

describe("redaction of stored data", () => {
  const statement = `connect(password='${SECRET}', retries=3)`;
  const text = readFixture("marks.json").replaceAll("python train.py", COMMAND).replaceAll("/work", "/home/uname");
  const original = JSON.parse(text.replaceAll(/raise RuntimeError\(.*?\)/g, statement)).data;
  const restore = (data) => deserializeRuns(data, () => undefined);
  const save = (runs) => new StorageRedactor().redactRuns(serializeRuns(runs));

  it("changes nothing in marks.json but the secrets, also in a second save", async () => {
    const expected = JSON.parse(JSON.stringify(original).replaceAll(SECRET, "__REDACTED__"));
    const saved = await save(restore(original));
    assert.deepEqual(JSON.parse(JSON.stringify(saved)), expected);
    assert.deepEqual(await save(restore(saved)), saved);
  });

  it("finds a moved line that contains a secret, and detects an edit to it", async () => {
    const [mark] = restore(await save(restore(original)))[0].incidents;
    const follow = (source) => {
      const lineAt = (line) => (line === 8 ? `        ${source}` : "");
      return trackEdits(mark.diagnosis.placement, mark.sourceLines, { path: "/home/uname/train.py", getLine: lineAt });
    };
    assert.deepEqual([follow(statement).edited, follow(statement).placement.location.start.line], [false, 8]);
    assert.equal(follow(statement.replace("retries=3", "retries=4")).edited, true);
  });

  it("builds no rerun command from a redacted command", () => {
    assert.equal(formatRerunCommand(COMMAND, undefined, "bash"), COMMAND);
    assert.equal(formatRerunCommand(REDACTED_COMMAND, undefined, "bash"), undefined);
  });

  it("redacts the commands in logs.json, and not those in memory", async () => {
    const storage = new StoredFile(
      path.join(createTempDirectory({ "a.json": readFixture("logs.json") }), "a.json"),
      assert.fail,
    );
    const ledger = new LogOffsetStore(storage);
    await ledger.load();
    const writers = [ledger.jobs[0].writer, [...ledger.files.values()][0].writer];
    for (const writer of writers) writer.label = writer.context.command = COMMAND;
    ledger.save();
    await storage.flush();
    const { jobs, files } = await storage.load();
    for (const { label, context } of [jobs[0].owner, files[0][1].owner]) {
      assert.deepEqual([label, context.command], [REDACTED_COMMAND, REDACTED_COMMAND]);
    }
    assert.equal(ledger.jobs[0].writer.context.command, COMMAND);
  });

  for (const [text, pattern, expected] of [
    ["a=1 b=2", "a=§ b=§", true],
    ["a=1 c=2", "a=§ b=§", false],
    ["aba", "ab§ba", false],
    [undefined, "§", false],
  ]) {
    it(`compares ${text} with ${pattern}`, () => {
      assert.equal(matchesRedacted(text, pattern.replaceAll("§", "__REDACTED__")), expected);
    });
  }
});
