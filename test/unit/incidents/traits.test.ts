import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { RULES } from "../../../src/core/rules/rules.ts";
import { FAMILY_TRAITS } from "../../../src/core/rules/traits.ts";

const INCIDENT_DIRECTORY = path.join(import.meta.dirname, "../../../src/core/incidents");
const FAMILIES = [...new Set(RULES.map(({ kind }) => kind.split(".")[0]))];
/** A kind or a family's prefix, at the start of a string or of a regular expression's alternative. */
const KIND_REFERENCE = new RegExp(String.raw`["'^|:](?:custom|${FAMILIES.join("|")})(?:\.[a-z"']|\)?\\\.)`);

describe("causal traits", () => {
  it("are all that the incident layer knows about kinds", () => {
    const references = readdirSync(INCIDENT_DIRECTORY).flatMap((name) =>
      readFileSync(path.join(INCIDENT_DIRECTORY, name), "utf8")
        .split("\n")
        .filter((line) => KIND_REFERENCE.test(line))
        .map((line) => `${name}: ${line}`),
    );
    assert.deepEqual(references, []);
  });

  it("are checked by a pattern that finds ids, prefixes and regular expressions", () => {
    for (const code of ['kind === "memory.gpu"', 'kind.startsWith("python.")', String.raw`/^(?:install|python)\./`]) {
      assert.match(code, KIND_REFERENCE);
    }
  });

  it("have defaults only for families that exist", () => {
    assert.deepEqual(
      Object.keys(FAMILY_TRAITS).filter((family) => !FAMILIES.includes(family)),
      [],
    );
  });
});
