import { CLASS_INDEX_LOSS } from "../../../frameworks/dtypes.ts";
import { type LayerCall, findLayerCalls } from "../../analysis/layers.ts";
import { DEFAULT_IGNORE_INDEX, DEFAULT_LABEL_COUNT } from "../../../frameworks/pytorch-labels.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findDefinitions, getIntegerValue } from "../../analysis/definitions.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import type { RemedyContext } from "../../model/provider.ts";
import type { Bounds } from "./generators.ts";
import { findNamedValues, findOutputSize, findTransformersModels, selectFailing } from "./layers.ts";
import { applyObservedRange } from "./observed-range.ts";
import { SizeEvaluator } from "./sizes.ts";
import { getBounds, inferValueRange, type Interval, type ValueRange } from "./value-range.ts";

/** What the source and the log show about the labels of one loss. */
export interface LabelAnalysis {
  /** Absent where a Transformers model computes the loss. */
  loss?: LayerCall;
  targets: SyntaxNode[];
  countArgument?: SyntaxNode;
  /** The definition that is named as the class count, where no layer was found. */
  countDefinition?: ValueDefinition;
  classCount?: number;
  /** The bounds of the labels that denote classes. */
  bounds?: Bounds;
  /** The source shows every value of the labels, and the one in the log is among them. */
  isComplete: boolean;
  /** The out-of-range value that marks unlabeled or padded positions. */
  sentinel?: number;
  /** The expressions that write `sentinel` into the labels. */
  fills: SyntaxNode[];
  /** The evaluator that computed `bounds`. */
  sizes: SizeEvaluator;
}

type LossSite = Pick<LabelAnalysis, "loss" | "targets" | "countArgument">;

const SENTINEL_NAME = /ignor|pad|void|unlabel|missing|invalid|unknown/i;
/** The conventional value of unlabeled pixels in 8-bit masks. */
const VOID_LABEL = 255;
const MAX_LOSS_COUNT = 8;

/** Returns the analysis of the loss that failed, or undefined if it is not found or its labels are in range. */
export async function analyzeLabels(context: RemedyContext): Promise<LabelAnalysis | undefined> {
  const program = await context.getProgram();
  return program.memoize("label analysis", async () => {
    const oneHotCalls = findCalls(/^one_hot$/, program).map((call) => ({ call, constructorCall: call }));
    const losses = selectFailing([...findLayerCalls(CLASS_INDEX_LOSS, program), ...oneHotCalls], program, context);
    const analyses: LabelAnalysis[] = [];
    for (const loss of losses.slice(0, MAX_LOSS_COUNT)) {
      const isOneHot = oneHotCalls.includes(loss);
      const input = findArgument(loss.call, "input", 0);
      const target = isOneHot ? input : findArgument(loss.call, "target", 1);
      const countArgument = isOneHot
        ? findArgument(loss.call, "num_classes", 1)
        : input && findOutputSize(input, program);
      if (target) analyses.push(await analyzeLoss({ loss, targets: [target], countArgument }, context));
    }
    const [countArgument] = findNamedValues(/^num_labels$/, program);
    if (
      losses.length === 0 &&
      (findTransformersModels(program).length > 0 || countArgument || hasMatchingFrame(context, /\/transformers\//))
    )
      analyses.push(await analyzeLoss({ targets: findNamedValues(/^labels?$/, program), countArgument }, context));
    const isOutOfRange = ({ sentinel, bounds, classCount = Infinity }: LabelAnalysis): boolean =>
      sentinel !== undefined || (bounds !== undefined && (bounds.minimum < 0 || bounds.maximum >= classCount));
    return (
      analyses.find(isOutOfRange) ??
      analyses.find(({ isComplete }) => !isComplete || context.request.label !== undefined)
    );
  });
}

/** Returns the first label if the labels fit the class count once they start at 0, and else undefined. */
export function getLabelOffset({
  bounds,
  classCount,
}: Pick<LabelAnalysis, "bounds" | "classCount">): number | undefined {
  return bounds && bounds.minimum !== 0 && bounds.maximum - bounds.minimum + 1 === classCount
    ? bounds.minimum
    : undefined;
}

/** Returns a sentence that names both causes if the source cannot tell a missing class from labels that start at 1. */
export function describeAmbiguity(
  { bounds, classCount }: LabelAnalysis,
  label: number | undefined,
): string | undefined {
  if (bounds || classCount === undefined || label !== classCount) return undefined;
  return `The source does not show the smallest label. If it is 1, subtract 1 from the labels. If it is 0, the model needs more than ${classCount} outputs.`;
}

/** Returns the call that takes `num_labels` for a Transformers classifier that keeps the default. */
export function findDefaultLabelCountCall(program: Program): SyntaxNode | undefined {
  const model = findTransformersModels(program).find((call) =>
    /For\w{1,20}Classification/.test(call.getField("function")?.text ?? ""),
  );
  if (!model || findNamedValues(/^(?:num_labels|id2label)$/, program).length > 0) return undefined;
  const isPretrained = getCalleeLastName(model) === "from_pretrained";
  const config = findArgument(model, "config", isPretrained ? undefined : 0);
  return config ? findOriginNodes(config, program).find(({ type }) => type === "call") : model;
}

/** A count that the program computes from the labels is expressed through their `bounds`. */
async function inferClassCount(
  { loss, countArgument }: LossSite,
  bounds: Bounds | undefined,
  sizes: SizeEvaluator,
): Promise<number | undefined> {
  if (!countArgument) return !loss && findDefaultLabelCountCall(sizes.program) ? DEFAULT_LABEL_COUNT : undefined;
  const text = findOriginNodes(countArgument, sizes.program)[0]?.text ?? "";
  const { label } = sizes.context.request;
  if (/[+-]/.test(text)) return sizes.evaluate(countArgument);
  if (/\bmax\(/.test(text)) return bounds?.maximum ?? label;
  if (/unique\(|\bset\(/.test(text)) return bounds ? bounds.maximum - bounds.minimum + 1 : label;
  return sizes.evaluate(countArgument);
}

async function analyzeLoss(site: LossSite, context: RemedyContext): Promise<LabelAnalysis> {
  const program = await context.getProgram();
  const { label, indexRange } = context.request;
  const [sizes, modelSizes] = [new SizeEvaluator(context, program), new SizeEvaluator(context, program)];
  const ignoreArgument = site.loss && findArgument(site.loss.constructorCall, "ignore_index");
  const ignored = ignoreArgument ? await modelSizes.evaluate(ignoreArgument) : DEFAULT_IGNORE_INDEX;
  const all: ValueRange = [];
  for (const target of site.targets) all.push(...(await inferValueRange(target, sizes)));
  const traced = all.filter((interval) => !interval || interval.minimum !== ignored || interval.maximum !== ignored);
  const range = indexRange ? applyObservedRange(traced, indexRange) : traced;
  const layerCount = await inferClassCount(site, getBounds(range), modelSizes);
  const [countDefinition] = site.countArgument || layerCount ? [] : await findDefinitions("class-count", context);
  const classCount = indexRange?.limit ?? layerCount ?? getIntegerValue(countDefinition);

  // Labels such as -1, 0 and 1 for three outputs are all classes.
  const fitsClasses =
    !range.includes(undefined) && getLabelOffset({ bounds: getBounds(range), classCount }) !== undefined;
  const isSentinel = (interval: Interval | undefined): interval is Interval => {
    if (fitsClasses) return false;
    if (!interval || interval.minimum !== interval.maximum || (label ?? interval.minimum) !== interval.minimum)
      return false;
    const { minimum: value, fill } = interval;
    if (value < 0) return true;
    return (
      value >= (classCount ?? 0) &&
      (value === VOID_LABEL ||
        (fill !== undefined && value > 2 * (classCount ?? Infinity)) ||
        SENTINEL_NAME.test(fill?.parent?.text ?? ""))
    );
  };
  const containsLabel = (interval: Interval | undefined): boolean =>
    label === undefined || (interval !== undefined && interval.minimum <= label && label <= interval.maximum);
  const sentinels = range.filter(isSentinel);
  const isConventional =
    !fitsClasses && label !== undefined && (label < 0 || (label === VOID_LABEL && !range.some(containsLabel)));
  const sentinel = sentinels[0]?.minimum ?? (isConventional ? label : undefined);
  return {
    ...site,
    countDefinition,
    classCount,
    sizes,
    sentinel,
    fills: [...new Set(sentinels.flatMap(({ fill, minimum }) => (minimum === sentinel && fill) || []))],
    bounds: getBounds(range.filter((interval) => !isSentinel(interval))),
    isComplete: !range.includes(undefined) && range.some(containsLabel),
  };
}
