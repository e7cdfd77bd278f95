import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findCalls, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getArguments, getCalleeLastName, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { findLayers, listUpstreamOperations, parseLayer } from "../../analysis/layers.ts";
import { evaluateSize } from "./size-sources.ts";
import { appendMember, removeMembers } from "../../edit/arguments.ts";
import {
  detectLineEnding,
  getLineIndent,
  insertText,
  replaceNode,
  replaceRange,
  startsLine,
} from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeEdits } from "../../propose/candidates.ts";
import { findBatchSize, findFailingLayer, findOperation, findSizedLayers } from "./failing-layer.ts";
import { findLayoutFault } from "./input-layout.ts";
import { listResizeRisks, proposeInputSize } from "./input-size.ts";
import { convertModuleInput } from "./module-input.ts";

const ACTION = "Flatten each sample";
const DETAIL = "The first dimension then remains the batch, whatever the batch size or input size.";
const VIEW = /^(?:view|reshape)$/;
/** Calls that need the parameters of a model before its first batch. */
const READS_PARAMETERS = /DataParallel$|^(?:numel|apply|summary|deepcopy|compile|prepare)$|(?:normal|uniform)_$/;

export const flattenSamples: RemedyProvider = {
  id: "flatten-samples",
  description:
    "Gives a linear layer one row for each sample: adds `flatten(1)`, or uses it for a hard-coded `view` and resizes the layer",
  preconditions: {
    omitted: "The `view` merges the steps of a sequence",
    unsafe: "The layer must be resized although evaluation failed or its weights come from a checkpoint",
  },
  cost: "If the layer is resized, its checkpoints no longer load.",
  async propose(context) {
    const { view, rowCounts } = context.request;
    if (view) return proposeForInvalidView(view, context);
    return rowCounts ? proposeForRowCounts(rowCounts, context) : proposeForLayer(context);
  },
};

async function proposeForLayer(context: RemedyContext): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const layer = await findFailingLayer(context);
  const fault = await findLayoutFault(layer, context);
  if (!layer?.invocation || !fault) return [];
  if (fault.type === "mixed-samples") return proposeEdits(ACTION, DETAIL, replaceWithFlatten(fault.call));
  if (fault.type === "no-feature-dimension" && layer.preceding.length === 0) {
    const edits = convertModuleInput(layer.invocation, ".unsqueeze(-1)", program);
    return proposeEdits("Add a feature dimension", "The layer then gets one row for each sample.", edits);
  }
  if (fault.type !== "not-flattened") return [];
  const { call } = layer;
  const container = call.findAncestor("call");
  if (layer.preceding.length === 0 || !container || getCalleeName(container, program) !== "Sequential") {
    const changesRank = await findOperation(layer.preceding, /\dd$/, context);
    return proposeEdits(
      ACTION,
      DETAIL,
      changesRank ? [] : convertModuleInput(layer.invocation, ".flatten(1)", program),
    );
  }
  const namespace = call.getField("function")?.getField("object")?.text;
  const { text } = call.source;
  const separator = startsLine(call) ? detectLineEnding(text) + getLineIndent(text, call.start) : " ";
  if (!namespace || call.parent?.type !== "argument_list") return [];
  const edits = [insertText(call.source, call.start, `${namespace}.Flatten(),${separator}`)];
  // The keys of a `Sequential` are the indices of its modules.
  return [{ action: ACTION, detail: DETAIL, edits, changesParameterShapes: true }];
}

async function proposeForInvalidView(
  { shape, elementCount }: { shape: number[]; elementCount: number },
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const [view, other] = await findFailingCalls(context, (call) => VIEW.test(getCalleeLastName(call)));
  const [rowCount = 0, size = 0] = shape;
  if (!view || other || shape.length !== 2) return [];
  const batchSize = await findBatchSize(context);
  const isConstant = (await evaluateSize(getSizeArguments(view)[0], context)) === rowCount;
  const isSmallerBatch = isConstant && rowCount === batchSize && (size === -1 || elementCount % size === 0);
  if (isSmallerBatch && (size === -1 || elementCount < rowCount * size))
    return proposeEdits(ACTION, DETAIL, await replaceEqualViews(view, context));
  const featureCount = elementCount / (rowCount === -1 ? (batchSize ?? Number.NaN) : rowCount);
  return size === -1 ? [] : proposeResizedView(view, size, featureCount, context);
}

/** `view(-1, size)` succeeded, but moved elements between the batch dimension and the features. */
async function proposeForRowCounts(
  { output, target }: { output: number; target: number },
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const losses = await findFailingCalls(context, (call) => getArguments(call).length >= 2);
  const operations = losses.flatMap((loss) => listUpstreamOperations(getArguments(loss)[0], program));
  const views = operations.filter((call) => VIEW.test(getCalleeLastName(call)));
  const view = views.find((call) => getSizeArguments(call).length === 2 && getSizeArguments(call)[0]?.text === "-1");
  const size = view && (await evaluateSize(getSizeArguments(view)[1], context));
  if (!view || size === undefined || !Number.isInteger((size * output) / target)) return [];
  return proposeResizedView(view, size, (size * output) / target, context);
}

/** Proposes to replace `view(-1, size)`, and to build the linear layer after it for `featureCount`, which may be unknown. */
async function proposeResizedView(
  view: SyntaxNode,
  size: number,
  featureCount: number,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const upstream = listUpstreamOperations(view.getField("function")?.getField("object"), program);
  const producer = upstream.map((call) => parseLayer(call, program)).find((layer) => layer !== undefined);
  if (producer && producer.type !== "convolution" && producer.type !== "normalization") return [];
  const viewEdits = await replaceEqualViews(view, context);
  const owner = view.findAncestor("class_definition");
  const linears = findLayers(program, "linear");
  const own = linears.filter(({ call }) => owner?.contains(call));
  const [layer, other] = await findSizedLayers(own.length > 0 ? own : linears, size, context);
  if (viewEdits.length === 0) return [];
  const channelCount = (await evaluateSize(producer?.outputSize, context)) ?? 1;
  const isKnown = Number.isInteger(featureCount / channelCount);
  if (!layer) {
    const fits = isKnown && (await findSizedLayers(linears, featureCount, context)).length > 0;
    return proposeEdits(ACTION, DETAIL, viewEdits, !fits && "No linear layer is known to fit the flattened samples.");
  }
  const resized = isKnown
    ? await proposeInputSize(layer, { expected: size, actual: featureCount }, upstream, context)
    : await proposeLazyLayer(layer.call, layer.inputSize, context);
  return addUnconfirmedToAll(
    resized.map((candidate) => ({
      ...candidate,
      action: `${candidate.action}, and flatten each sample`,
      detail: `${candidate.detail} ${DETAIL}`,
      edits: [...(candidate.edits ?? []), ...viewEdits],
    })),
    other && "Several linear layers have the size of the `view`.",
  );
}

async function proposeLazyLayer(
  call: SyntaxNode,
  inputSize: SyntaxNode | undefined,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const name = call.getField("function")?.getField("attribute");
  if (!name || !inputSize) return [];
  const member = inputSize.parent?.type === "keyword_argument" ? inputSize.parent : inputSize;
  const edits = [replaceNode(name, "LazyLinear"), ...removeMembers([member])];
  const detail = "`LazyLinear` takes its input size from the first batch.";
  return addUnconfirmedToAll(
    [{ action: "Use LazyLinear", detail, edits, changesParameterShapes: true }],
    findCalls(READS_PARAMETERS, await context.getProgram()).length > 0 &&
      "The program may read the layer's parameters before the first batch creates them.",
    ...(await listResizeRisks(context)),
  );
}

/** Replaces `view`, and each view with the same arguments, such as that of the evaluation loop. */
async function replaceEqualViews(view: SyntaxNode, context: RemedyContext): Promise<Edit[]> {
  const program = await context.getProgram();
  const isEqual = (call: SyntaxNode): boolean =>
    call.getField("arguments")?.text === view.getField("arguments")?.text &&
    call.findAncestor("class_definition") === view.findAncestor("class_definition") &&
    !getQualifiedName(call.getField("function"), program)?.startsWith("torch.");
  const views = findCalls(VIEW, program).filter(isEqual);
  return views.includes(view) ? [...new Set([view, ...views])].flatMap((call) => replaceWithFlatten(call)) : [];
}

function replaceWithFlatten(call: SyntaxNode): Edit[] {
  const [name, list] = [call.getField("function")?.getField("attribute"), call.getField("arguments")];
  if (!name || !list) return [];
  const isFunction = call.getField("function")?.getField("object")?.text === "torch";
  if (!isFunction) return [replaceRange(call.source, name.start, call.end, "flatten(1)")];
  return name.text === "flatten" && list.children.length === 1 ? appendMember(list, "1") : [];
}

/** Returns the sizes of `view(a, b)` or `view((a, b))`. */
function getSizeArguments(view: SyntaxNode): SyntaxNode[] {
  return getPositionalArguments(view).flatMap((node) => (/^(?:tuple|list)$/.test(node.type) ? node.children : node));
}
