import { CLASS_INDEX_LOSS } from "../../../frameworks/dtypes.ts";
import { findLayerCalls } from "../../analysis/layers.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getCalleeName } from "../../../resolve/flow/queries.ts";
import { ELEMENT, type Origin } from "../../../resolve/flow/trace.ts";
import { findArgument, getLiteralValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { addConstant } from "./grow-size.ts";
import { analyzeLabels, describeAmbiguity, getLabelOffset } from "./label-analysis.ts";
import { inferValueRange } from "./value-range.ts";

const TENSOR_CONSTRUCTOR = /^(?:tensor|as_tensor|from_numpy|LongTensor)$/;
/** The callees whose result is a Python container, which does not support subtraction. */
const CONTAINER_FUNCTION = /^(?:list|tuple|sorted|range|choices|sample|tolist|zip|split|chunk)$/;

export const zeroBasedLabels: RemedyProvider = {
  id: "zero-based-labels",
  description: "Subtracts 1 from labels that start at 1, where they become tensors, for training and evaluation alike",
  preconditions: {
    omitted: "The labels start at 0, or their number differs from the class count",
    unsafe: "The source does not show the smallest label",
  },
  cost: "Predicted classes start at 0 too. Add the offset back wherever you report them.",
  async propose(context) {
    const analysis = await analyzeLabels(context);
    if (!analysis || analysis.sentinel !== undefined) return [];
    const { targets, isComplete, sizes } = analysis;
    const ambiguity = describeAmbiguity(analysis, context.request.label);
    const offset = ambiguity ? 1 : getLabelOffset(analysis);
    if (offset === undefined) return [];
    const ranges = await Promise.all(targets.map((target) => inferValueRange(target, sizes)));
    const sites = findShiftSites(targets, sizes.program);
    return proposeEdits(
      offset > 0 ? `Subtract ${offset} from the labels` : `Add ${-offset} to the labels`,
      `Class indices start at 0, and these labels ${isComplete ? "" : "may "}start at ${offset}.`,
      sites.map((site) => addConstant(site, -offset)),
      ambiguity ?? (!isComplete && `The source does not show that the labels start at ${offset}.`),
      ranges.flat().some((interval) => interval && interval.minimum < offset) &&
        "The ignored label would be shifted too.",
    );
  },
};

/**
 * Returns the expressions to subtract from, so that each loss and each comparison with predictions sees the subtraction
 * once, and code that computes with the original labels does not see it.
 */
function findShiftSites(targets: SyntaxNode[], program: Program): SyntaxNode[] {
  const trace = (node: SyntaxNode | undefined): Origin[] =>
    findOrigins(node, program, { throughTensorOperations: true, allCallers: true });
  const failing = targets.flatMap(trace);
  const sources = new Set(failing.map(({ visits }) => visits.at(-1)?.node));
  const traceLabels = (nodes: (SyntaxNode | undefined)[]): Origin[] =>
    nodes.flatMap(trace).filter(({ visits }) => sources.has(visits.at(-1)?.node));
  const modules = new Set(failing.flatMap(({ visits }) => visits.map(({ node }) => node.root)));
  const getNodes = (type: string): SyntaxNode[] => [...modules].flatMap((module) => module.findDescendants(type));

  const comparisons = getNodes("comparison_operator");
  const usesOriginal = ({ children }: SyntaxNode): boolean =>
    children.some((side) => side.type === "binary_operator" || getLiteralValue(side) !== undefined);
  const losses = findLayerCalls(CLASS_INDEX_LOSS, program).map(({ call }) => findArgument(call, "target", 1));
  const consumers = [
    ...failing,
    ...traceLabels([
      ...losses,
      ...comparisons.filter((node) => !usesOriginal(node)).flatMap(({ children }) => children),
    ]),
  ];
  const originalUses = traceLabels([
    ...[...getNodes("binary_operator"), ...comparisons.filter(usesOriginal)].flatMap(({ children }) => children),
    ...getNodes("subscript").flatMap((node) => node.getFields("subscript")),
  ]);
  const excluded = new Set(originalUses.flatMap(({ visits }) => visits.map(({ node }) => node)));

  const paths = consumers.map((origin) => listNumericHolders(origin, program).filter((node) => !excluded.has(node)));
  if (paths.some((path) => path.length === 0)) return [];
  const isTensorConstructor = (node: SyntaxNode): boolean =>
    node.type === "call" && TENSOR_CONSTRUCTOR.test(getCalleeName(node, program));
  const selected = new Set(paths.map((path) => path.findLast(isTensorConstructor) ?? path.at(-1)));
  return [...new Set(paths.flatMap((path) => path.findLast((node) => selected.has(node)) ?? []))];
}

/** Returns the expressions of `origin` that hold the labels as a number, array or tensor, from the use to the source. */
function listNumericHolders({ visits }: Origin, program: Program): SyntaxNode[] {
  const holders: SyntaxNode[] = [];
  // A name has the type of the expression that follows it in the trace.
  let isNumeric = false;
  for (const { node, accesses } of visits.toReversed()) {
    const holdsLabels = accesses.every((access) => access === ELEMENT) && !node.parent?.type.includes("parameter");
    if (node.type === "call") isNumeric = holdsLabels && !CONTAINER_FUNCTION.test(getCalleeName(node, program));
    else if (node.type === "binary_operator") isNumeric = !node.children.some(({ type }) => type.startsWith("list"));
    else if (/^(?:list|tuple|generator|dictionary)/.test(node.type) && holdsLabels) isNumeric = false;
    else if (node.type === "subscript" && accesses.length === 0) isNumeric = true;
    // The argument of a loss or of a comparison is a tensor, whatever container it came from.
    if (node === visits[0]?.node && /^(?:argument_list|comparison_operator)$/.test(node.parent?.type ?? ""))
      isNumeric = true;
    if (isNumeric && holdsLabels && /^(?:identifier|attribute|subscript|call|binary_operator)$/.test(node.type))
      holders.unshift(node);
  }
  return holders;
}
