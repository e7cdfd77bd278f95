import { findLayerCalls } from "../analysis/layers.ts";
import { FLOAT_TARGET_LOSS } from "../../frameworks/dtypes.ts";
import { BACKWARD_CALLS } from "../../frameworks/pytorch.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findMethodCalls } from "../../resolve/flow/queries.ts";
import { getParameterName } from "../../resolve/python/definitions.ts";
import { findArgument, getCalleeLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { castExpression, needsCast } from "./cast-edits.ts";
import { findDtypeArgument, findDtypeSources } from "./dtype-sources.ts";
import { findForwardParameter, type LayerInput } from "./layer-inputs.ts";
import { setArgument } from "../edit/arguments.ts";
import { removeDuplicateEdits, appendMethodCall, insertLinesAbove, startsLine } from "../edit/splice.ts";
import { ensureImport } from "../edit/statements.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";
import { proposeEdits } from "../propose/candidates.ts";

/** Proposes to cast `inputs` to the dtype of weights that are not float32. */
export function proposeWeightDtypeCast(
  inputs: LayerInput[],
  { request: { actualDtype, expectedDtype: reportedDtype } }: RemedyContext,
  program: Program,
): RemedyCandidate[] {
  const usesBfloat16 = program.modules.some(({ text }) => /bfloat16|bf16/.test(text));
  const expectedDtype = reportedDtype ?? (usesBfloat16 ? "bfloat16" : "float16");
  const calls = program.getNodes("call").map(getCalleeLastName);
  if (expectedDtype === "float64" && !calls.includes("double")) return [];
  const edits = inputs.flatMap(({ call, input }) => {
    const dtype = findConfiguredDtype(call, program)?.text ?? `torch.${expectedDtype}`;
    const isMove = getCalleeLastName(input) === "to" && getPositionalArguments(input).length === 1;
    const castEdits =
      castInForward(input, `.to(${dtype})`, { dtype: expectedDtype, actualDtype }, program) ??
      (isMove && !findDtypeArgument(input)
        ? setArgument(input, "dtype", dtype)
        : [appendMethodCall(input, `.to(${dtype})`)]);
    const file = findForwardParameter(findDtypeSources(input, program)) ?? input;
    return dtype.startsWith("torch.") ? [...castEdits, ...ensureImport(file, "torch")] : castEdits;
  });
  // The float32 targets of these losses would not match a half-precision prediction.
  const predictions = findLayerCalls(FLOAT_TARGET_LOSS, program).flatMap(({ call }) => {
    const [prediction, target] = [findArgument(call, "input", 0), findArgument(call, "target", 1)];
    const sources = target && expectedDtype !== "float64" ? findDtypeSources(target, program) : [];
    return prediction && sources.length > 0 && sources.every(({ dtype }) => dtype === "float32") ? [prediction] : [];
  });
  const lossEdits = predictions.flatMap((prediction) => castExpression(prediction, { dtype: "float32" }));
  const isTrained = calls.some((name) => BACKWARD_CALLS.has(name) || name === "fit" || name === "train");
  return proposeEdits(
    `Convert the inputs to ${expectedDtype}`,
    "A layer needs its input in the dtype of its weights.",
    removeDuplicateEdits([...edits, ...lossEdits]),
    expectedDtype === "float16" && isTrained && "Weights that are trained in float16 often become NaN.",
    actualDtype === "uint8" && "Pixels also need a division by 255.",
  );
}

/** Returns the dtype expression with which the layer of `call` is cast, if that happens in the scope of `call`. */
function findConfiguredDtype(call: SyntaxNode, program: Program): SyntaxNode | undefined {
  const callee = call.getField("function");
  const scope = call.findAncestor("function_definition") ?? call.root;
  return (callee ? findMethodCalls(callee, /^to$/, program) : [])
    .filter((cast) => (cast.findAncestor("function_definition") ?? cast.root) === scope)
    .map(findDtypeArgument)
    .findLast((argument) => argument !== undefined);
}

/** Casts the parameter of `forward` that supplies `use`, which also covers skip connections and every caller. */
export function castInForward(
  use: SyntaxNode,
  methodCall: string,
  cast: { dtype: string; actualDtype?: string },
  program: Program,
): Edit[] | undefined {
  const parameter = findForwardParameter(findDtypeSources(use, program).filter((source) => needsCast(source, cast)));
  const body = parameter?.findAncestor("function_definition")?.getField("body");
  const statement = body?.children.find(({ children }) => children[0]?.type !== "string");
  // A parameter with a default can be None.
  if (!parameter || parameter.getField("value") || !statement || !startsLine(statement)) return undefined;
  const name = getParameterName(parameter);
  return [insertLinesAbove(statement.source, statement.start, [`${name} = ${name}${methodCall}`])];
}
