import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { toSnakeCase } from "../../../resolve/model/parameters.ts";
import { getAccessPath } from "../../../resolve/python/literals.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { findLayers, parseLayer } from "../../analysis/layers.ts";
import { evaluateSize, findSizeDefinition } from "./size-sources.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeEdits, proposeValue, type Reason } from "../../propose/candidates.ts";
import { mayHaveTrained, type SizedLayer } from "./failing-layer.ts";

/** Names of the size of a model's input. An autoencoder's last layer must change with it. */
const INPUT_SIZE_NAME = /(?:^|_)(?:in|input|inputs|features?|channels?|obs|state|flat\w*)(?:_|$)/;
const HIDDEN_SIZE_NAME = /hidden|mid|base|out|emb/;

/** Proposes to change the input size of `layer` from `expected` to `actual`, at its definition unless that is shared. */
export async function proposeInputSize(
  layer: SizedLayer,
  { expected, actual }: { expected: number; actual: number },
  upstream: SyntaxNode[],
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const { source } = layer;
  const name = getCalleeName(layer.call, program);
  const detail = `The \`${name}\` layer is then built for the ${actual} ${layer.type === "convolution" ? "channels" : "features"} that it receives.`;
  const action = `Change the input size of ${name} from ${expected} to ${actual}`;
  const [origin = source] = findOriginNodes(source, program);
  const producer = upstream.map((call) => parseLayer(call, program)).find((one) => one !== undefined);
  const producerSize = await evaluateSize(producer?.outputSize, context);
  const definition = await findSizeDefinition(source, expected, context);

  let candidates: RemedyCandidate[];
  if (origin.type === "binary_operator") {
    const isShared = origin !== source && isReadByOtherOperations([source], layer, upstream, program);
    const edits = isShared
      ? [replaceNode(source, String(actual))]
      : await rewriteProduct(origin, actual, producerSize, context);
    candidates = proposeEdits(action, detail, edits);
  } else if (source.type === "integer") {
    candidates = proposeEdits(action, detail, [replaceNode(source, String(actual))]);
  } else if (definition && !isReadByOtherOperations(listReferences(source, definition), layer, upstream, program)) {
    candidates = await proposeValue(definition, actual, { detail }, context);
  } else {
    const scope = source.findAncestor("function_definition");
    const size = producer?.call.findAncestor("function_definition") === scope ? producer?.outputSize : undefined;
    const isMultiple = producerSize === expected && actual % expected === 0;
    const multiple = isMultiple ? `${actual / expected} * ${source.text}` : String(actual);
    const text = size?.source === source.source && producerSize === actual ? size.text : multiple;
    candidates = proposeEdits(action, detail, [replaceNode(source, text)]);
  }
  const changed = candidates.map((candidate) => ({ ...candidate, changesParameterShapes: true }));
  return addUnconfirmedToAll(changed, ...(await listResizeRisks(context)));
}

/** Returns the reasons for which the layer may be right, and its input wrong. */
export async function listResizeRisks(context: RemedyContext): Promise<Reason[]> {
  const program = await context.getProgram();
  return [
    (await mayHaveTrained(context)) && "The failure is in evaluation, so the layer may fit the training data.",
    findCalls(/^load_state_dict$/, program).some(
      (call) => !call.findAncestor("if_statement", "function_definition") && isBeforeFailure(call, program),
    ) && "The model's weights come from a checkpoint, which would no longer fit.",
  ];
}

function isBeforeFailure(call: SyntaxNode, { frames }: Program): boolean {
  return frames.some(({ file, line }) => file === call.source.path && line > call.span.start.line);
}

function listReferences(source: SyntaxNode, definition: ValueDefinition): SyntaxNode[] {
  return [source, ...(definition.expressions ?? [])];
}

/** Returns whether a name among `references` also sizes the data or another layer, which a new value would change. */
function isReadByOtherOperations(
  references: SyntaxNode[],
  layer: SizedLayer,
  upstream: SyntaxNode[],
  program: Program,
): boolean {
  const names = new Set(references.flatMap((node) => getAccessPath(node)?.at(-1) ?? []));
  const readsName = (node: SyntaxNode | undefined): boolean =>
    !!node
      ?.findDescendants("identifier", "string_content")
      .some(({ text, fieldName }) => fieldName !== "name" && names.has(text));
  const isInputSize = [...names]
    .map(toSnakeCase)
    .some((name) => INPUT_SIZE_NAME.test(name) && !HIDDEN_SIZE_NAME.test(name));
  const sizesLayer = findLayers(program).some(
    ({ call, inputSize, outputSize }) =>
      (!isInputSize || upstream.includes(call)) &&
      ((call !== layer.call && readsName(inputSize)) || readsName(outputSize)),
  );
  const sizesData = program.getNodes("call").some((call) => {
    const name = getQualifiedName(call.getField("function"), program) ?? getCalleeName(call, program);
    return (
      /^(?:torch\.(?!nn\.)|numpy\.|sklearn\.)|^(?:range|normal|standard_normal|uniform)$/.test(name) &&
      readsName(call.getField("arguments"))
    );
  });
  return sizesLayer || sizesData;
}

/** Returns the edits that give the expression `product` the value `size`, keeping the form `channels * height * width`. */
async function rewriteProduct(
  product: SyntaxNode,
  size: number,
  channelCount: number | undefined,
  context: RemedyContext,
): Promise<Edit[]> {
  const factors = listFactors(product);
  const values = await Promise.all(factors.map((factor) => evaluateSize(factor, context)));
  const equal = factors.find((factor, index) => values[index] === size && factor.type !== "integer");
  if (equal) return [replaceNode(product, equal.text)];
  const channelIndex = values[0] === values[1] && values[1] !== values[2] ? 2 : 0;
  const channels = channelCount ?? values[channelIndex] ?? Number.NaN;
  const side = Math.sqrt(size / channels);
  const replaceFactors = (next: number[]): Edit[] =>
    factors.flatMap((factor, index) => (values[index] === next[index] ? [] : replaceNode(factor, String(next[index]))));
  if (factors.length === 3 && Number.isInteger(side))
    return replaceFactors([side, side].toSpliced(channelIndex, 0, channels));
  if (factors.length === 2 && Number.isInteger(size / channels)) {
    const index = Math.max(values.indexOf(channels), 0);
    return replaceFactors([size / channels].toSpliced(index, 0, channels));
  }
  return [replaceNode(product, String(size))];
}

function listFactors(node: SyntaxNode): SyntaxNode[] {
  const isProduct = node.type === "binary_operator" && node.getField("operator")?.text === "*";
  return isProduct ? [...node.getFields("left"), ...node.getFields("right")].flatMap(listFactors) : [node];
}
