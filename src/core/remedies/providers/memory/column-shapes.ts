import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Origin } from "../../../resolve/flow/trace.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { evaluateNumber, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findArgument, getCalleeLastName, getLastName, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";

/** `column` is the shape `[N, 1]`, and `vector` is `[N]`. */
export type Layout = "column" | "vector" | "scalar";

const MAX_DEPTH = 8;
const ELEMENTWISE =
  /^(?:sin|cos|exp|log|log1p|sqrt|abs|tanh|sigmoid|relu|softplus|square|pow|clamp|clip|clone|detach|astype|numpy|tensor|as_tensor|from_numpy|FloatTensor|array|asarray|\w+_like)$/;
const ACTIVATION = /^(?:Sigmoid|Tanh|ReLU|Softplus|Identity|Dropout)$/;

/** Returns the layout that every origin of `node` has, or undefined if the source does not show one. */
export function inferLayout(node: SyntaxNode | undefined, program: Program, depth = 0): Layout | undefined {
  if (!node || depth > MAX_DEPTH) return undefined;
  if (evaluateNumber(node, program) !== undefined || getLastName(node) === "pi") return "scalar";
  const infer = (operand: SyntaxNode | undefined): Layout | undefined => inferLayout(operand, program, depth + 1);
  const layouts = new Set(
    findOrigins(node, program).map((origin) =>
      isUnboundColumn(origin) ? "vector" : inferOriginLayout(origin.node, program, infer),
    ),
  );
  return layouts.size === 1 ? [...layouts][0] : undefined;
}

type Infer = (node: SyntaxNode | undefined) => Layout | undefined;

/** Returns whether the origin is a member of `matrix.unbind(1)`. */
function isUnboundColumn({ visits }: Origin): boolean {
  const last = visits.at(-1);
  return !!last && last.accesses.length === 1 && /\.unbind\((?:dim=)?-?1\)$/.test(last.node.text);
}

function inferOriginLayout(node: SyntaxNode, program: Program, infer: Infer): Layout | undefined {
  if (node.type === "call") return inferCallLayout(node, program, infer);
  if (node.type === "unary_operator") return infer(node.getField("argument"));
  if (node.type === "subscript") {
    const [rows, column, ...others] = node.getFields("subscript");
    if (!column) return rows?.type === "integer" ? undefined : infer(node.getField("value"));
    if (others.length > 0 || rows?.type !== "slice") return undefined;
    return column.type === "none" ? "column" : evaluateNumber(column, program) === undefined ? undefined : "vector";
  }
  if (node.type !== "binary_operator") return undefined;
  if (node.getField("operator")?.text === "@") return infer(node.getField("right"));
  const layouts = new Set([infer(node.getField("left")), infer(node.getField("right"))]);
  if (layouts.size > 1) layouts.delete("scalar");
  return layouts.size === 1 ? [...layouts][0] : undefined;
}

function inferCallLayout(call: SyntaxNode, program: Program, infer: Infer): Layout | undefined {
  const callee = call.getField("function");
  const layers = findOriginNodes(callee, program).filter(({ type }) => type === "call");
  if (layers.length > 0 && layers.every((layer) => hasOneOutput(layer, program))) return "column";
  const name = getCalleeLastName(call);
  const isFunction = /^(?:torch|numpy)\./.test(getQualifiedName(callee, program) ?? "");
  const positional = getPositionalArguments(call);
  const [operand, ...rest] = isFunction ? positional : [callee?.getField("object"), ...positional];
  if (ELEMENTWISE.test(name)) return infer(operand);
  if (/^(?:flatten|ravel|linspace|arange)$/.test(name))
    return name === "flatten" && rest.length > 0 ? undefined : "vector";
  if (/^(?:view|reshape)$/.test(name)) return getSizeLayout(rest, program);
  if (/^(?:rand|randn|zeros|ones)$/.test(name)) return getSizeLayout(positional, program);
  if (name === "squeeze") return infer(operand) === "column" ? "vector" : undefined;
  if (name === "unsqueeze") return infer(operand) === "vector" && rest[0]?.text !== "0" ? "column" : undefined;
  if (!/^(?:sum|mean|prod|norm)$/.test(name)) return undefined;
  const dimension = findArgument(call, "dim") ?? findArgument(call, "axis") ?? rest[0];
  if (!dimension) return "scalar";
  if (!/^-?1$/.test(dimension.text)) return undefined;
  return (findArgument(call, "keepdim") ?? findArgument(call, "keepdims"))?.type === "true" ? "column" : "vector";
}

/** Returns whether `layer` constructs a `Linear` with one output feature, or a `Sequential` that ends in one. */
function hasOneOutput(layer: SyntaxNode, program: Program): boolean {
  const name = getCalleeName(layer, program);
  if (name === "Linear") return evaluateNumber(findArgument(layer, "out_features", 1), program) === 1;
  const members =
    name === "Sequential" ? getPositionalArguments(layer).flatMap((member) => expandLayers(member, program)) : [];
  const last = members.findLast((member) => !ACTIVATION.test(getCalleeLastName(member)));
  return last?.type === "call" && hasOneOutput(last, program);
}

/** Returns the layers of `member`. For `*layers`, those are the PyTorch layers that its function constructs before it. */
function expandLayers(member: SyntaxNode, program: Program): SyntaxNode[] {
  if (member.type !== "list_splat") return [member];
  return (member.findAncestor("function_definition") ?? member.root)
    .findDescendants("call")
    .filter(
      (call) => call.end <= member.end && getQualifiedName(call.getField("function"), program)?.startsWith("torch.nn."),
    );
}

function getSizeLayout(sizes: (SyntaxNode | undefined)[], program: Program): Layout | undefined {
  const [rows, columns, ...others] = sizes[0]?.type === "tuple" ? sizes[0].children : sizes;
  if (!rows || others.length > 0 || /\*|shape$|size\(\)/.test(rows.text)) return undefined;
  return !columns ? "vector" : evaluateNumber(columns, program) === 1 ? "column" : undefined;
}
