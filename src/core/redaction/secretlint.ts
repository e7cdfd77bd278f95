import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { SensitiveRange } from "./sensitive-range.ts";

/** The part of secretlint's rule interface that the preset uses on text. */
interface TextRule {
  meta: { id: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string; filePath: string; ext: string }): void };
}

/** Untrusted text must not be able to disable rules with a `secretlint-disable` comment. */
const TEXT_RULES = (rules as unknown as TextRule[]).filter(({ meta }) => !meta.id.endsWith("filter-comments"));

/**
 * Returns the ranges that secretlint's recommended rules report in `content`. The rules are called directly, because
 * secretlint's engine is asynchronous and imports the file system.
 */
export function findSecretlintRanges(content: string): SensitiveRange[] {
  const ranges: SensitiveRange[] = [];
  for (const rule of TEXT_RULES) {
    rule
      .create(
        { createTranslator: () => () => {}, report: ({ range: [start, end] }) => ranges.push({ start, end }) },
        {},
      )
      .file({ content, filePath: "report.txt", ext: ".txt" });
  }
  return ranges;
}
