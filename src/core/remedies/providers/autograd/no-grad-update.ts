import { isOnStack } from "../../../resolve/flow/names.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { listLoops, runsBackward } from "../../autograd/training-steps.ts";
import { detectLineEnding, getLineIndent, replaceRange, startsLine } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const WEIGHT_NAME = /^(?:grad|weight|bias)(?:_|$)/;

export const noGradUpdate: RemedyProvider = {
  id: "no-grad-update",
  description: "Wraps a manual update or initialization of parameters in `torch.no_grad()`",
  preconditions: { omitted: "The operation is part of a forward pass" },
  cost: "No gradient flows through the update.",
  async propose(context) {
    const program = await context.getProgram();
    const innermost = { ...program, frames: program.frames.slice(-1) };
    const isUpdate = (statement: SyntaxNode): boolean =>
      statement.type === "expression_statement" && statement.children.some((node) => isParameterUpdate(node, program));
    const failing = program
      .getNodes("expression_statement")
      .find((node) => isOnStack(node, innermost) && isUpdate(node));
    if (!failing || !startsLine(failing)) return undefined;

    const siblings = failing.parent?.children.filter(({ start }) => start >= failing.start) ?? [];
    const endIndex = siblings.findIndex((statement) => !isUpdate(statement));
    const last = siblings.slice(0, endIndex === -1 ? undefined : endIndex).at(-1) ?? failing;
    const { source, start } = failing;
    const indent = getLineIndent(source.text, start);
    const unit = indent.slice(getLineIndent(source.text, failing.parent?.parent?.start ?? start).length) || "    ";
    const body = source.text.slice(start, last.end).replace(/\n(?![\r\n])/g, `\n${unit}`);
    const text = `with torch.no_grad():${detectLineEnding(source.text)}${indent}${unit}${body}`;
    return proposeEdits(
      "Modify the parameters under torch.no_grad()",
      "Autograd allows an in-place change of a parameter only while it is not recording.",
      [replaceRange(source, start, last.end, text), ...ensureImport(failing, "torch")],
    );
  },
};

/** Returns whether `node` modifies a parameter in place, as an initialization or a step, and not in a forward pass. */
export function isParameterUpdate(node: SyntaxNode, program: Program): boolean {
  const left = node.getField("left");
  const isInPlaceCall = node.type === "call" && /[a-z]_$/.test(getCalleeLastName(node));
  const isInPlace =
    isInPlaceCall || node.type === "augmented_assignment" || (node.type === "assignment" && left?.type === "subscript");
  const functionName = node.findAncestor("function_definition")?.getField("name")?.text ?? "";
  if (!isInPlace || functionName === "forward") return false;
  const target = left ?? node.getField("function");
  const listAttributes = (owner?: SyntaxNode): string[] => owner?.findDescendants("attribute").map(getLastName) ?? [];
  const isParameterLoop = listLoops(node).some(
    (loop) =>
      /parameters\(\)/.test(loop.getField("right")?.text ?? "") &&
      !runsBackward(loop, program) &&
      loop
        .getField("left")
        ?.findDescendants("identifier")
        .some(({ text }) => text === target?.findDescendants("identifier")[0]?.text),
  );
  return (
    isParameterLoop ||
    /(?:^|_)(?:init|reset_parameters)/.test(functionName) ||
    listAttributes(target).some((name) => WEIGHT_NAME.test(name)) ||
    listAttributes(node).includes("grad")
  );
}
