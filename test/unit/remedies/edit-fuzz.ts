import assert from "node:assert/strict";
import * as fc from "fast-check";
import { PROVIDERS } from "../../../src/core/remedies/providers/index.ts";
import { formatRerunCommand } from "../../../src/core/remedies/rerun-command.ts";
import { hasNoNewSyntaxErrors } from "../../../src/core/syntax/syntax-errors.ts";
import { ROOT } from "../../support/project.ts";
import { EXAMPLES } from "./cases/index.ts";
import { applyRemedy, getTextBefore, mapValues, findExampleRemedies } from "./example.ts";

const PIECES = [
  ..."\n\t (),:;=#\"'\\$0é🚀",
  "\r\n",
  "\\\n",
  '"""',
  "  # note\n",
  "**kw",
  "*a, ",
  "-1",
  "1e99",
  "9".repeat(30),
];
const LINES = EXAMPLES.flatMap(({ files }) =>
  Object.values(files).flatMap((text) => getTextBefore(text).split(/(?<=\n)/)),
);

const mutation = fc.record({
  at: fc.nat(),
  cut: fc.constantFrom(0, 0, 0, 1, 2, 9),
  text: fc.oneof(fc.constantFrom("", ...PIECES), fc.constantFrom(...LINES)),
});

const requestFacts = fc.record(
  { shrink: fc.double(), port: fc.integer(), device: fc.nat(9), deviceCount: fc.nat(9), global: fc.string() },
  { requiredKeys: [] },
);

const mutated = fc
  .tuple(
    fc.constantFrom(...EXAMPLES),
    fc.array(mutation, { maxLength: 4 }),
    fc.constantFrom(...Object.keys(PROVIDERS)),
    requestFacts,
  )
  .map(([example, mutations, id, facts]) => ({
    ...example,
    request: [example.request, { id, ...facts }],
    files: mapValues(example.files, (text) => mutations.reduce(mutate, getTextBefore(text))),
  }));

/**
 * Asks for remedies in damaged copies of the examples. Nothing may throw, and every edit must change its file and leave
 * it parsing. `see` gets each edited file, for a second opinion. Returns how many there were.
 */
export async function fuzzEdits({ seed, runs }, onRemedy?) {
  let edited = 0;
  const property = fc.asyncProperty(mutated, async (example) => {
    const { files, project, run, remedies } = await findExampleRemedies(example);
    for (const remedy of remedies) {
      assert.doesNotMatch(remedy.title, /NaN|Infinity|undefined/);
      if (remedy.rerun)
        assert.notEqual(formatRerunCommand(run.command, remedy.rerun, "bash") ?? run.command, run.command);
      const changed = Object.entries(applyRemedy(files, remedy)).filter(([name, text]) => text !== files[name]);
      assert.equal(changed.length, new Set(remedy.edits.map(({ file }) => file)).size);
      for (const [name, text] of changed) {
        assert.ok(await hasNoNewSyntaxErrors(`${ROOT}/${name}`, text, project), text);
        onRemedy?.(name, files[name], text);
        edited += 1;
      }
    }
  });
  await fc.assert(property, { seed, numRuns: runs });
  return edited;
}

/** Whole lines go in between lines, so that many results are still valid programs. */
function mutate(text, { at: index, cut, text: piece }) {
  const offset = index % (text.length + 1);
  const isLine = piece.length > 10 && piece.endsWith("\n");
  const start = isLine ? text.lastIndexOf("\n", offset) + 1 : offset;
  return text.slice(0, start) + piece + text.slice(start + (isLine ? 0 : cut));
}
