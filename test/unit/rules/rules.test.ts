import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { formatFailuresPage } from "../../../scripts/lib/failures-page.ts";
import { findReferenceEntry } from "../../../src/core/rules/reference.ts";
import { RULES } from "../../../src/core/rules/rules.ts";
import { assertWellFormed, classifyLog, listResultTexts } from "./support.ts";

const ROOT = path.join(import.meta.dirname, "../../..");
const FIXTURES = path.join(ROOT, "test/fixtures/kinds");
const KINDS = RULES.map(({ kind }) => kind);

const readProjectFile = (...parts) => readFileSync(path.join(ROOT, ...parts), "utf8");

function loadFixtures(kind, prefix) {
  const directory = path.join(FIXTURES, kind);
  const names = existsSync(directory) ? readdirSync(directory).filter((name) => name.startsWith(prefix)) : [];
  assert.notEqual(names.length, 0, `${kind} needs a ${prefix}*.log`);
  return names.map((name) => ({ name, incidents: classifyLog(readFileSync(path.join(directory, name))) }));
}

describe("the built-in rules", () => {
  it("has each kind once, and a fixture directory for no other", () => {
    assert.deepEqual(KINDS.toSorted(), readdirSync(FIXTURES).sort());
  });

  it("keeps every published kind", () => {
    const published = readProjectFile("test/fixtures/published-kinds.txt").trim().split(/\s+/);
    assert.deepEqual(
      published.filter((kind) => !KINDS.includes(kind)),
      [],
    );
  });

  it("shares no paragraph between two kinds", () => {
    const owners = new Map();
    for (const { kind, about } of RULES) {
      const readings = loadFixtures(kind, "match").map(({ incidents }) => incidents[0].reading);
      for (const paragraph of [about, ...readings.flatMap(listResultTexts)]) {
        assert.equal(owners.get(paragraph) ?? kind, kind, paragraph);
        owners.set(paragraph, kind);
      }
    }
  });

  it("is what docs/failures.md says (npm run docs)", () => {
    assert.equal(readProjectFile("docs/failures.md").replaceAll("\r\n", "\n"), formatFailuresPage());
  });

  it("has a reference entry for a kind, and none for an unknown id", () => {
    assert.equal(findReferenceEntry("memory.gpu").name, "GPU out of memory");
    assert.equal(findReferenceEntry("memory"), undefined);
  });

  for (const kind of KINDS) {
    describe(kind, () => {
      it("is in the file of its name", () => {
        assert.ok(readProjectFile("src/core/rules", `${kind.replace(".", "/")}.ts`).includes(`kind: "${kind}"`));
      });

      it("explains its fixtures", () => {
        for (const { name, incidents } of loadFixtures(kind, "match")) {
          assert.equal(incidents[0]?.kind, kind, name);
          assertWellFormed(incidents[0].reading);
        }
      });

      it("does not match similar messages", () => {
        for (const { name, incidents } of loadFixtures(kind, "lookalike")) {
          assert.ok(!incidents.some((incident) => incident.kind === kind && incident.severity === "error"), name);
        }
      });
    });
  }
});
