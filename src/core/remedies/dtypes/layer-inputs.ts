import { findLayerCalls } from "../analysis/layers.ts";
import { getQualifiedName } from "../../resolve/flow/bindings.ts";
import { isOnStack } from "../../resolve/flow/names.ts";
import { findCallees } from "../../resolve/flow/origins.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findOriginNodes } from "../../resolve/flow/queries.ts";
import { CLASS_INDEX_LOSS, FLOAT_TARGET_LOSS } from "../../frameworks/dtypes.ts";
import { getArguments, getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findFailingCalls, isRaisedByUserCode } from "../analysis/failing-code.ts";
import type { RemedyContext } from "../model/provider.ts";
import { needsCast } from "./cast-edits.ts";
import { findDtypeSources, type DtypeSource } from "./dtype-sources.ts";

/** A call of a library's layer or model, with the argument that it computes on. */
export interface LayerInput {
  call: SyntaxNode;
  input: SyntaxNode;
}

const FLOAT_LAYER = /^torch\.nn\.(?:Linear|Conv\w{2,12}|LSTM|GRU|RNN|\w{5,8}Norm\w{0,2})$/;
const WEIGHTED_FUNCTION = /^torch\.(?:nn\.functional\.(?:linear|conv\w{1,12}|embedding|\w{1,10}_norm)|matmul|b?mm)$/;

/** Returns the input that the failing layer rejected, then those of the other calls of the same layer. */
export async function findLayerInputs(context: RemedyContext): Promise<LayerInput[]> {
  const program = await context.getProgram();
  const { actualDtype, expectedDtype = "float32" } = context.request;
  const lossCalls = [CLASS_INDEX_LOSS, FLOAT_TARGET_LOSS].flatMap((pattern) => findLayerCalls(pattern, program));
  const calls = await findFailingCalls(
    context,
    (call) => isLayerCall(call, program) && !lossCalls.some((loss) => loss.call === call),
  );
  const candidates = calls.flatMap(getLayerInput);
  const isSuspect = (input: SyntaxNode): boolean =>
    findDtypeSources(input, program, false).some((source) => needsCast(source, { dtype: expectedDtype, actualDtype }));
  const suspects = candidates.filter(({ input }) => isSuspect(input));
  // Of nested calls, the innermost runs first. A float64 weight, with an input that is known to be right, gives none.
  const failing =
    suspects.find(({ input }) => !suspects.some(({ call }) => input.contains(call))) ??
    (candidates.length === 1 ? candidates[0] : undefined);
  if (isRaisedByUserCode(context) && suspects.length === 0) {
    const products = findMatrixProductInputs(program).filter(({ input }) => isSuspect(input));
    if (products.length > 0) return products;
  }
  if (!failing) return [];
  const layers = findOriginNodes(failing.call.getField("function"), program, { allCallers: true });
  const isSameLayer = (call: SyntaxNode): boolean =>
    findOriginNodes(call.getField("function"), program, { allCallers: true }).some(
      (origin) => origin.type === "call" && layers.includes(origin),
    );
  const otherCalls = program.getNodes("call").filter((call) => call !== failing.call && isSameLayer(call));
  return [failing, ...otherCalls.flatMap(getLayerInput)];
}

/** Returns the inputs of the layers that accept only floating-point values. */
export function findFloatLayerInputs(program: Program): SyntaxNode[] {
  const isFloatLayer = (layer: SyntaxNode | undefined): boolean => {
    const name = getQualifiedName(layer?.getField("function"), program) ?? "";
    return (
      FLOAT_LAYER.test(name) || (!!layer && name === "torch.nn.Sequential" && isFloatLayer(getArguments(layer)[0]))
    );
  };
  return program
    .getNodes("call")
    .filter((call) => {
      const layers = findOriginNodes(call.getField("function"), program);
      return layers.length > 0 && layers.every(isFloatLayer);
    })
    .flatMap((call) => getLayerInput(call).map(({ input }) => input));
}

/** Returns the parameter of the outermost `forward` through which all of `sources` pass whole, if there is one. */
export function findForwardParameter(sources: DtypeSource[]): SyntaxNode | undefined {
  const parameters = sources.map(({ visits }) => {
    const index = visits.findLastIndex(
      ({ node }) => node.parent?.type === "parameters" && node.parent.parent?.getField("name")?.text === "forward",
    );
    const isWhole = visits
      .slice(0, index + 1)
      .every(
        ({ node, accesses }) => node.type !== "subscript" && accesses.every((access) => typeof access !== "string"),
      );
    return isWhole ? visits[index]?.node : undefined;
  });
  return new Set(parameters).size === 1 ? parameters[0] : undefined;
}

/** Returns both operands of each `@`. */
function findMatrixProductInputs(program: Program): LayerInput[] {
  return program
    .getNodes("binary_operator")
    .filter((product) => product.getField("operator")?.text === "@" && isOnStack(product, program))
    .flatMap((call) => ["left", "right"].flatMap((side) => call.getFields(side).map((input) => ({ call, input }))));
}

function getLayerInput(call: SyntaxNode): LayerInput[] {
  const [first] = getArguments(call);
  const input = first?.type === "keyword_argument" ? first.getField("value") : first;
  return input && !/splat|^(?:list|tuple|dictionary)$/.test(input.type) ? [{ call, input }] : [];
}

/** Returns whether `call` runs a library's module, or a function that takes weights. */
function isLayerCall(call: SyntaxNode, program: Program): boolean {
  const callee = call.getField("function");
  const qualifiedName = getQualifiedName(callee, program);
  if (qualifiedName !== undefined) return WEIGHTED_FUNCTION.test(qualifiedName);
  if (findCallees(call, program).length > 0) return false;
  const receiver = callee?.getField("object");
  const isInstance = findOriginNodes(callee, program).some(({ type }) => type === "call");
  return isInstance || !receiver || receiver.text === "self" || getCalleeLastName(call) === "forward";
}
