import { type LayerCall, findLayerCalls } from "../../analysis/layers.ts";
import { CLASS_INDEX_LOSS, FLOAT_TARGET_LOSS } from "../../../frameworks/dtypes.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findArgument } from "../../../syntax/python.ts";
import { castExpression, createCastEdits, needsCast, type Cast } from "../../dtypes/cast-edits.ts";
import { findDtypeSources } from "../../dtypes/dtype-sources.ts";
import { isOneHot } from "../../dtypes/losses.ts";
import type { RemedyCandidate, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const ACTION = "Convert the targets to float32";
const DETAIL = "This loss needs its prediction, target and weights in one floating-point dtype.";

export const floatTargets: RemedyProvider = {
  id: "float-targets",
  description:
    "Converts the targets of BCE and regression losses, one-hot targets, class weights or a half-precision prediction to float32",
  preconditions: {
    omitted: "Cross-entropy took the targets as probabilities, and the source does not show a one-hot encoding",
  },
  cost: "None, unless the values need more than float32's seven digits.",
  async propose(context) {
    const program = await context.getProgram();
    const { actualDtype, expectedDtype = "float32" } = context.request;
    const cast: Cast = { dtype: "float32", actualDtype };
    const classLoss = findLayerCalls(CLASS_INDEX_LOSS, program).find(({ call }) => isOnStack(call, program));
    const losses = findLayerCalls(FLOAT_TARGET_LOSS, program);
    if (classLoss && !losses.some(({ call }) => isOnStack(call, program)))
      return context.incident.error.text.includes("class probabilities")
        ? proposeProbabilityCast(classLoss, cast, program)
        : proposeWeightCast(classLoss, cast, program);
    if (expectedDtype !== "float32") {
      const predictions = losses.flatMap(({ call }) => findArgument(call, "input", 0) ?? []);
      const edits = predictions.flatMap((prediction) => castExpression(prediction, cast));
      return actualDtype === "float32" ? proposeEdits("Compute the loss in float32", DETAIL, edits) : [];
    }
    const targets = losses
      .toSorted((a, b) => Number(isOnStack(b.call, program)) - Number(isOnStack(a.call, program)))
      .flatMap(({ call }) => findArgument(call, "target", 1) ?? [])
      // Arithmetic can change the dtype of its operands, so the failing target is cast whatever its sources are.
      .filter(
        (target) =>
          isOnStack(target, program) ||
          losses.length === 1 ||
          findDtypeSources(target, program).some((source) => needsCast(source, { dtype: "float32" })),
      );
    return proposeEdits(ACTION, DETAIL, createCastEdits(targets, { dtype: "float32" }, program));
  },
};

function proposeProbabilityCast({ call }: LayerCall, cast: Cast, program: Program): RemedyCandidate[] {
  const target = findArgument(call, "target", 1);
  // Class indices are taken as probabilities if the logits lack a class dimension. A cast would hide that.
  if (!target || !isOneHot(target, program)) return [];
  const otherTargets = findLayerCalls(CLASS_INDEX_LOSS, program)
    .flatMap((loss) => findArgument(loss.call, "target", 1) ?? [])
    .filter((other) => isOneHot(other, program));
  const edits = createCastEdits([target, ...otherTargets], cast, program);
  return proposeEdits(ACTION, DETAIL, edits);
}

function proposeWeightCast({ call, constructorCall }: LayerCall, cast: Cast, program: Program): RemedyCandidate[] {
  const weight = findArgument(constructorCall, "weight", constructorCall === call ? 2 : 0);
  // With half-precision logits, the weights are float32 already.
  if (!weight || cast.actualDtype?.endsWith("float16")) return [];
  return proposeEdits("Convert the class weights to float32", DETAIL, createCastEdits([weight], cast, program));
}
