import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { getArguments, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findOccurrences } from "./references.ts";
import { isAlwaysTensor } from "./tensor-values.ts";

const NUMPY_LIBRARY = /^(?:numpy|sklearn|scipy|matplotlib|seaborn|pandas|skimage)\./;

/** Returns whether `call` runs a function of a library that converts its arguments to arrays, or a method of its objects. */
export function convertsArguments(call: SyntaxNode, program: Program): boolean {
  const callee = call.getField("function");
  const sources = findOrigins(callee?.getField("object"), program).map(({ visits }) => visits.at(-1)?.node);
  return [callee, ...sources.map((source) => source?.getField("function"))].some((node) =>
    NUMPY_LIBRARY.test(getQualifiedName(node, program) ?? ""),
  );
}

/** Returns the tensors that `call` receives: its arguments, and for a list the expressions that fill it. */
export function findConvertedTensors(call: SyntaxNode, program: Program): SyntaxNode[] {
  return getArguments(call)
    .map((argument) => (argument.type === "keyword_argument" && argument.getField("value")) || argument)
    .flatMap((value) =>
      isAlwaysTensor(value, program)
        ? [value]
        : findOriginNodes(value, program)
            .flatMap(listElements)
            .filter((element) => isAlwaysTensor(element, program)),
    );
}

function listElements(container: SyntaxNode): SyntaxNode[] {
  if (container.type === "list_comprehension") return container.getFields("body");
  if (container.type !== "list" && container.type !== "tuple") return [];
  const name = findTarget(container);
  const scope = name?.type === "identifier" ? name.findAncestor("function_definition") : undefined;
  const additions = (name ? findOccurrences(name) : [])
    .filter((node) => node.fieldName === "object" && (scope?.contains(node) ?? true))
    .flatMap(({ parent }) => parent?.parent ?? [])
    .filter((call) => /^(?:append|extend)$/.test(getCalleeLastName(call)));
  return [...container.children, ...additions.flatMap(getArguments)];
}

/** Returns the target that `value` is assigned to, also in `a, b = [], []`. */
function findTarget(value: SyntaxNode): SyntaxNode | undefined {
  const { parent } = value;
  if (parent?.type !== "expression_list") return parent?.type === "assignment" ? parent.getField("left") : undefined;
  return findTarget(parent)?.children[parent.children.indexOf(value)];
}
