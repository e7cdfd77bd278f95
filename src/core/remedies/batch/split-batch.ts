import { containsFrame } from "../../resolve/model/frames.ts";
import { getDividendName, listNames } from "../../resolve/search/batch-parts.ts";
import { matchesParameter, PARAMETERS, toSnakeCase } from "../../resolve/model/parameters.ts";
import { parseFilesContaining } from "../../resolve/model/source-files.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

const DIVISIONS = ["binary_operator", "augmented_assignment"];
const DIVIDES_BY_GPUS = /\/=? ?[\w.(["']{0,60}(?:gpus|world_size)/i;

/** Returns whether the project's accumulation splits `batch` into micro-batches instead of summing several batches. */
export async function isSplitByAccumulation(batch: ValueDefinition, context: RemedyContext): Promise<boolean> {
  const trees = await parseFilesContaining(PARAMETERS.accumulation.prefilter, context.run);
  const findNodes = (...types: string[]): SyntaxNode[] => trees.flatMap((tree) => tree.findDescendants(...types));
  if (findNodes(...DIVISIONS).some((node) => dividesBatch(node, batch) && mentionsAccumulation(node.getField("right"))))
    return true;
  // A loader that takes a multiple of the setting may be cut back to the setting itself.
  return (
    !batch.isDerived && findNodes("for_statement").some((loop) => slicesBatch(loop) && containsFrame(loop, context))
  );
}

/** Returns whether the project divides `batch` by the GPU count outside the data flow to its loader. */
export async function isSplitByGpus(batch: ValueDefinition, { run }: RemedyContext): Promise<boolean> {
  const trees = await parseFilesContaining(DIVIDES_BY_GPUS, run);
  const divisions = trees
    .flatMap((tree) => tree.findDescendants(...DIVISIONS))
    .filter((node) => dividesBatch(node, batch));
  return divisions.some((node) => /gpus|world_size/i.test(node.getField("right")?.text ?? ""));
}

function dividesBatch(node: SyntaxNode, { keys }: ValueDefinition): boolean {
  if (!node.getField("operator")?.text.startsWith("/")) return false;
  return toSnakeCase(getDividendName(node) ?? "?") === toSnakeCase(keys.at(-1) ?? "");
}

/** `for part in range(accumulation_steps)` that works on the batch of the loop around it, and draws no other. */
function slicesBatch(loop: SyntaxNode): boolean {
  const [steps, outer] = [loop.getField("right"), loop.findAncestor("for_statement", "function_definition")];
  if (!steps || getCalleeLastName(steps) !== "range" || !mentionsAccumulation(steps)) return false;
  const data = outer?.getField("right");
  if (!data || data.text.includes("range(") || mentionsAccumulation(data) || loop.text.includes("next(")) return false;
  const [batch, part] = [outer, loop].map((one) => one?.getField("left")?.findDescendants("identifier").at(-1)?.text);
  return loop.findDescendants("subscript", "argument_list").some((node) => {
    const names = listNames(node);
    return [batch, part].every((name) => names.includes(name ?? "")) && mentionsAccumulation(node);
  });
}

function mentionsAccumulation(node: SyntaxNode | undefined): boolean {
  return listNames(node).some((name) => matchesParameter(PARAMETERS.accumulation, [name]));
}
