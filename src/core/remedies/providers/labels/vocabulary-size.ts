import { findLayerCalls } from "../../analysis/layers.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll } from "../../propose/candidates.ts";
import { isTokenizerCall } from "./generators.ts";
import { proposeGrowth } from "./grow-size.ts";
import { findInputIds, findNamedValues, POSITION_LOOKUP, selectFailing } from "./layers.ts";
import { applyObservedRange } from "./observed-range.ts";
import { isSymbolic, SizeEvaluator } from "./sizes.ts";
import { getBounds, inferValueRange, type ValueRange } from "./value-range.ts";

const MAX_LOOKUP_COUNT = 12;

export const vocabularySize: RemedyProvider = {
  id: "vocabulary-size",
  description: "Raises `num_embeddings` or `vocab_size` to cover the largest id",
  preconditions: {
    omitted: "The source shows no id beyond the table",
    unsafe: "The source shows only some of the ids, or after a device-side assert not the size of the vocabulary",
  },
  cost: "The embedding changes shape, so earlier checkpoints no longer load.",
  async propose(context) {
    const program = await context.getProgram();
    const lookups = selectFailing(findLayerCalls(/^Embedding(?:Bag)?$/, program), program, context);
    for (const { call, constructorCall } of lookups.slice(0, MAX_LOOKUP_COUNT)) {
      const ids = findArgument(call, "input", 0);
      const candidates = await proposeTableSize(
        findArgument(constructorCall, "num_embeddings", 0),
        ids ? [ids] : [],
        context,
      );
      if (candidates.length > 0) return candidates;
    }
    if (lookups.length > 0 || hasMatchingFrame(context, POSITION_LOOKUP)) return [];
    // Where a batch is unpacked into the model or built by a collator, the ids are those of the tokenizer.
    const ids = [...findInputIds(program), ...program.getNodes("call").filter(isTokenizerCall)];
    return proposeTableSize(findNamedValues(/^vocab_size$/, program)[0], ids, context);
  },
};

async function proposeTableSize(
  argument: SyntaxNode | undefined,
  ids: SyntaxNode[],
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const sizes = new SizeEvaluator(context, program);
  const { indexRange } = context.request;
  const size = await new SizeEvaluator(context, program).evaluate(argument);
  // Another table on the same line has failed.
  if (indexRange && size !== undefined && !isSymbolic(size) && size !== indexRange.limit) return [];
  const traced: ValueRange = [];
  for (const node of ids) traced.push(...(await inferValueRange(node, sizes)));
  const range = indexRange ? applyObservedRange(traced, indexRange) : traced;
  const current = range === traced ? size : indexRange?.limit;
  const bounds = getBounds(range);
  if (!argument || !bounds || current === undefined || bounds.maximum < current) return [];
  const detail = "An embedding with N rows takes ids from 0 to N - 1, and the data has a larger id.";
  const growth = {
    argument,
    current,
    required: bounds.maximum + 1,
    noun: "embedding size",
    detail,
    dataDefinitions: sizes.definitions,
  };
  return addUnconfirmedToAll(
    await proposeGrowth(growth, context),
    bounds.minimum < 0 && "Some ids are negative, which no table size repairs.",
    range.includes(undefined) && "The source shows only some of the ids, so a larger one may exist.",
    context.incident.reading.asynchronous &&
      isSymbolic(growth.required - current) &&
      "The size of the vocabulary is only known at run time.",
  );
}
