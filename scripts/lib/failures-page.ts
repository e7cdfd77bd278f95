import { listReferenceEntries } from "../../src/core/rules/reference.ts";

const INTRODUCTION = `<!-- Written by \`npm run docs\` from the rules in src/core/rules. Change those, not this page. -->

# Failures

Every diagnosis has one of these kinds. The ids are stable: they are the diagnostic's code, the \`kind\` in \`--json\`, and
what \`trainDoctor.mutedKinds\` takes. \`train-doctor explain KIND\` prints an entry.

The explanation of a real failure says more than its entry here, because it reasons from that log's figures and frames.
The messages of GPUs, ROCm, MPS, TensorFlow and JAX come from library sources and public reports. None has been
reproduced on such hardware.`;

export function formatFailuresPage(): string {
  const entries = listReferenceEntries();
  const getFamily = (kind: string): string => kind.split(".")[0];
  const families = [...new Set(entries.map(({ kind }) => getFamily(kind)))];
  const contents = families.map((family) => `[${family}](#${family})`).join(" · ");
  const sections = families.flatMap((family) => [
    `## ${family}`,
    ...entries
      .filter(({ kind }) => getFamily(kind) === family)
      .map(({ kind, name, about }) => `### \`${kind}\`\n\n**${name}.** ${about}`),
  ]);
  return `${[INTRODUCTION, contents, ...sections].join("\n\n")}\n`;
}
