import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { findLoaders } from "../../resolve/call-sites.ts";
import { findArgument, getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { replaceNode } from "../edit/splice.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";
import { getIntegerValue } from "../analysis/definitions.ts";

const DETAIL = "Only the evaluation loader changes, so training stays as it is.";
export const EVALUATION_COST = "Evaluation takes longer. Its results stay the same.";

/** Lowers an evaluation batch that has no setting of its own: a multiple of the training batch, or the whole set. */
export async function proposeComputedBatch(
  training: ValueDefinition | undefined,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const loaders = (await findLoaders(context.query, context.project)).filter(
    ({ split: purpose }) => purpose === "eval",
  );
  const size = loaders[0] && findArgument(loaders[0].call, "batch_size", 1);
  const smaller = size && formatSmallerExpression(size, getIntegerValue(training));
  if (!size || !smaller) return [];
  const action = `Lower the evaluation batch from ${size.text} to ${smaller}`;
  return [
    { action, subject: "evaluation", detail: DETAIL, cost: EVALUATION_COST, edits: [replaceNode(size, smaller)] },
  ];
}

function formatSmallerExpression(size: SyntaxNode, trainingSize: number | undefined): string | undefined {
  if (size.type === "call" && getCalleeLastName(size) === "len") return trainingSize?.toString();
  if (size.getField("operator")?.text !== "*") return undefined;
  const operands = [size.getField("left"), size.getField("right")];
  const [factor, base] = operands[0]?.type === "integer" ? operands : operands.toReversed();
  const half = Math.floor(Number(factor?.text) / 2);
  if (!base || !(half >= 1)) return undefined;
  return half === 1 ? base.text : `${base.text} * ${half}`;
}
