import type { Line } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { quoteError } from "./evidence.ts";
import type { LossTrend } from "./learning/loss-trend.ts";
import { toRuleResult, type Explanation } from "./explanation.ts";
import type { RuleResult } from "./result.ts";
import { DEFAULT_TRAITS, FAMILY_TRAITS, type CausalTraits } from "./traits.ts";

/** A rule's input: one exception, or one line outside any traceback. */
export interface MatchContext {
  /** `Type: message` for an exception, otherwise the line. */
  text: string;
  logLine: number;
  /** Undefined for a standalone line. */
  failure?: ParsedException;
  /** The failures that wrap or follow from `failure`, innermost first. */
  outer: readonly ParsedException[];
  /** The lines of the same run that contain any rule's `triggers` or `contextTriggers`. */
  contextLines: readonly Line[];
  /** Set only for the line at which sampled losses established a trend. */
  lossTrend?: LossTrend;
}

export interface RuleSpec<Facts> {
  kind: string;
  /** A name and a few sentences for the reference. */
  name: string;
  about: string;
  /** Among rules that match, the highest wins. 0 by default; a family's catch-all is negative. */
  priority?: number;
  /** Literals that select the standalone lines passed to `match`. Without them, only exceptions are passed. */
  triggers?: readonly string[];
  /** Literals that select non-error lines for `MatchContext.contextLines`. */
  contextTriggers?: readonly string[];
  match(context: MatchContext): Facts | undefined;
  /** How the failure relates to others in its run. */
  traits?: Partial<CausalTraits> | ((facts: Facts, context: MatchContext) => Partial<CausalTraits>);
  explain(facts: Facts, context: MatchContext): Explanation;
}

/** A rule with its `Facts` type erased. The explanation is computed lazily. */
export interface Rule extends Required<Omit<RuleSpec<unknown>, "match" | "traits" | "explain">> {
  match(context: MatchContext): RuleMatch | undefined;
}

export interface RuleMatch {
  traits: CausalTraits;
  explain(): RuleResult;
}

export function defineRule<Facts>(spec: RuleSpec<Facts>): Rule {
  const { kind, name, about, priority = 0, traits, triggers = [], contextTriggers = [] } = spec;
  const defaults = { ...DEFAULT_TRAITS, ...FAMILY_TRAITS[getFamily(kind)] };
  const match: Rule["match"] = (context) => {
    const facts = spec.match(context);
    if (facts === undefined) return undefined;
    const overrides = typeof traits === "function" ? traits(facts, context) : traits;
    return {
      traits: { ...defaults, ...overrides },
      explain: () => toRuleResult(spec.explain(facts, context), quoteError(context)),
    };
  };
  return { kind, name, about, priority, triggers, contextTriggers, match };
}

export function getFamily(kind: string): string {
  return kind.slice(0, kind.indexOf("."));
}
