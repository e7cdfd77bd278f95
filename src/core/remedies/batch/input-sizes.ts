import { changeDefinition } from "../../resolve/change-definition.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { inferSplit } from "../../resolve/model/parameters.ts";
import { findDefinitions, getIntegerValue } from "../analysis/definitions.ts";
import { isEvaluating } from "../analysis/evaluation.ts";
import { hasMatchingFrame } from "../analysis/failing-code.ts";
import { combineChanges, type RemedyCandidate, type RemedyContext } from "../model/provider.ts";
import {
  addUnconfirmedToAll,
  listUnconfirmedDefinitions,
  proposeForEach,
  proposeValue,
} from "../propose/candidates.ts";
import { roundUpToPowerOfTwo } from "./batch-limits.ts";
import { affectsParameterShape } from "./parameter-shapes.ts";

type Dimension = keyof typeof DIMENSIONS;

/** Memory grows with up to the square of each. `minimum` is the smallest value to propose. */
const DIMENSIONS = {
  proposals: {
    minimum: 50,
    unconfirmed: undefined,
    detail: "Attention between proposals takes memory and time with the square of their number.",
    cost: "Fewer objects can be found in one image. The cost is quadratic, so half as many need a quarter of the attention's memory and time. The number sizes learned embeddings: old checkpoints will no longer fit.",
  },
  "sequence-length": {
    minimum: 32,
    unconfirmed: "The log does not show that the samples and their labels fit in the shorter length.",
    detail: "Activations grow with the sequence length, and plain attention with its square.",
    cost: "Longer samples are cut short. If the length sizes a position embedding, old checkpoints will no longer fit.",
  },
  "max-pixels": {
    minimum: 64,
    unconfirmed: "The log does not show that the task tolerates smaller images.",
    detail: "The number of an image's tokens grows with its pixels.",
    cost: "Large images are scaled down further, so small details and print are lost.",
  },
  "image-size": {
    minimum: 64,
    unconfirmed: "The source does not show that the model accepts another resolution.",
    detail: "Activations grow with the square of the image's side.",
    cost: "Small details are lost. A model made for one resolution, and its checkpoints, may not take another.",
  },
};

export const ATTENTION = /attn|attention|scaled_dot_product|\bbmm\b|baddbmm/i;
/** The number of regions per image that Faster R-CNN trains on. */
const USUAL_PROPOSALS = 512;

/** Proposes a smaller value for each definition of the input size `parameter`. */
export async function proposeDimension(parameter: Dimension, context: RemedyContext): Promise<RemedyCandidate[]> {
  const candidates = await proposeForEach(await findActiveSizes(parameter, context), async (definition) => {
    const changesParameterShapes = parameter === "proposals" || (await affectsParameterShape(definition, context));
    return (await lowerDimension(definition, parameter, context)).map((candidate) => ({
      ...candidate,
      changesParameterShapes,
    }));
  });
  return addUnconfirmedToAll(candidates, DIMENSIONS[parameter].unconfirmed);
}

async function lowerDimension(
  definition: ValueDefinition,
  parameter: Dimension,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const { detail, cost } = DIMENSIONS[parameter];
  const [from, to] = [getIntegerValue(definition), computeSmallerSize(definition, parameter, context)];
  if (to === undefined || (parameter === "max-pixels" && (await isBelowMinimum(definition, to, context)))) return [];
  const { name, items } = definition;
  if (!items)
    return proposeValue(definition, to, { action: `Lower ${name} from ${from} to ${to}`, detail, cost }, context);
  const sizes = items.map((item) => computeSmallerSize(item, parameter, context) ?? item.sourceText);
  const action =
    items.length > 3
      ? `Lower the largest ${name} from ${from} to ${to}`
      : `Lower ${name} from ${items.map(({ sourceText: written }) => written).join("×")} to ${sizes.join("×")}`;
  const unconfirmed = listUnconfirmedDefinitions(definition);
  return lowerItems(items, parameter, { action, subject: parameter, detail, cost, unconfirmed }, context);
}

/** A factor of a product cannot be compared with a whole number, so such a pair counts as too close. */
async function isBelowMinimum(maximum: ValueDefinition, to: number, context: RemedyContext): Promise<boolean> {
  const [minimum] = await findDefinitions("min-pixels", context);
  return !!minimum && (!minimum.isDerived !== !maximum.isDerived || to < Number(minimum.value));
}

/** A size that is named for training does not reach a failing evaluation. */
async function findActiveSizes(parameter: Dimension, context: RemedyContext): Promise<ValueDefinition[]> {
  const sizes = await findDefinitions(parameter, context);
  // A `train` section often contains all of a run's settings, so only the setting's own name is used.
  const shared = sizes.filter(({ keys }) => inferSplit(keys.at(-1) ?? "") !== "train");
  return shared.length < sizes.length && (await isEvaluating(context)) ? shared : sizes;
}

/** A height and a width, or a list of scales, shrink together. */
async function lowerItems(
  items: ValueDefinition[],
  parameter: Dimension,
  candidate: RemedyCandidate,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const changes = await Promise.all(
    items.map(async (item) => {
      const to = computeSmallerSize(item, parameter, context);
      return to === undefined ? undefined : changeDefinition(item, to, context.project);
    }),
  );
  return changes.at(-1) ? [{ ...candidate, ...combineChanges(...changes) }] : [];
}

function computeSmallerSize(
  definition: ValueDefinition,
  parameter: Dimension,
  context: RemedyContext,
): number | undefined {
  const { request } = context;
  const from = getIntegerValue(definition) ?? 0;
  // Outside attention, memory is only linear in the proposals, so half of an unusual count is rarely enough.
  const isLinear = request.demandRatio !== undefined && !hasMatchingFrame(context, ATTENTION);
  if (parameter === "proposals" && isLinear && from > 2 * USUAL_PROPOSALS) return USUAL_PROPOSALS;
  const { minimum } = DIMENSIONS[parameter];
  const needed = Math.sqrt(request.shrink ?? 1);
  // Networks halve an image five times, so its side stays a multiple of 32.
  const to =
    parameter === "image-size"
      ? Math.floor(from / (needed > 4 / 3 ? needed : 4 / 3) / 32) * 32
      : Math.floor(from / roundUpToPowerOfTwo(needed));
  return from > minimum ? Math.max(minimum, to) : undefined;
}
