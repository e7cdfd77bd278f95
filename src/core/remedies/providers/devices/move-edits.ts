import type { RemedyId } from "../../../rules/remedy-request.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { insertText, replaceRange } from "../../edit/splice.ts";
import { findDeviceExpression } from "./device-expression.ts";
import type { Conflict } from "./placement/conflicts.ts";
import type { CpuPlacement } from "./placement/placement.ts";
import type { Inference } from "./placement/tensors.ts";

export interface Repair {
  remedyId: RemedyId;
  action: string;
  edits: Edit[];
  /** The expressions that are on the GPU after `edits`. */
  moved: SyntaxNode[];
}

export type Repairer = (placement: CpuPlacement, conflict: Conflict, inference: Inference) => Repair | undefined;

export function moveExpression(node: SyntaxNode, { peer }: Conflict, inference: Inference): Repair | undefined {
  const device = findDeviceExpression(node, peer, inference);
  if (!device) return undefined;
  const edits = isMapping(node)
    ? [replaceRange(node.source, node.start, node.end, formatMappingMove(node, device))]
    : appendCall(node, formatMove(device));
  return { remedyId: "move-to-device", action: `Move ${describeValue(node)} to ${device}`, edits, moved: [node] };
}

/** Returns the edits that append the method call `suffix` to `node`, in parentheses where precedence requires them. */
export function appendCall({ type, source, start, end }: SyntaxNode, suffix: string): Edit[] {
  const isPrimary = /^(?:identifier|attribute|subscript|call|parenthesized_expression)$/.test(type);
  return isPrimary
    ? [insertText(source, end, suffix)]
    : [insertText(source, start, "("), insertText(source, end, `)${suffix}`)];
}

export function formatMove(device: string): string {
  return /^["']cuda["']$/.test(device) ? ".cuda()" : `.to(${device})`;
}

export function isMapping({ parent }: SyntaxNode): boolean {
  return parent?.type === "dictionary_splat";
}

export function formatMappingMove({ text }: SyntaxNode, device: string): string {
  return `{key: value${formatMove(device)} for key, value in ${text}.items()}`;
}

export function describeValue(node: SyntaxNode | undefined): string {
  return node && /^[\w.[\]"']{1,40}$/.test(node.text) ? node.text : "the value";
}
