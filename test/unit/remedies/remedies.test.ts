import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { formatFixesPage } from "../../../scripts/lib/fixes-page.ts";
import { formatUnknownReason } from "../../../src/core/remedies/analysis/definitions.ts";
import { PROVIDERS } from "../../../src/core/remedies/providers/index.ts";
import { formatRerunCommand } from "../../../src/core/remedies/rerun-command.ts";
import { EXAMPLES } from "./cases/index.ts";
import { getTextAfter, applyRemedy, getTextBefore, mapValues, findExampleRemedies } from "./example.ts";

const forPythonFiles = (change) => (text, name) => (/\.py$|#cell=/.test(name) ? change(text) : text);

/** Each changes the text before and after the remedy alike. */
const VARIATIONS = {
  CRLF: (text) => (text.indexOf("\n") === text.length - 1 ? text : text.replaceAll("\n", "\r\n")),
  tabs: forPythonFiles((text) => (/^ {4}/m.test(getTextBefore(text)) ? text.replaceAll("    ", "\t") : text)),
  "no final newline": (text) => text.replace(/\n$/, ""),
  "non-ASCII text": forPythonFiles((text) => `# 训练 é 🚀\n${text}`.replace(/¶(?=step\()/, '¶"🚀"; ')),
};

/** Examples of these remedies assert `applicability` only where they state it. The others default to `safe`. */
const EXPLICIT_APPLICABILITY_IDS =
  /^(?:full-precision|bf16|lower-size|gradient-checkpointing|expandable-segments|drop-last)$/;

describe("remedies", () => {
  for (const example of EXAMPLES) {
    it(`${example.request.id} ${example.name}`, async () => {
      const { files, run, remedies } = await findExampleRemedies(example);
      const [first] = remedies;
      assert.deepEqual(applyRemedy(files, first), mapValues(example.files, getTextAfter));
      const outcome = !first ? "nothing" : first.edits.length === 0 && !first.rerun ? "advice" : undefined;
      assert.equal(outcome, example.outcome);
      assert.equal(first?.rerun && formatRerunCommand(run.command, first.rerun, "bash"), example.rerun);
      const applicability =
        example.applicability ?? (EXPLICIT_APPLICABILITY_IDS.test(example.request.id) ? undefined : "safe");
      if (!outcome && applicability) assert.equal(first.applicability, applicability, first.unconfirmed.join(" "));
      if (example.provenance) assert.equal(first.provenance, example.provenance);
      if (example.unknownReason)
        assert.ok(first.detail.endsWith(formatUnknownReason(example.unknownReason)), first.detail);
      if (example.title) assert.equal(first.title, example.title);
      for (const { title, detail, cost } of remedies) assert.doesNotMatch(title + detail + cost, /undefined|NaN/);
    });
  }

  const editing = EXAMPLES.filter(({ files }) => Object.values(files).some((text) => text.includes("«")));

  for (const [name, applyVariation] of Object.entries(VARIATIONS)) {
    it(`makes the same edits in files with ${name}`, async () => {
      for (const example of editing) {
        const varied = { ...example, files: mapValues(example.files, applyVariation) };
        const { files, remedies } = await findExampleRemedies(varied);
        assert.deepEqual(applyRemedy(files, remedies[0]), mapValues(varied.files, getTextAfter));
      }
    });
  }

  it("edits no file that would be damaged by saving", async () => {
    for (const example of editing) {
      const { remedies } = await findExampleRemedies(example, { editable: false });
      assert.deepEqual(
        remedies.flatMap(({ edits }) => edits),
        [],
      );
      assert.match(remedies[0].detail, /by hand/);
    }
  });

  it("edits no file that counts as a library", async () => {
    for (const example of editing.filter(({ files }) => !Object.keys(files)[0].includes("#cell="))) {
      const { remedies } = await findExampleRemedies(example, { config: { libraryPaths: ["**"] } });
      assert.deepEqual(
        remedies.flatMap(({ edits }) => edits),
        [],
      );
    }
  });

  it("has a current reference in docs/fixes.md (run `npm run docs`)", () => {
    const page = readFileSync(new URL("../../../docs/fixes.md", import.meta.url), "utf8");
    assert.equal(page, formatFixesPage(page));
  });

  it("has an example of each remedy's edit", () => {
    assert.deepEqual(
      new Set(editing.map(({ request }) => request.id)),
      new Set(Object.keys(PROVIDERS).filter((id) => id !== "inspect")),
    );
    for (const [id, provider] of Object.entries(PROVIDERS)) assert.equal(provider.id, id);
  });
});
