import { containsFrame } from "../../resolve/model/frames.ts";
import { getAccessPath } from "../../resolve/python/literals.ts";
import { matchesParameter, PARAMETERS } from "../../resolve/model/parameters.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { findLoaders } from "../../resolve/call-sites.ts";
import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";
import { estimateBatchDivisor, roundUpToPowerOfTwo } from "./batch-limits.ts";
import { WEIGHT_UPDATE } from "../analysis/evaluation.ts";
import { findExpressionDefinitions } from "../analysis/definitions.ts";

/** Returns the batch of a phase that reads no loader and trains nothing, such as sampling: the one that its loop names. */
export async function findLoopBatch(
  training: ValueDefinition | undefined,
  context: RemedyContext,
): Promise<ValueDefinition[]> {
  const { query, project } = context;
  const file = query.frames?.[0]?.file;
  if (file === undefined || (await findLoaders(query, project)).length > 0) return [];
  const loops = (await parsePython(file, project))?.findDescendants("for_statement") ?? [];
  const loop = loops.findLast((node) => containsFrame(node, context));
  if (!loop || WEIGHT_UPDATE.test(loop.text)) return [];
  const [size, ...others] = loop.findDescendants("attribute", "subscript").filter(isBatchName);
  if (!size || others.some(({ text }) => text !== size.text)) return [];
  // Under another name it may be a total that the loop only counts with, and not another section's batch.
  const hasSameKey = getAccessPath(size)?.at(-1) === training?.keys.at(-1);
  return !training || hasSameKey ? findExpressionDefinitions(size, context) : [];
}

/** Returns whether lowering `batch` would fail an assertion that it is a multiple of `training`. */
export async function violatesDivisibility(
  batch: ValueDefinition,
  training: ValueDefinition,
  { query, project, request }: RemedyContext,
): Promise<boolean> {
  const file = query.frames?.[0]?.file;
  const lowered = Number(batch.value) / roundUpToPowerOfTwo(estimateBatchDivisor(request, false));
  if (file === undefined || lowered % Number(training.value) === 0) return false;
  const assertions = (await parsePython(file, project))?.findDescendants("assert_statement") ?? [];
  return assertions
    .flatMap((assertion) => assertion.findDescendants("binary_operator"))
    .some(({ children: [left, operator, right] }) => operator?.text === "%" && isBatchName(left) && isBatchName(right));
}

function isBatchName(node: SyntaxNode | undefined): boolean {
  const keys = getAccessPath(node) ?? [];
  return keys.at(-1) !== "batch" && matchesParameter(PARAMETERS["train-batch"], keys);
}
