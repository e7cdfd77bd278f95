import { createCause, findContextLine } from "./evidence.ts";
import type { Cause } from "./result.ts";
import type { MatchContext } from "./rule.ts";

export type KnownProblem = [pattern: RegExp, reason: string, advice: string];

/** Returns the first of `problems` that matches the error or a context line. */
export function findKnownProblem(
  context: MatchContext,
  problems: readonly KnownProblem[],
): { cause: Cause; advice: string } | undefined {
  for (const [pattern, reason, advice] of problems) {
    const line = findContextLine(context, pattern);
    if (line) return { cause: createCause(reason, line), advice };
  }
  return undefined;
}
