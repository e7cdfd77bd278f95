import type { TeamRule } from "../config/config.ts";
import { createCause, quoteError } from "./evidence.ts";
import { defineRule, type Rule } from "./rule.ts";

const MIN_TRIGGER_LENGTH = 3;

/** Creates a rule from an entry of `trainDoctor.rules`. It takes precedence over all built-in rules. */
export function createCustomRule({ id, match, title, explanation, link }: TeamRule): Rule {
  const literals = match.split("*").filter((literal) => literal !== "");
  const longest = literals.reduce((best, literal) => (literal.length > best.length ? literal : best), "");
  return defineRule({
    kind: `custom.${id}`,
    name: title,
    about: explanation ?? title,
    priority: 100,
    traits: { isAlwaysFatal: true },
    triggers: longest.length >= MIN_TRIGGER_LENGTH ? [longest] : [],
    match({ text }) {
      if (longest === "" || !text.includes(longest)) return undefined;
      const lines = text.split("\n");
      const index = lines.findIndex((line) => containsInOrder(line, literals));
      return index === -1 ? undefined : { text: lines[index] ?? "", index };
    },
    explain: ({ text, index }, context) => ({
      title,
      verdict: explanation ?? "The log matches a custom rule in `trainDoctor.rules`.",
      confidence: "certain",
      causes: [
        createCause(
          `The rule \`${id}\` matches this line.`,
          quoteError({ ...context, text, logLine: context.logLine + index }),
        ),
      ],
      advice: [],
      link,
    }),
  });
}

/** Custom rules match exact user-specified text, so they also apply to warnings and quoted errors. */
export function isCustomRule({ kind }: Rule): boolean {
  return kind.startsWith("custom.");
}

/** Matches each literal at its earliest offset, which is optimal and needs no backtracking. */
function containsInOrder(line: string, literals: readonly string[]): boolean {
  let offset = 0;
  for (const literal of literals) {
    const index = line.indexOf(literal, offset);
    if (index === -1) return false;
    offset = index + literal.length;
  }
  return true;
}
