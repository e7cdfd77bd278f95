import { findLayerCalls } from "../../analysis/layers.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findDependencies, getCalleeName } from "../../../resolve/flow/queries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { findArgument, getLastName, getPositionalArguments, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getIntegerValue } from "../../analysis/definitions.ts";
import { findNamedDefinitions } from "../../analysis/named-definitions.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { setArgument } from "../../edit/arguments.ts";
import { combineChanges, type RemedyCandidate, type RemedyContext, type RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeEdits, proposeForEach, proposeValue } from "../../propose/candidates.ts";
import { isTokenizerCall } from "./generators.ts";
import { proposeGrowth } from "./grow-size.ts";
import { inferLastDimension } from "./last-dimension.ts";
import { findInputIds, findNamedValues, findTransformersModels, POSITION_LOOKUP, selectFailing } from "./layers.ts";
import { findSizeDefinition, isSymbolic, SizeEvaluator } from "./sizes.ts";

const POSITION_NAME = /(?:^|_)(?:pos|positions?|positional|w?pe)(?:_|$)/i;
const LENGTH_NAME =
  /(?:^|_)(?:(?:seq|sequence|max|context|ctx|window|chunk|input|doc|text)_?len(?:gth)?|(?:block|context|window|chunk)_size|max_tokens|window|context|bptt)$/i;
const TABLE_SIZE_KEY = /^(?:max_position_embeddings|n_positions)$/;
const DETAIL = "The sequences are longer than the model's position table.";

export const positionLimit: RemedyProvider = {
  id: "position-limit",
  description:
    "Enlarges the position table of a model that is trained from scratch, or truncates the inputs of a pretrained one",
  preconditions: {
    omitted: "Neither the log nor the source shows sequences longer than the table",
    unsafe: "The source has several lengths beyond the table, or pretrained weights are loaded into the enlarged table",
  },
  cost: "The position table changes shape, so earlier checkpoints no longer load.",
  async propose(context) {
    const sizes = new SizeEvaluator(context, await context.getProgram());
    const tables = await findTableSizes(sizes);
    const allTables = tables.length > 0 ? tables : await findConfiguredTableSizes(context);
    return allTables.length > 0 ? proposeLargerTable(allTables, sizes) : proposeTruncation(sizes);
  },
};

interface Size {
  node: SyntaxNode;
  value: number;
}

/** The size of a position table: an expression, or an entry of a configuration file that only a library reads. */
type TableSize = Size | { definition: ValueDefinition; value: number };

async function findConfiguredTableSizes(context: RemedyContext): Promise<TableSize[]> {
  const { positionCount } = context.request;
  if (isTokenLookup(context)) return [];
  return (await findNamedDefinitions(TABLE_SIZE_KEY, context)).flatMap((definition) => {
    const value = getIntegerValue(definition);
    return value !== undefined && value === (positionCount ?? value) ? [{ definition, value }] : [];
  });
}

function isTokenLookup(context: RemedyContext): boolean {
  const isLookup = hasMatchingFrame(context, /nn\/modules\/sparse\.py/) && !context.incident.reading.asynchronous;
  return isLookup && !hasMatchingFrame(context, POSITION_LOOKUP);
}

/** Returns the size arguments of the position tables that can have failed. */
async function findTableSizes(sizes: SizeEvaluator): Promise<Size[]> {
  const { program, context } = sizes;
  const { positionCount } = context.request;
  const isTableName = (call: SyntaxNode): boolean =>
    hasPositionName(call) ||
    /Position|Rotary|Sinusoid/.test(call.findAncestor("class_definition")?.getField("name")?.text ?? "");
  const lookups = selectFailing(findLayerCalls(/^Embedding$/, program), program, context);
  const embeddings = lookups.filter(
    ({ call, constructorCall }) => hasPositionName(constructorCall) || isIndexedByPosition(call, program),
  );
  // A sliced table fails in the addition, and that error gives its size.
  const tensors =
    positionCount === undefined
      ? []
      : findCalls(/^(?:zeros|empty|randn|arange|Embedding)$/, program).filter(isTableName);
  const nodes = [
    ...embeddings.map(({ constructorCall }) => findArgument(constructorCall, "num_embeddings", 0)),
    ...tensors.flatMap((call) =>
      getPositionalArguments(call).slice(0, call.text.includes("(1,") || call.text.includes("(0,") ? 2 : 1),
    ),
    ...(isTokenLookup(context) ? [] : findNamedValues(TABLE_SIZE_KEY, program)),
  ];
  const tables = await evaluateSizes(nodes, sizes);
  return tables.filter(({ value }) => value === (positionCount ?? value));
}

function hasPositionName(call: SyntaxNode): boolean {
  return POSITION_NAME.test(getLastName(call.findAncestor("assignment")?.getField("left")));
}

function isIndexedByPosition(call: SyntaxNode, program: Program): boolean {
  const index = findArgument(call, "input", 0);
  const owner = call.findAncestor("function_definition");
  return (index ? findDependencies(index, program) : []).some(
    (node) => node.type === "call" && owner?.contains(node) && getCalleeName(node, program) === "arange",
  );
}

async function proposeLargerTable(tables: TableSize[], sizes: SizeEvaluator): Promise<RemedyCandidate[]> {
  const { program, context } = sizes;
  const { sequenceLength } = context.request;
  const current = Math.min(...tables.map(({ value }) => value));
  const dataSizes = new SizeEvaluator(context, program);
  const traced = await traceInputLengths(dataSizes);
  const named = traced.length > 0 ? [] : await findNamedLengths(sizes);
  const lengths = new Set([...traced, ...named.map(({ value }) => value)].filter((value) => value > current));
  // A padded batch can be shorter than the configured maximum, which a later batch may reach.
  const required = Math.max(
    sequenceLength ?? 0,
    ...(lengths.size === 1 || sequenceLength === undefined ? lengths : []),
  );
  if (required <= current) return [];
  const dataDefinitions = dataSizes.definitions;
  const candidates = await proposeForEach(
    tables.filter(({ value }) => value === current),
    (table) =>
      "definition" in table
        ? proposeValue(table.definition, required, { detail: DETAIL }, context)
        : proposeGrowth(
            { argument: table.node, current, required, noun: "position count", detail: DETAIL, dataDefinitions },
            context,
          ),
  );
  return addUnconfirmedToAll(
    candidates.slice(0, 1).map((first) => ({
      ...first,
      ...combineChanges(...candidates),
      words: first.words,
      changesParameterShapes: true,
    })),
    sequenceLength === undefined &&
      named.length > 0 &&
      lengths.size > 1 &&
      "The source has several lengths beyond the table, and the largest was used.",
    findTransformersModels(program).some((call) => getCalleeName(call, program) === "from_pretrained") &&
      "Pretrained weights may not fit the larger table.",
  );
}

async function proposeTruncation(sizes: SizeEvaluator): Promise<RemedyCandidate[]> {
  const { program, context } = sizes;
  const { positionCount, sequenceLength = 0 } = context.request;
  const isInLibraryModel =
    context.incident.reading.asynchronous || hasMatchingFrame(context, /\/transformers\/models\//);
  if (positionCount === undefined || !isInLibraryModel || findTransformersModels(program).length === 0) return [];
  const cost = `Tokens after the first ${positionCount} of each input are dropped.`;
  const limits = (await findNamedLengths(sizes)).filter(({ value }) => value >= sequenceLength);
  const [definition] = (await Promise.all(limits.map(({ node }) => findSizeDefinition(node, context)))).filter(
    (found) => !!found,
  );
  const calls = program.getNodes("call").filter(isTokenizerCall);
  const untruncated = calls.filter((call) => (findArgument(call, "truncation")?.type ?? "false") === "false");
  const edits = untruncated.flatMap((call) =>
    setArgument(
      call,
      "truncation",
      findArgument(call, "max_length") || findArgument(call, "truncation")
        ? "True"
        : `True, max_length=${positionCount}`,
    ),
  );
  const [lowered] = definition ? await proposeValue(definition, positionCount, { detail: DETAIL, cost }, context) : [];
  if (lowered) return [{ ...lowered, ...combineChanges(lowered, { edits }) }];
  return proposeEdits(`Truncate the inputs to ${positionCount} tokens`, DETAIL, edits).map((candidate) => ({
    ...candidate,
    cost,
  }));
}

/** Returns the lengths that the source shows for the token ids of each embedding. */
async function traceInputLengths(sizes: SizeEvaluator): Promise<number[]> {
  const lookups = findLayerCalls(/^Embedding$/, sizes.program).map(({ call }) => findArgument(call, "input", 0));
  const lengths = await Promise.all(
    [...lookups, ...findInputIds(sizes.program)].map((ids) => inferLastDimension(ids, sizes)),
  );
  return lengths.flatMap((length) => (length === undefined || isSymbolic(length) ? [] : length));
}

/** Returns the values that are named as a sequence length. */
async function findNamedLengths(sizes: SizeEvaluator): Promise<Size[]> {
  const { program } = sizes;
  const reads = program
    .getNodes("identifier", "attribute", "subscript")
    .filter(
      (node) =>
        LENGTH_NAME.test(getLastName(node) || (getStringValue(node.getField("subscript")) ?? "")) && isRead(node),
    );
  return evaluateSizes([...reads, ...findNamedValues(LENGTH_NAME, program)], sizes);
}

async function evaluateSizes(nodes: (SyntaxNode | undefined)[], sizes: SizeEvaluator): Promise<Size[]> {
  const evaluated = await Promise.all(
    [...new Set(nodes)].map(async (node) => ({ node, value: await sizes.evaluate(node) })),
  );
  return evaluated.flatMap(({ node, value }) =>
    node && value !== undefined && !isSymbolic(value) ? [{ node, value }] : [],
  );
}
