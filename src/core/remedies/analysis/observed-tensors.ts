import { selectRecords, type ProbeRecord, type ProbeTensor } from "../../log/observations/probe-record.ts";
import { getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

/** Returns the tensor that the probe saw for `node`, an expression in the failing statement. */
export function findObservedTensor(node: SyntaxNode, context: RemedyContext): ProbeTensor | undefined {
  return getRecord(context)?.frames[0]?.tensors.find(({ name }) => name === node.text);
}

/** Returns whether the failing operation's argument, by position or keyword, had only whole numbers, if it was read. */
export function hasWholeValues(context: RemedyContext, ...names: string[]): boolean | undefined {
  return getRecord(context)?.operands?.find(({ name }) => names.includes(name))?.hasWholeValues;
}

/** Returns whether the layer that `call` constructs has the attribute name or index of the module that failed. */
export function isObservedModule(call: SyntaxNode, context: RemedyContext): boolean {
  const path = getRecord(context)?.module?.name.split(".") ?? [];
  const assignment = call.findAncestor("assignment");
  const attribute = getLastName(assignment?.getField("left"));
  if (call.parent === assignment) return attribute === path.at(-1);
  const siblings = call.parent?.children.filter(({ type }) => type !== "comment") ?? [];
  const hasFixedIndex = siblings.every(({ type }) => type !== "list_splat");
  return hasFixedIndex && String(siblings.indexOf(call)) === path.at(-1) && attribute === (path.at(-2) ?? attribute);
}

function getRecord({ incident }: RemedyContext): ProbeRecord<"tensors"> | undefined {
  return selectRecords(incident.records, "tensors")[0];
}
