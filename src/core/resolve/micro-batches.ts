import type { SyntaxNode } from "../syntax/syntax-node.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { matchesParameter, PARAMETERS } from "./model/parameters.ts";
import { getInvocationContext } from "./model/invocation-context.ts";
import { parseFilesContaining } from "./model/source-files.ts";
import type { RunQuery } from "./model/definition.ts";
import { listNames } from "./search/batch-parts.ts";

const STEP_LIMIT = /^(?:max|total|num|n|train)_\w*(?:steps|iters|iterations)$/i;

/**
 * Returns the step limit or scheduler that advances on every micro-batch of a loop with `if step % accumulation`.
 * With a smaller batch and more accumulation, it then covers fewer samples.
 */
export async function findMicroBatchCounter(query: RunQuery, project: AnalysisContext): Promise<string | undefined> {
  const trees = await parseFilesContaining(
    PARAMETERS.accumulation.prefilter,
    await getInvocationContext(query, project),
  );
  const remainders = trees
    .flatMap((tree) => tree.findDescendants("binary_operator"))
    .filter((node) => node.getField("operator")?.text === "%")
    .filter((node) =>
      listNames(node.getField("right")).some((name) => matchesParameter(PARAMETERS.accumulation, [name])),
    );
  return remainders.map(findCounter).find((name) => name !== undefined);
}

function findCounter(remainder: SyntaxNode): string | undefined {
  const [update, loop] = [
    remainder.findAncestor("if_statement"),
    remainder.findAncestor("for_statement", "while_statement"),
  ];
  if (!update || !loop || !update.getField("condition")?.contains(remainder)) return undefined;
  // After `if step % accumulation: continue`, the rest of the loop runs once per update.
  if (update.findDescendants("continue_statement").length > 0) return undefined;
  const counterNames = listNames(remainder.getField("left"));
  const comparisons = loop
    .findDescendants("comparison_operator")
    .filter((node) => listNames(node).some((name) => counterNames.includes(name)));
  const isOverRange = loop.getField("right")?.text.startsWith("range(");
  const bounds = [...(isOverRange ? [loop.getField("right")] : []), ...comparisons].map(listNames);
  const limit = bounds
    .filter((names) => !names.some((name) => matchesParameter(PARAMETERS.accumulation, [name])))
    .flat()
    .find((name) => STEP_LIMIT.test(name));
  const scheduler = loop
    .findDescendants("call")
    .find((call) => /sched\w{0,10}\.step$/i.test(call.getField("function")?.text ?? "") && !update.contains(call));
  return limit ?? scheduler?.getField("function")?.text;
}
