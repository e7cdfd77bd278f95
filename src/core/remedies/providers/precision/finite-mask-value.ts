import type { Program } from "../../../resolve/flow/program.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { evaluateNumber, findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { removeDuplicateEdits, formatPrimary, replaceNode } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const FLOAT16_MAXIMUM = 65504;
const DETAIL = "The limit of the tensor's own dtype masks as well as the constant, and fits in every precision.";

/** An operation that writes the scalar `value` in the dtype of `tensor`. */
interface Fill {
  operation: SyntaxNode;
  tensor?: SyntaxNode;
  value?: SyntaxNode;
}

export const finiteMaskValue: RemedyProvider = {
  id: "finite-mask-value",
  description: "Replaces each mask constant that overflows float16 with `torch.finfo(x.dtype).min` or `.max`",
  preconditions: { omitted: "The failing line fills no tensor with such a constant" },
  cost: "None for a softmax or a maximum. The sum of two such masks overflows to infinity.",
  async propose(context) {
    const program = await context.getProgram();
    const fills = findFills(program).flatMap(({ operation, tensor, value }) => {
      const constant = evaluateConstant(value, program);
      const isOverflow = Number.isFinite(constant) && Math.abs(constant) > FLOAT16_MAXIMUM;
      return tensor && value && isOverflow ? [{ operation, tensor, value, constant }] : [];
    });
    const failing = fills.filter(({ operation }) => isOnStack(operation, program));
    if (failing.length === 0) return [];
    // `torch.finfo` rejects an integer tensor, which another operation can be filling with a large sentinel.
    const others = fills.filter(({ operation, value, constant }) =>
      failing.some(
        (fill) =>
          fill.value.text === value.text ||
          (constant < 0 && value.text.includes("e") && getCalleeLastName(operation).startsWith("masked_fill")),
      ),
    );
    const edits = [...failing, ...others].flatMap(({ tensor, value, constant }) => {
      const dtype = getDtypeExpression(tensor);
      return [
        replaceNode(value, `torch.finfo(${dtype}).${constant < 0 ? "min" : "max"}`),
        ...ensureImport(value, "torch"),
      ];
    });
    return proposeEdits("Mask with the limit of the tensor's dtype", DETAIL, removeDuplicateEdits(edits));
  },
};

function findFills(program: Program): Fill[] {
  const calls = findCalls(/^(?:masked_fill_?|fill_|full_like|new_full|where)$/, program).map((operation): Fill => {
    const name = getCalleeLastName(operation);
    const callee = operation.getField("function");
    if (!getQualifiedName(callee, program)?.startsWith("torch.")) {
      const value = name === "where" ? undefined : findArgument(operation, "value", name === "fill_" ? 0 : 1);
      return { operation, tensor: callee?.getField("object"), value };
    }
    if (name !== "where") {
      const value = findArgument(operation, "value", name === "full_like" ? 1 : 2);
      return { operation, tensor: findArgument(operation, "input", 0), value };
    }
    const [input, other] = [findArgument(operation, "input", 1), findArgument(operation, "other", 2)];
    return Number.isNaN(evaluateConstant(other, program))
      ? { operation, tensor: other, value: input }
      : { operation, tensor: Number.isNaN(evaluateConstant(input, program)) ? input : undefined, value: other };
  });
  const assignments = program.getNodes("assignment").map((operation): Fill => {
    const left = operation.getField("left");
    const tensor = left?.type === "subscript" ? left.getField("value") : undefined;
    return { operation, tensor, value: tensor && operation.getField("right") };
  });
  return [...calls, ...assignments];
}

/** Returns the value of `node`, or NaN if it is not a constant. */
function evaluateConstant(node: SyntaxNode | undefined, program: Program): number {
  const [origin] = node ? findOriginNodes(node, program) : [];
  const value = evaluateNumber(node, program);
  if (value !== undefined) return value;
  const limit = /^torch\.finfo\(torch\.float(?:32)?\)\.(min|max)$/.exec(origin?.text ?? "")?.[1];
  return limit ? Number.MAX_VALUE * (limit === "min" ? -1 : 1) : NaN;
}

/** Returns an expression for the dtype of `tensor`. It skips chained fills, which keep the dtype. */
function getDtypeExpression(tensor: SyntaxNode): string {
  const receiver = tensor.getField("function")?.getField("object");
  return receiver && /^(?:masked_fill_?|clone)$/.test(getCalleeLastName(tensor))
    ? getDtypeExpression(receiver)
    : `${formatPrimary(tensor)}.dtype`;
}
