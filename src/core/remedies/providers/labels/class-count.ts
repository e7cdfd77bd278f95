import type { Program } from "../../../resolve/flow/program.ts";
import { setArgument } from "../../edit/arguments.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeEdits, proposeValue } from "../../propose/candidates.ts";
import { proposeGrowth } from "./grow-size.ts";
import { hasSparseLabels } from "./observed-range.ts";
import {
  analyzeLabels,
  describeAmbiguity,
  findDefaultLabelCountCall,
  getLabelOffset,
  type LabelAnalysis,
} from "./label-analysis.ts";
import { isSymbolic } from "./sizes.ts";

const DETAIL = "A model with N outputs takes labels from 0 to N - 1, and the data has a larger label.";

export const classCount: RemedyProvider = {
  id: "class-count",
  description: "Raises the output size of the last layer, or `num_labels`, to the number of classes in the labels",
  preconditions: {
    omitted: "The label marks unlabeled positions",
    unsafe:
      "The source does not show the largest label or the current count, the labels start at 1, or the model has one output",
  },
  cost: "The last layer changes shape, so earlier checkpoints no longer load.",
  async propose(context) {
    const analysis = await analyzeLabels(context);
    if (!analysis || analysis.sentinel !== undefined) return [];
    const { countArgument: argument, classCount: current, bounds, isComplete, sizes } = analysis;
    const { label = -1 } = context.request;
    const knownCount = Math.max(label, bounds?.maximum ?? -1) + 1;
    const required = isComplete ? knownCount : Math.max(knownCount, countClassNames(sizes.program));
    if (required <= (current ?? 0)) return [];
    const candidates = argument
      ? await proposeGrowth(
          { argument, current, required, noun: "class count", detail: DETAIL, dataDefinitions: sizes.definitions },
          context,
        )
      : await proposeWithoutLayer(analysis, required, context);
    return addUnconfirmedToAll(
      candidates.map((candidate) => ({ ...candidate, changesParameterShapes: true })),
      describeAmbiguity(analysis, context.request.label) ??
        (!isComplete && "The source does not show the largest label, or whether the labels start at 0."),
      getLabelOffset(analysis) !== undefined && "The labels do not start at 0, so the first output would be unused.",
      current === undefined && "The source does not show the current class count.",
      getLabelOffset(analysis) === undefined &&
        hasSparseLabels(context.request.indexRange) &&
        "Most values up to the largest label never occur, so the labels may be codes that need renumbering.",
      current === 1 && "The model has one output, so other code may treat it as a binary score.",
    );
  },
};

/** Sets the count of a model whose last layer is in a library, or is built from a config section. */
async function proposeWithoutLayer(
  { loss, countDefinition, sizes }: LabelAnalysis,
  required: number,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  if (isSymbolic(required)) return [];
  if (countDefinition) return proposeValue(countDefinition, required, { detail: DETAIL }, context);
  const call = loss ? undefined : findDefaultLabelCountCall(sizes.program);
  return proposeEdits(`Set num_labels=${required}`, DETAIL, call && setArgument(call, "num_labels", String(required)));
}

/** Returns the length of the longest literal collection that is named for the classes, or 0. */
function countClassNames(program: Program): number {
  const lengths = program.getNodes("assignment").map((assignment) => {
    const right = assignment.getField("right");
    const isNamed = /class|label|categor/i.test(assignment.getField("left")?.text ?? "");
    const hasNames = right?.children.every((child) => child.type === "string" || child.type === "pair");
    return right && isNamed && hasNames && /^(?:list|tuple|dictionary)$/.test(right.type) ? right.children.length : 0;
  });
  return Math.max(0, ...lengths);
}
