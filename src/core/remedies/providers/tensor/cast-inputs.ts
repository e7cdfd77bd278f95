import { removeDuplicateEdits } from "../../edit/splice.ts";
import { FLOAT_TARGET_LOSS, isFloatDtype } from "../../../frameworks/dtypes.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findDependencies } from "../../../resolve/flow/queries.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { hasWholeValues } from "../../analysis/observed-tensors.ts";
import { castExpression, createCastEdits, needsCast, type Cast } from "../../dtypes/cast-edits.ts";
import { findDtypeSources } from "../../dtypes/dtype-sources.ts";
import { findFloatLayerInputs, findLayerInputs, type LayerInput } from "../../dtypes/layer-inputs.ts";
import { findLossTargets } from "../../dtypes/losses.ts";
import { castInForward, proposeWeightDtypeCast } from "../../dtypes/weight-dtype-cast.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { inferValueDomain } from "./label-values.ts";

const DETAIL = "A layer needs its input in the dtype of its weights.";
const PIXEL_SOURCE = /\b25[56]\b|Image\.open|imread|(?:read|decode)_image|PILToTensor|pil_to_tensor|ToImage/;
const BINARY_SOURCE = /one_hot|unpackbits|randint\((?:0, ?)?2,/;

export const castInputs: RemedyProvider = {
  id: "cast-inputs",
  description:
    "Converts a layer's input to the dtype of its weights, or an embedding's indices to int64. uint8 pixels are also divided by 255",
  preconditions: {
    omitted: "The indices are fractional, or the weights are float64 without a cast of the model",
    unsafe:
      "The model creates float64 tensors, float16 weights are trained, float indices are not shown to be whole, or a uint8 input's range is unknown",
  },
  cost: "Values are rounded to the precision of the weights.",
  async propose(context) {
    const program = await context.getProgram();
    const inputs = await findLayerInputs(context);
    const [failing] = inputs;
    if (!failing) return [];
    const { actualDtype, expectedDtype } = context.request;
    if (expectedDtype === "int64") return proposeIndexCast(inputs, context, program);
    if (expectedDtype !== "float32") return proposeWeightDtypeCast(inputs, context, program);
    const uses = inputs.map(({ input }) => input);
    if (actualDtype === "uint8") return proposePixelCast(failing.input, uses, context, program);
    const cast: Cast = { dtype: "float32", actualDtype };
    const action = "Convert the inputs to float32";
    // A half-precision source is deliberate, as in a frozen backbone or a compact dataset.
    if (actualDtype?.endsWith("float16"))
      return proposeEdits(
        action,
        DETAIL,
        uses.flatMap((use) => castExpression(use, cast)),
      );
    const forward = failing.call.findAncestor("function_definition");
    const usesFloat64 = forward?.getField("name")?.text === "forward" && /torch\.(?:double|float64)/.test(forward.text);
    return proposeEdits(
      action,
      DETAIL,
      createFloat32Edits(uses, cast, program),
      usesFloat64 && "The model creates float64 tensors too, so it may need `.double()` instead.",
    );
  },
};

/** Casts `uses`, and the other layers' inputs and the targets that would fail next for the same reason. */
function createFloat32Edits(uses: SyntaxNode[], cast: Cast, program: Program): Edit[] {
  const isFloat64 = cast.actualDtype === "float64";
  const isConverted = (use: SyntaxNode): boolean =>
    findDtypeSources(use, program).some((source) => source.node && needsCast(source, cast));
  const others = [...(isFloat64 ? findFloatLayerInputs(program) : []), ...findLossTargets(FLOAT_TARGET_LOSS, program)];
  const allUses = [...new Set([...uses, ...others.filter(isConverted)])];
  // Unlike the regression losses, BCE promotes no dtype, so it also needs a cast of targets that cannot be traced.
  const bceTargets = findLossTargets(/^BCE\w{0,10}Loss$|^binary_cross_entropy/, program).filter(
    (target) =>
      !allUses.includes(target) &&
      findDtypeSources(target, program).some((source) => needsCast(source, { dtype: "float32" })),
  );
  const castUse = (use: SyntaxNode): Edit[] =>
    (isFloat64 && castInForward(use, ".float()", cast, program)) || castExpression(use, cast);
  return removeDuplicateEdits([
    ...createCastEdits(allUses, cast, program, castUse),
    ...createCastEdits(bceTargets, { dtype: "float32" }, program),
  ]);
}

function proposeIndexCast(inputs: LayerInput[], context: RemedyContext, program: Program): RemedyCandidate[] {
  const { actualDtype } = context.request;
  const isWhole = hasWholeValues(context, "0", "input");
  const uses = inputs.map(({ input }) => input);
  const domains = isFloatDtype(actualDtype) ? uses.map((use) => inferValueDomain(use, program)) : [];
  if (domains.includes("fractional") || isWhole === false) return [];
  return proposeEdits(
    "Convert the indices to int64",
    "An embedding looks up rows by integer index.",
    createCastEdits(uses, { dtype: "int64", actualDtype }, program),
    domains[0] === "unknown" && !isWhole && "The source does not show that the indices are whole numbers.",
    actualDtype?.endsWith("float16") && "Half precision may already have rounded the indices.",
  );
}

function proposePixelCast(
  failing: SyntaxNode,
  uses: SyntaxNode[],
  context: RemedyContext,
  program: Program,
): RemedyCandidate[] {
  const dependencies = findDependencies(failing, program);
  const sources = findDtypeSources(failing, program, false);
  const nodes = [...dependencies, ...sources.flatMap(({ node }) => (node ? findDependencies(node, program) : []))];
  const isBinary = nodes.some(({ text, type }) => type === "comparison_operator" || BINARY_SOURCE.test(text));
  const hasPixels = nodes.some(({ text }) => PIXEL_SOURCE.test(text));
  const isScaled = hasPixels || (!isBinary && hasMatchingFrame(context, /conv2d|_conv_forward/));
  const cast: Cast = { dtype: "float32", actualDtype: "uint8", suffix: isScaled ? ".div(255)" : undefined };
  // Where the program scales some of its inputs already, the edit could divide those twice.
  const hasScaling = program.modules.some(({ text }) =>
    /\/=? ?255|div_?\(255|ToTensor\(/.test(text.replaceAll("PILToTensor", "")),
  );
  return proposeEdits(
    isScaled ? "Convert the pixels to float32 and divide by 255" : "Convert the inputs to float32",
    isScaled ? `${DETAIL} Pixels from 0 to 255 are scaled to the range from 0 to 1.` : DETAIL,
    createCastEdits(hasScaling ? [failing] : uses, cast, program),
    !isScaled && !isBinary && "The source does not show the range of the values. Pixels also need a division by 255.",
    isScaled && hasScaling && "The program scales pixels elsewhere too. Check that no input is divided twice.",
  );
}
