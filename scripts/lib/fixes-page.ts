import { readFileSync } from "node:fs";
import path from "node:path";
import type { RemedyProvider } from "../../src/core/remedies/model/provider.ts";
import { PROVIDER_FAMILIES } from "../../src/core/remedies/providers/index.ts";

const START_MARKER = "<!-- Written by `npm run docs` from src/core/remedies/providers, down to the end marker. -->";
const END_MARKER = "<!-- End of the generated reference. -->";
const TABLE_HEADER = "| Id | Change | Cost | Not listed | Unsafe | Run on |\n| --- | --- | --- | --- | --- | --- |";
/** Each file of test/torch, and the label of the remedies whose id it names. */
const TORCH_TESTS = { "one-process.test.ts": "CPU", "two-ranks.test.ts": "2 ranks" };

/** Returns `page` with the text between its two markers replaced by the reference of the providers. */
export function formatFixesPage(page: string): string {
  const [start, end] = [page.indexOf(START_MARKER), page.indexOf(END_MARKER)];
  if (start === -1 || end < start) throw new Error(`docs/fixes.md must contain ${START_MARKER} and ${END_MARKER}`);
  const sections = Object.entries(PROVIDER_FAMILIES).map(([family, providers]) =>
    [`### ${family}\n`, TABLE_HEADER, ...Object.values(providers).map(formatRow)].join("\n"),
  );
  return [page.slice(0, start) + START_MARKER, ...sections, page.slice(end)].join("\n\n");
}

function formatRow({
  id,
  description,
  cost,
  preconditions: { omitted = "", unsafe = "" } = {},
}: RemedyProvider): string {
  const testLabels = Object.entries(TORCH_TESTS)
    .filter(([file]) =>
      readFileSync(path.join(import.meta.dirname, "../../test/torch", file), "utf8").includes(`"${id}"`),
    )
    .map(([, label]) => label);
  return `| ${[`\`${id}\``, description, cost, omitted, unsafe, testLabels.join(", ")].join(" | ")} |`;
}
