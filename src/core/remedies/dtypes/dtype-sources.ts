import {
  ARRAY_CONVERSION,
  CAST_METHOD,
  FLOAT_FACTORY,
  INT64_OPERATION,
  parseDtypes,
  TYPED_CONSTRUCTOR,
} from "../../frameworks/dtypes.ts";
import { getQualifiedName } from "../../resolve/flow/bindings.ts";
import { findOrigins } from "../../resolve/flow/origins.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findOriginNodes, getCalleeName } from "../../resolve/flow/queries.ts";
import { isIndex, type Visit } from "../../resolve/flow/trace.ts";
import { findArgument, getCalleeLastName, getLiteralValue, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";

/** One place from which a tensor takes its dtype. */
export interface DtypeSource {
  /** The expression that creates or casts the tensor, or a dataset's item. Undefined where the trace ends elsewhere. */
  node?: SyntaxNode;
  /** Undefined where the source code does not state it, as for an array that is read from a file. */
  dtype?: string;
  /** The trace from the queried expression to `node`. */
  visits: readonly Visit[];
}

const MAX_TRACE_COUNT = 60;

/**
 * Returns the sources of the dtype of `expression`. Arithmetic has those of each operand. Python numbers and the outputs
 * of layers are left out, since they never cause a mismatch with the weights.
 */
export function findDtypeSources(expression: SyntaxNode, program: Program, allCallers = true): DtypeSource[] {
  const traced = new Set<SyntaxNode>();

  function traceExpression(node: SyntaxNode, prefix: readonly Visit[]): DtypeSource[] {
    if (traced.has(node)) return [];
    if (traced.add(node).size > MAX_TRACE_COUNT) return [{ visits: prefix }];
    return findOrigins(node, program, { throughTensorOperations: true, allCallers }).flatMap((origin) => {
      const visits = [...prefix, ...origin.visits];
      const source = findStatedSource(visits, prefix.length, program);
      if (source) return [source];
      const last = origin.visits.at(-1);
      const item = findDatasetItem(visits);
      const operands = !item && last?.accesses.every(isIndex) ? getPromotedOperands(last.node, program) : undefined;
      return operands?.flatMap((operand) => traceExpression(operand, visits)) ?? [{ node: item, visits }];
    });
  }

  return traceExpression(expression, []);
}

/** Returns the `dtype` argument of `call`, also where it is positional, as in `.to(device, torch.float16)`. */
export function findDtypeArgument(call: SyntaxNode): SyntaxNode | undefined {
  const name = getCalleeLastName(call);
  if (name === "astype" || name === "type") return findArgument(call, "dtype", 0);
  const positional = name === "to" ? getPositionalArguments(call) : [];
  return findArgument(call, "dtype") ?? positional.find(({ text }) => /dtype/i.test(text) || parseDtypes(text)[0]);
}

/** Returns the first of `visits`, from `startIndex` on, that creates or casts a tensor. */
function findStatedSource(visits: readonly Visit[], startIndex: number, program: Program): DtypeSource | undefined {
  const values = visits.slice(startIndex).filter(({ accesses }) => accesses.every(isIndex));
  const isConversion = ({ node }: Visit): boolean =>
    ARRAY_CONVERSION.test(getQualifiedName(node.getField("function"), program) ?? "");
  const stated = values.find(({ node }) => getStatedDtype(node, program) !== undefined);
  const first = values.find((visit) => visit === stated || isConversion(visit));
  if (!first) return undefined;
  const dtype = stated && getStatedDtype(stated.node, program);
  const isTensor = isConversion(first) || isTensorExpression(first.node, program);
  const path = visits.slice(0, visits.indexOf(first) + 1);
  return { node: isTensor ? first.node : findDatasetItem(path), dtype: dtype || undefined, visits: path };
}

/** Returns the dtype that `node` gives its result, "" for one that is computed, or undefined if it sets none. */
function getStatedDtype(node: SyntaxNode, program: Program): string | undefined {
  if (node.type === "comparison_operator") return "bool";
  if (node.type !== "call") return undefined;
  const name = getCalleeName(node, program);
  const qualifiedName = getQualifiedName(node.getField("function"), program) ?? "";
  const argument = findDtypeArgument(node);
  if (argument) {
    const [origin, other] = findOriginNodes(argument, program);
    const text = origin && !other && origin.type !== "call" ? origin.text : "";
    // Python's `float` and `int` are 64 bits wide.
    return /^(?:float|int)$/.test(text) ? `${text}64` : (parseDtypes(text)[0] ?? "");
  }
  if (CAST_METHOD.test(name) && node.getField("function")?.type === "attribute") return parseDtypes(name)[0];
  if (TYPED_CONSTRUCTOR.test(name)) return parseDtypes(name)[0] ?? "float32";
  if (name === "type_as") return "";
  if (FLOAT_FACTORY.test(qualifiedName)) return "float32";
  return INT64_OPERATION.test(name) ? "int64" : undefined;
}

/** Returns whether `node`, which states a dtype, is certain to be a tensor and not a NumPy array. */
function isTensorExpression(node: SyntaxNode, program: Program): boolean {
  if (node.type !== "call") return false;
  const name = getCalleeLastName(node);
  const qualifiedName = getQualifiedName(node.getField("function"), program) ?? "";
  return qualifiedName.startsWith("torch.") || CAST_METHOD.test(name) || name === "to" || name === "type";
}

/** Returns the member of the sample that `__getitem__` returns, if the default collate function converts it. */
function findDatasetItem(visits: readonly Visit[]): SyntaxNode | undefined {
  if (visits.some(({ node }) => node.type === "call" && findArgument(node, "collate_fn"))) return undefined;
  return visits.find(
    ({ node, accesses }) =>
      accesses.length === 0 &&
      /^(?:expression_list|tuple|pair)$/.test(node.parent?.type ?? "") &&
      node.findAncestor("return_statement")?.findAncestor("function_definition")?.getField("name")?.text ===
        "__getitem__",
  )?.node;
}

/** Returns the operands from which `node` takes its dtype, or undefined if they are not known. */
function getPromotedOperands(node: SyntaxNode, program: Program): SyntaxNode[] | undefined {
  if (typeof getLiteralValue(node) === "number") return [];
  if (node.type === "binary_operator") return ["left", "right"].flatMap((side) => node.getField(side) ?? []);
  const callee = node.getField("function");
  if (!callee) return undefined;
  const qualifiedName = getQualifiedName(callee, program) ?? "";
  if (qualifiedName.startsWith("math.")) return [];
  if (/^torch\.(?!load|from_|utils)/.test(qualifiedName)) return getPositionalArguments(node).slice(0, 1);
  const layers = findOriginNodes(callee, program).filter((origin) =>
    getQualifiedName(origin.getField("function"), program)?.startsWith("torch.nn."),
  );
  if (layers.length > 0)
    return layers.flatMap((layer) => {
      const name = getCalleeName(layer, program);
      if (name === "from_pretrained") return findArgument(layer, "embeddings", 0) ?? [];
      // A layer without weights returns the dtype of its input.
      return /Flatten|Dropout|Identity|Pool|ReLU/.test(name) ? getPositionalArguments(node).slice(0, 1) : [];
    });
  const receiver = callee.getField("object");
  return receiver && /^(?:mean|sum|clamp|abs|log|exp|sqrt)$/.test(getCalleeLastName(node)) ? [receiver] : undefined;
}
