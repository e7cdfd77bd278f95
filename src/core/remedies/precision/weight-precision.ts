import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { combineChanges, type RemedyCandidate, type RemedyContext } from "../model/provider.ts";
import { findHalfCasts } from "./half-precision.ts";
import { addUnconfirmed } from "../propose/candidates.ts";
import { changeWeightCast, findWeightCasts, followsFailure, usesAdapters, type WeightCast } from "./weight-casts.ts";

const FROZEN_BASE = "The run trains adapters, and its frozen base model may not fit in memory as float32.";

/** Proposes to keep the trainable weights in float32 and mixed precision on, where `GradScaler` rejected their dtype. */
export async function proposeFloat32Weights(context: RemedyContext): Promise<RemedyCandidate[]> {
  const casts = await findCastsToChange("float32", context);
  const edits = casts.flatMap((cast) => changeWeightCast(cast, "float32", context));
  if (edits.length === 0) return [];
  const candidate = {
    action: "Keep the trainable weights in float32",
    subject: "weights",
    detail:
      "`GradScaler` needs float32 gradients. Mixed precision stays on, so autocast still computes in half precision.",
    cost: "The weights, their gradients and the optimizer's state take twice the memory.",
    edits,
  };
  return [addUnconfirmed(candidate, (await usesAdapters(context)) && FROZEN_BASE)];
}

/**
 * Extends `candidate`, which changes the compute precision, so that the trainable weights become `dtype`. Float16 weights
 * that train without loss scaling give a NaN loss, or a dtype mismatch with their inputs.
 */
export async function addWeightChanges(
  candidate: RemedyCandidate,
  dtype: "float32" | "bfloat16",
  context: RemedyContext,
): Promise<RemedyCandidate> {
  const { weightDtype } = context.request;
  const casts = await findCastsToChange(dtype, context);
  // A checkpoint of unknown dtype does not justify an edit in a file that the candidate leaves alone.
  const changed = casts.filter(
    (cast) =>
      weightDtype ?? (cast.dtype !== "unknown" || candidate.edits?.some(({ file }) => file === cast.call.source.path)),
  );
  const changes = changed.map((cast) => changeWeightCast(cast, dtype, context));
  const edits = changes.flat();
  const isIncomplete =
    changed.length < casts.length ||
    changes.some(({ length }) => length === 0) ||
    (weightDtype !== undefined && weightDtype !== dtype && edits.length === 0);
  const detail = edits.length > 0 ? `${candidate.detail} The trainable weights become ${dtype}.` : candidate.detail;
  const remaining = (await findHalfCasts(context)).find(
    (name) => isUnchangedCast(name, changed, dtype) && !followsFailure(name, context),
  );
  return addUnconfirmed(
    { ...candidate, ...combineChanges(candidate, { edits }), detail },
    isIncomplete && `The trainable weights may stay in half precision: load them as ${dtype}.`,
    edits.length > 0 && dtype === "float32" && (await usesAdapters(context)) && FROZEN_BASE,
    remaining &&
      `Line ${remaining.span.start.line} of ${context.project.formatPath(remaining.source.path)} still casts to half precision.`,
  );
}

async function findCastsToChange(dtype: "float32" | "bfloat16", context: RemedyContext): Promise<WeightCast[]> {
  const { weightDtype } = context.request;
  if (weightDtype === dtype) return [];
  const casts = (await findWeightCasts(context)).filter((cast) => cast.dtype !== dtype);
  if (weightDtype !== undefined) return casts;
  // A conditional cast follows the precision setting. Only float32 is right for a checkpoint of unknown dtype.
  return casts.filter((cast) => !cast.isConditional && (cast.dtype !== "unknown" || dtype === "float32"));
}

/** Returns whether `name`, from `halfCasts`, is an unconditional cast to another dtype that none of `changed` replaces. */
function isUnchangedCast(name: SyntaxNode, changed: WeightCast[], dtype: string): boolean {
  const conditions = name.getAncestors().filter(({ type }) => /^(?:if_statement|conditional_expression)$/.test(type));
  if (name.text === dtype || conditions.some((node) => !node.getField("condition")?.text.includes("__name__")))
    return false;
  const variable = name.parent?.parent?.type === "assignment" ? name.parent.parent.getField("left")?.text : undefined;
  return !changed.some(
    ({ call, argument }) => call.contains(name) || (variable !== undefined && argument?.text === variable),
  );
}
