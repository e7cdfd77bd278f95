import { CAST_METHOD, TYPED_CONSTRUCTOR } from "../../frameworks/dtypes.ts";
import { getQualifiedName } from "../../resolve/flow/bindings.ts";
import { findOrigins } from "../../resolve/flow/origins.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { evaluateNumber } from "../../resolve/flow/queries.ts";
import { isRead } from "../../resolve/python/reads.ts";
import { getArguments, getCalleeLastName, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { setArgument } from "../edit/arguments.ts";
import { removeDuplicateEdits, appendMethodCall, replaceNode, replaceRange } from "../edit/splice.ts";
import { ensureImport } from "../edit/statements.ts";
import { findDtypeArgument, findDtypeSources, type DtypeSource } from "./dtype-sources.ts";

export interface Cast {
  dtype: "float32" | "int64";
  /** The dtype that failed. Sources that state another one are left alone. */
  actualDtype?: string;
  /** A call that follows the cast, such as `.div(255)`. */
  suffix?: string;
}

const SPELLINGS = {
  float32: { method: "float", argument: "torch.float32" },
  int64: { method: "long", argument: "torch.long" },
};
/** Finding the readers of a source traces every name, which takes too long in a larger program. */
const MAX_IDENTIFIER_COUNT = 4000;
/** Attributes and functions whose use does not depend on the dtype. */
const DTYPE_INDEPENDENT = /^(?:shape|size|device|ndim|dim|numel|len|print|eq|item|tolist)$/;

/**
 * Returns the edits after which each of `uses` has `cast.dtype`. They change the sources of a use where nothing else
 * reads those, and are otherwise made by `castUse`. The first use is the one that failed.
 */
export function createCastEdits(
  uses: SyntaxNode[],
  cast: Cast,
  program: Program,
  castUse = (use: SyntaxNode): Edit[] => castExpression(use, cast),
): Edit[] {
  const sharedSources = findSharedSources(uses, program);
  const edits = uses.flatMap((use, index) => {
    const sources = findDtypeSources(use, program).filter((source) => needsCast(source, cast));
    if (sources.length === 0) return index === 0 ? castUse(use) : [];
    const nodes = sources.flatMap(({ node }) => (node && sharedSources?.has(node) === false ? [node] : []));
    if (nodes.length < sources.length || (cast.actualDtype !== "float64" && sources.some(isComputed)))
      return castUse(use);
    return nodes.flatMap((node) => castSource(node, cast, program));
  });
  return removeDuplicateEdits(edits);
}

export function needsCast({ dtype }: DtypeSource, cast: { dtype: string; actualDtype?: string }): boolean {
  return dtype === undefined || (cast.actualDtype ? dtype === cast.actualDtype : dtype !== cast.dtype);
}

/** Casts the tensor `node`, and replaces a cast that ends it. */
export function castExpression(node: SyntaxNode, { dtype, suffix = "" }: Cast): Edit[] {
  const { method } = SPELLINGS[dtype];
  const name = node.getField("function")?.getField("attribute");
  if (!name || suffix || !CAST_METHOD.test(name.text) || isRounding(node))
    return [appendMethodCall(node, `.${method}()${suffix}`)];
  const receiver = node.getField("function")?.getField("object");
  if (receiver && getCalleeLastName(receiver) === method)
    return [replaceRange(node.source, receiver.end, node.end, "")];
  return name.text === method ? [] : [replaceNode(name, method)];
}

/** Returns whether `call` truncates or thresholds its receiver, as in `(scores * 5).long()`. */
function isRounding(call: SyntaxNode): boolean {
  const name = getCalleeLastName(call);
  const receiver = call.getField("function")?.getField("object");
  return (
    name === "bool" || (/^(?:long|int|short|byte)$/.test(name) && receiver?.children[0]?.type === "binary_operator")
  );
}

/** Returns whether arithmetic follows the source. It can promote the dtype again, or depend on an integer operand. */
function isComputed({ visits }: DtypeSource): boolean {
  return visits.some(({ node }) => node.type === "binary_operator");
}

function castSource(node: SyntaxNode, cast: Cast, program: Program): Edit[] {
  const { argument } = SPELLINGS[cast.dtype];
  const callee = node.getField("function");
  const name = getLastName(callee);
  const isTorchCall = getQualifiedName(callee, program)?.startsWith("torch.") === true;
  if (!isTorchCall && !CAST_METHOD.test(name) && name !== "to" && name !== "type") {
    // A dataset's item can be a tensor, an array or a Python number.
    const converted = `torch.as_tensor(${node.text}, dtype=${argument})${cast.suffix ?? ""}`;
    return [replaceNode(node, converted), ...ensureImport(node, "torch")];
  }
  if (cast.suffix) return castExpression(node, cast);
  const dtypeArgument = findDtypeArgument(node);
  // A factory such as `torch.rand` does not accept every dtype.
  const isConversion = !isTorchCall || name === "tensor" || name === "as_tensor";
  if (isConversion && dtypeArgument?.text.startsWith("torch.")) return [replaceNode(dtypeArgument, argument)];
  if (callee?.getField("object")?.text !== "torch") return castExpression(node, cast);
  if (isConversion) return setArgument(node, "dtype", argument);
  return TYPED_CONSTRUCTOR.test(name) && isDataArgument(node, program)
    ? [replaceNode(callee, "torch.as_tensor"), ...setArgument(node, "dtype", argument)]
    : castExpression(node, cast);
}

/** Returns whether the typed constructor `call` receives data. It also accepts sizes. */
function isDataArgument(call: SyntaxNode, program: Program): boolean {
  const [data, other] = getArguments(call);
  return data !== undefined && !other && evaluateNumber(data, program) === undefined;
}

/** Returns the expressions whose value also reaches code other than `uses`, or undefined if that cannot be determined. */
function findSharedSources(uses: SyntaxNode[], program: Program): Set<SyntaxNode> | undefined {
  if (!program.isComplete || program.getNodes("identifier").length > MAX_IDENTIFIER_COUNT) return undefined;
  const listVisited = (node: SyntaxNode): SyntaxNode[] =>
    findOrigins(node, program, { throughTensorOperations: true, allCallers: true }).flatMap(({ visits }) =>
      visits.map((visit) => visit.node),
    );
  // The receiver of a method call is a read of its own.
  const reads = program
    .getNodes("identifier", "attribute", "subscript")
    .filter((node) => isRead(node) && node.fieldName !== "function");
  const accepted = new Set([
    ...uses.flatMap((use) => findDtypeSources(use, program).flatMap(({ visits }) => visits.map(({ node }) => node))),
    ...reads.filter(isDtypeIndependent).flatMap(listVisited),
  ]);
  const otherReads = reads.filter((node) => !accepted.has(node));
  return new Set(otherReads.flatMap(listVisited));
}

function isDtypeIndependent({ parent, fieldName }: SyntaxNode): boolean {
  if (parent?.type === "comparison_operator") return true;
  if (fieldName === "object") return DTYPE_INDEPENDENT.test(getLastName(parent));
  return parent?.type === "argument_list" && DTYPE_INDEPENDENT.test(getLastName(parent.parent?.getField("function")));
}
