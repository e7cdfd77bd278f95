import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { applyEdits } from "../../src/core/text/text.ts";
import { diagnoseLog, ROOT } from "../support/project.ts";

const CASES = path.join(import.meta.dirname, "../fixtures/cases");
// A case that lists `files` without a workspace needs only their lines to exist.
const BLANK_FILE = "\n".repeat(20_000);

for (const group of ["reports", "recorded", "fixes", "regressions"]) {
  describe(`labelled cases: ${group}`, () => {
    for (const name of readdirSync(path.join(CASES, group))) it(name, () => checkCase(path.join(CASES, group, name)));
  });
}

async function checkCase(directory) {
  const spec = JSON.parse(readFileSync(path.join(directory, "case.json"), "utf8"));
  const { expect, command, cwd, exitCode, base, files: names = [] } = spec;
  // A case's own files replace those of its base workspace.
  const workspaces = [...(base ? [path.join(CASES, "bases", base)] : []), path.join(directory, "workspace")].filter(
    existsSync,
  );
  const files = Object.fromEntries(
    workspaces.length > 0 ? workspaces.flatMap(readFiles) : names.map((name) => [name, BLANK_FILE]),
  );
  const run = { command, exitCode, cwd: path.posix.join(ROOT, cwd ?? "") };
  const diagnoses = await diagnoseLog(readFileSync(path.join(directory, "output.log")), files, run);
  if (expect === null) {
    assert.deepEqual(
      diagnoses.filter(({ incident }) => incident.severity === "error"),
      [],
    );
    return;
  }
  assert.ok(diagnoses.length > 0, "no incident");
  const [{ incident, placement, remedies }] = diagnoses;
  checkKind(incident, expect);
  checkFrame(placement, expect);
  checkRemedies(remedies, expect);
  for (const expected of expect.edits ?? []) {
    const first = remedies.find(({ id }) => id === expected.remedy);
    assert.ok(first && makesEdit(first, expected, files), `the first ${expected.remedy} is not the expected edit`);
  }
  for (const { file, pattern } of expect.keeps ?? []) {
    for (const { edits } of remedies) {
      const fileEdits = edits.filter((edit) => edit.file === `${ROOT}/${file}`);
      assert.match(applyEdits(files[file], fileEdits), new RegExp(pattern, "m"));
    }
  }
}

function readFiles(directory) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = entries.map((entry) => path.join(entry.parentPath, entry.name));
  return paths.map((file) => [path.relative(directory, file).replaceAll(path.sep, "/"), readFileSync(file, "utf8")]);
}

function checkKind({ kind, severity }, expect) {
  const refined = expect.kind.includes("python.exception") && kind.startsWith("python.");
  assert.ok(refined || expect.kind.includes(kind), `${kind}, expected ${expect.kind.join(" or ")}`);
  assert.equal(severity, "error");
}

function checkFrame({ location }, { frame }) {
  const found =
    location?.basis === "frame" ? { file: path.posix.relative(ROOT, location.file), line: location.start.line } : null;
  assert.deepEqual(found, frame);
}

function checkRemedies(remedies, { remedies: expected = [], avoid = [], noEdits = [] }) {
  const ids = [...new Set(remedies.map(({ id }) => id))];
  assert.deepEqual(ids.slice(0, expected.length), expected);
  for (const id of avoid) assert.ok(!ids.includes(id), `${id} is offered`);
  for (const { id, edits } of remedies) if (noEdits.includes(id)) assert.deepEqual(edits, []);
}

function makesEdit(remedy, expected, files) {
  if (expected.alternative && makesEdit(remedy, { remedy: expected.remedy, ...expected.alternative }, files))
    return true;
  const allowed = [expected.file, ...(expected.also ?? [])].map((file) => `${ROOT}/${file}`);
  const own = remedy.edits.filter(({ file }) => file === allowed[0]);
  if (remedy.id !== expected.remedy || own.length === 0 || remedy.edits.some(({ file }) => !allowed.includes(file)))
    return false;
  const [, byteOrderMark, text] = /^(\uFEFF?)([^]*)$/.exec(files[expected.file]);
  const after = byteOrderMark + applyEdits(text, own);
  return new RegExp(expected.after, "m").test(after) && !(expected.not && new RegExp(expected.not, "m").test(after));
}
