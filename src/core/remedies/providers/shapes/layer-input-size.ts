import { findOrigins } from "../../../resolve/flow/origins.ts";
import { findCalls } from "../../../resolve/flow/queries.ts";
import { findLayers } from "../../analysis/layers.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll } from "../../propose/candidates.ts";
import { findBatchSize, findFailingLayer } from "./failing-layer.ts";
import { findLayoutFault } from "./input-layout.ts";
import { proposeInputSize } from "./input-size.ts";
import { proposeStem } from "./torchvision-stem.ts";

export const layerInputSize: RemedyProvider = {
  id: "layer-input-size",
  description:
    "Sets `in_features`, `in_channels`, `input_size` or `num_features` to the size of the input, or adapts a torchvision stem",
  preconditions: {
    omitted: "The input is channels-last, is not flattened, or lacks a dimension",
    unsafe:
      "Evaluation failed, the weights come from a checkpoint, several layers match, or the input may be transposed or contain the label",
  },
  cost: "Checkpoints of the old layer no longer load.",
  async propose(context) {
    const mismatch = context.request.layer;
    const layer = await findFailingLayer(context);
    if (!mismatch || (await findLayoutFault(layer, context))) return undefined;
    if (!layer) return mismatch.type === "linear" ? proposeFeatureDimension(context) : proposeStem(mismatch, context);
    const { expected, actual, inputShape } = mismatch;
    const batchSize = await findBatchSize(context);
    const mayBeTransposed = inputShape?.[0] === expected && mismatch.type === "linear" && batchSize === actual;
    return addUnconfirmedToAll(
      await proposeInputSize(layer, mismatch, layer.upstream, context),
      layer.isAmbiguous && "Several layers have the sizes in the error.",
      mayBeTransposed && "The input may be transposed: its other dimension has the expected size.",
      actual === expected + 1 &&
        (await readsWholeTable(context)) &&
        "The input has one extra column, which may be the label or an index.",
    );
  },
};

/** Proposes `shape[1]` where one layer is sized by `shape[0]`, the number of samples. */
async function proposeFeatureDimension(context: RemedyContext): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const [size, other] = findLayers(program, "linear")
    .flatMap(({ inputSize }) => findOrigins(inputSize, program).flatMap(({ chain }) => chain))
    .filter(({ type, text }) => type === "subscript" && text.endsWith(".shape[0]") && !/observation|\]\./.test(text));
  const index = other ? undefined : size?.getField("subscript");
  const detail = "Dimension 0 counts the samples, and dimension 1 their features.";
  return index
    ? [{ action: "Size the layer by shape[1]", detail, edits: [replaceNode(index, "1")], changesParameterShapes: true }]
    : [];
}

/** Returns whether the program reads a table, and never removes a column from one. */
async function readsWholeTable(context: RemedyContext): Promise<boolean> {
  const program = await context.getProgram();
  const removesColumn =
    findCalls(/^(?:drop|pop)$/, program).length > 0 ||
    program.getNodes("slice").some((slice) => slice.text !== ":" && slice.parent?.getFields("subscript")[1] === slice);
  return !removesColumn && findCalls(/^(?:read_csv|read_parquet|loadtxt|genfromtxt)$/, program).length > 0;
}
