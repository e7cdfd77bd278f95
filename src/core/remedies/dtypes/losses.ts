import { findLayerCalls } from "../analysis/layers.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findDependencies } from "../../resolve/flow/queries.ts";
import { findArgument, getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";

export function findLossTargets(pattern: RegExp, program: Program): SyntaxNode[] {
  return findLayerCalls(pattern, program).flatMap(({ call }) => findArgument(call, "target", 1) ?? []);
}

/** Returns whether `node` is computed from a one-hot encoding that no `argmax` reverses. */
export function isOneHot(node: SyntaxNode, program: Program): boolean {
  const names = findDependencies(node, program).flatMap((dependency) =>
    dependency.findDescendants("call").map(getCalleeLastName),
  );
  return !names.includes("argmax") && names.some((name) => /one_?hot|^eye$|get_dummies|to_categorical/i.test(name));
}
