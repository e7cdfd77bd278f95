import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { ValueDefinition } from "../model/definition.ts";
import {
  flatMapAsync,
  markUncertain,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { findCallSites } from "../python/callers.ts";
import { isReachable } from "../python/conditions.ts";
import { getParameterName, getParameters } from "../python/definitions.ts";
import { findWrites } from "../python/writes.ts";

/** Returns whether a method stores one of its own arguments in the attribute that the steps name. */
export function isSetter(method: SyntaxNode, steps: AccessPath): boolean {
  const parameters = getParameters(method).map(getParameterName);
  return findWrites("self", method).some(
    ({ kind, target, value }) =>
      kind === "assign" &&
      parameters.includes(value?.text ?? "") &&
      target.length === steps.length + 1 &&
      steps.every((step, index) => step === target[index + 1]),
  );
}

/** Returns an attribute's definitions after `setters` may have replaced the constructor's `initial` value. */
export async function applySetters(
  setters: SyntaxNode[],
  initial: ValueDefinition[],
  traceMethodWrites: (method: SyntaxNode) => TraceResult,
  context: TraceContext,
): TraceResult {
  const { run } = context;
  const isEntryUnseen = run.isInferred && run.query.script === undefined;
  let found = initial;
  for (const setter of setters) {
    const calls = await flatMapAsync(await findCallSites(setter, run), async (call) => {
      const isExecuted = await isReachable(call, undefined, { ...context, callStack: [] });
      // A call in a loop is a schedule, which starts from the constructor's value.
      return isExecuted === false
        ? []
        : [isExecuted === true && !call.findAncestor("for_statement", "while_statement")];
    });
    if (calls.length === 0 && !isEntryUnseen) continue;
    const set = (await traceMethodWrites(setter)).filter(({ value }) => value !== null);
    if (set.length === 0) continue;
    if (calls.includes(true) && set.every(({ isCertain }) => isCertain)) found = set;
    else found = markUncertain(calls.length > 0 && !calls.includes(true) ? [...found, ...set] : [...set, ...found]);
  }
  return found;
}
