import { isCustomRule } from "./custom-rule.ts";
import { isQuotedError } from "./quoted-error.ts";
import type { MatchContext, Rule, RuleMatch } from "./rule.ts";

export interface Classification extends RuleMatch {
  rule: Rule;
}

/** Returns the matching rule with the highest priority. Ties go to the earliest in `rules`. */
export function classify(context: MatchContext, rules: readonly Rule[]): Classification | undefined {
  const isStandaloneLine = context.failure === undefined;
  const isQuoted = isStandaloneLine && isQuotedError(context.text);
  let best: Classification | undefined;
  for (const rule of rules) {
    if (best && rule.priority <= best.rule.priority) continue;
    if (isQuoted && !isCustomRule(rule)) continue;
    if (isStandaloneLine && !rule.triggers.some((trigger) => context.text.includes(trigger))) continue;
    const match = rule.match(context);
    if (match) best = { rule, ...match };
  }
  return best;
}
