import { getCalleeName } from "../../../resolve/flow/queries.ts";
import { flatMapAsync } from "../../../resolve/model/trace-context.ts";
import { getArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findDefinitions, getIntegerValue } from "../../analysis/definitions.ts";
import { isEvaluating } from "../../analysis/evaluation.ts";
import { findFailingCalls, hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findLayers, listModules, listUpstreamOperations, type Layer } from "../../analysis/layers.ts";
import { isObservedModule } from "../../analysis/observed-tensors.ts";
import { evaluateSize, findSizeSources } from "./size-sources.ts";
import type { RemedyContext } from "../../model/provider.ts";

/** A layer, and the expression that gives it its input size. */
export interface SizedLayer extends Layer {
  source: SyntaxNode;
}

export interface FailingLayer extends SizedLayer {
  /** The call in the failing statement that runs the layer. */
  invocation?: SyntaxNode;
  /** The modules that run before the layer in the same `Sequential`, nearest first. */
  preceding: SyntaxNode[];
  /** The operations that produce the layer's input, nearest first, starting with `preceding`. */
  upstream: SyntaxNode[];
  /** Another layer has the logged sizes too. */
  isAmbiguous: boolean;
}

/** Returns the layer that has the sizes in `request.layer`, preferring one that the failing statement runs. */
export async function findFailingLayer(context: RemedyContext): Promise<FailingLayer | undefined> {
  const mismatch = context.request.layer;
  if (!mismatch) return undefined;
  const program = await context.getProgram();
  const getModules = (call: SyntaxNode): SyntaxNode[] => listModules(call.getField("function"), program);
  const invocations = await findFailingCalls(context, (call) => getModules(call).length > 0);
  const layers = await flatMapAsync(findLayers(program, mismatch.type), async (layer) => {
    const outputSize = await evaluateSize(layer.outputSize, context);
    const isOther = outputSize !== undefined && mismatch.outputSize !== undefined && outputSize !== mismatch.outputSize;
    return isOther ? [] : findSizedLayers([layer], mismatch.expected, context);
  });
  const findInvocation = ({ call }: Layer): SyntaxNode | undefined =>
    invocations.find((invocation) => getModules(invocation).includes(call));
  const invoked = layers.filter(findInvocation);
  // A library's model runs a layer that was assigned to it, as in `model.fc = nn.Linear(…)`.
  const candidates = invoked.length > 0 ? invoked : layers.filter(({ call }) => isAttached(call));
  const observed = candidates.filter(({ call }) => isObservedModule(call, context));
  const [layer, other] = observed.length > 0 ? observed : candidates;
  if (!layer) return undefined;
  const invocation = findInvocation(layer);
  const modules = invocation ? getModules(invocation) : [];
  const preceding = modules.slice(0, Math.max(modules.indexOf(layer.call), 0)).toReversed();
  const upstream = [...preceding, ...listUpstreamOperations(invocation && getArguments(invocation)[0], program)];
  return { ...layer, invocation, preceding, upstream, isAmbiguous: other !== undefined };
}

/** Returns each of `layers` whose input size is `size`, once for each expression that gives it that size. */
export function findSizedLayers(layers: Layer[], size: number, context: RemedyContext): Promise<SizedLayer[]> {
  return flatMapAsync(layers, async (layer) =>
    (await findSizeSources(layer.inputSize, size, context)).map((source) => ({ ...layer, source })),
  );
}

/** Returns the number of samples in a full batch of the failing loop, if the source shows it. */
export async function findBatchSize(context: RemedyContext): Promise<number | undefined> {
  const definitions = (await isEvaluating(context)) ? await findDefinitions("eval-batch", context) : [];
  const [batch] = definitions.length > 0 ? definitions : await findDefinitions("train-batch", context);
  return batch?.isCertain && !batch.isDerived && !batch.isTotal ? getIntegerValue(batch) : undefined;
}

/** Returns whether the failure is in an evaluation that can follow training. Lightning's sanity check precedes it. */
export async function mayHaveTrained(context: RemedyContext): Promise<boolean> {
  return !hasMatchingFrame(context, /_run_sanity_check/) && isEvaluating(context);
}

/** Returns the first of `operations` whose name matches `pattern`. */
export async function findOperation(
  operations: SyntaxNode[],
  pattern: RegExp,
  context: RemedyContext,
): Promise<SyntaxNode | undefined> {
  const program = await context.getProgram();
  return operations.find((call) => pattern.test(getCalleeName(call, program)));
}

/** Returns whether the module that `call` constructs is assigned into another module, or added to one. */
function isAttached(call: SyntaxNode): boolean {
  const target = call.findAncestor("assignment")?.getField("left");
  if (target) return target.type !== "identifier" && !/^self\.\w+$/.test(target.text);
  return /\.(?:add_module|append)$/.test(call.findAncestor("call")?.getField("function")?.text ?? "");
}
