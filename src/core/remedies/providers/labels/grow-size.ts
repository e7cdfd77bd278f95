import { findOrigins } from "../../../resolve/flow/origins.ts";
import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { hasSameStart, type ValueDefinition } from "../../../resolve/model/definition.ts";
import { getLiteralValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { proposeEdits, proposeValue } from "../../propose/candidates.ts";
import { findName } from "./scopes.ts";
import { decomposeSize, findSizeDefinition, isSymbolic } from "./sizes.ts";

export interface Growth {
  /** The size argument of a layer or config. */
  argument: SyntaxNode;
  current: number | undefined;
  required: number;
  /** What the size counts, for the title: "class count". */
  noun: string;
  detail: string;
  /** The definitions that determine `required`. Raising one of them would raise `required` too. */
  dataDefinitions: ValueDefinition[];
}

/** Proposes to raise a size to `required`: at its definition, or else in the expression that computes it. */
export async function proposeGrowth(growth: Growth, context: RemedyContext): Promise<RemedyCandidate[]> {
  const candidates = await proposeSizeEdit(growth, context);
  return candidates.map((candidate) => ({ ...candidate, changesParameterShapes: true }));
}

async function proposeSizeEdit(growth: Growth, context: RemedyContext): Promise<RemedyCandidate[]> {
  const { argument, current, required, noun, detail, dataDefinitions } = growth;
  const definition = await findSizeDefinition(argument, context);
  const isShared = definition && dataDefinitions.some((other) => hasSameStart(other, definition));
  if (definition && !isShared && !isSymbolic(required)) {
    const action = definition.name ? undefined : `Change the ${noun} from ${current} to ${required}`;
    return proposeValue(definition, required, { action, detail }, context);
  }
  const program = await context.getProgram();
  const [origin, other] = findOriginNodes(argument, program);
  const target = origin && !other && !isShared && /^(?:call|binary_operator)$/.test(origin.type) ? origin : argument;
  if (current !== undefined && !isSymbolic(required - current))
    return proposeEdits(`Raise the ${noun} by ${required - current}`, detail, [
      addConstant(target, required - current),
    ]);
  if (!isSymbolic(required))
    return proposeEdits(`Set the ${noun} to ${required}`, detail, [replaceNode(target, String(required))]);

  // The length is written at the earliest expression for the size at which the collection has a name.
  const { collection, offset = 0 } = decomposeSize(required, program) ?? {};
  const holders = findOrigins(argument, program)[0]?.chain.toReversed() ?? [];
  for (const holder of collection && !isSymbolic(current ?? 0) ? holders : []) {
    const name = findName(collection as SyntaxNode, holder, program);
    if (name === undefined || offset < 0) continue;
    const text = `len(${name})${offset > 0 ? ` + ${offset}` : ""}`;
    return proposeEdits(`Set the ${noun} to ${text}`, detail, [replaceNode(holder, text)]);
  }
  return [];
}

/** Returns the edit that adds `amount` to the value of `node`. A constant term that it already has is folded in. */
export function addConstant(node: SyntaxNode, amount: number): Edit {
  const operator = node.type === "binary_operator" ? node.getField("operator")?.text : undefined;
  const term = getLiteralValue(node.getField("right"));
  const isFolded = (operator === "+" || operator === "-") && typeof term === "number";
  const total = amount + (isFolded ? (operator === "+" ? term : -term) : 0);
  const base = (isFolded ? node.getField("left") : node) ?? node;
  const operand = /^(?:conditional_expression|(?:boolean|comparison)_operator)$/.test(base.type)
    ? `(${base.text})`
    : base.text;
  const sum = total === 0 ? operand : `${operand} ${total < 0 ? "-" : "+"} ${Math.abs(total)}`;
  const needsParentheses =
    /^(?:attribute|(?:binary|unary)_operator)$/.test(node.parent?.type ?? "") ||
    (node.parent?.type === "subscript" && node.fieldName === "value");
  return replaceNode(node, needsParentheses ? `(${sum})` : sum);
}
