import type { LogExcerpt } from "../log/stream/line.ts";
import { createCause, filterTruthy, type ConditionalList } from "./evidence.ts";
import type { RemedyRequest } from "./remedy-request.ts";
import type { Cause, RuleResult } from "./result.ts";

/** A `RuleResult` as a rule writes it. */
export interface Explanation extends Omit<RuleResult, "causes" | "advice" | "remedies"> {
  /** Most likely first. If no cause has evidence, the error itself is the evidence for the first. */
  causes: ConditionalList<Cause | string | [text: string, ...evidence: (LogExcerpt | undefined)[]]>;
  advice: string | ConditionalList<string>;
  remedies?: ConditionalList<RemedyRequest>;
}

export function toRuleResult(explanation: Explanation, error: LogExcerpt): RuleResult {
  const causes = filterTruthy(explanation.causes).map((cause) => {
    if (typeof cause === "string") return createCause(cause);
    return Array.isArray(cause) ? createCause(...cause) : cause;
  });
  if (causes[0] && causes.every(({ evidence }) => evidence.length === 0))
    causes[0] = createCause(causes[0].text, error);
  const advice = filterTruthy([explanation.advice].flat());
  return { ...explanation, causes, advice, remedies: filterTruthy(explanation.remedies ?? []) };
}

/** The part of a hang's `Explanation` that does not depend on the positions of its processes. */
export type HangExplanation = Omit<Explanation, "causes"> & { causes: string[] };
