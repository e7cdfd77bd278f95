import { isOnStack } from "../../../resolve/flow/names.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findDependencies, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { inferLayout } from "./column-shapes.ts";
import { carriesGraph } from "./retained-graphs.ts";

const DETAIL = "`[N, 1]` against `[N]` broadcasts to `[N, N]`, which compares every prediction with every target.";
const REGRESSION_LOSS = /^(?:(?:mse|l1|smooth_l1|huber)_loss|(?:MSE|L1|SmoothL1|Huber)Loss)$/;
/** An operand that adds a dimension in place asks for all pairs. */
const EXPLICIT_DIMENSION = /None|newaxis|keepdim|unsqueeze|\.view\(|\.reshape\(|\.T\b|\.t\(\)/;
/** The result of two equal columns is far smaller than this for any batch that a model can process. */
const MIN_BROADCAST_BYTES = 256 * 2 ** 20;

interface Broadcast {
  operation: SyntaxNode;
  column: SyntaxNode;
  other: SyntaxNode;
  isOtherVector: boolean;
}

export const removeOuterBroadcast: RemedyProvider = {
  id: "remove-outer-broadcast",
  description: "Squeezes the `[N, 1]` operand of a difference or a regression loss whose other operand is `[N]`",
  preconditions: {
    omitted: "An operand adds the dimension explicitly, or the failing line does not depend on the result",
    unsafe: "The failed allocation is below 256 MiB",
  },
  cost: "The loss becomes the error of each sample against its own target, so its values change.",
  async propose(context) {
    const program = await context.getProgram();
    const frames = program.frames.slice(-1);
    const isFailing = (node: SyntaxNode): boolean => isOnStack(node, { ...program, frames });
    const operations = program.getNodes("binary_operator", "call");
    const slice = operations.filter(isFailing).flatMap((node) => [node, ...findDependencies(node, program)]);
    const isLarge = (context.request.requestedBytes ?? 0) >= MIN_BROADCAST_BYTES;
    const cause = slice
      .flatMap((node) => [node, ...node.findDescendants("binary_operator")])
      .flatMap((node) => findBroadcast(node, program) ?? [])
      .find(
        ({ operation, column, isOtherVector }) =>
          isOtherVector ||
          (isLarge &&
            isFailing(operation) &&
            carriesGraph(column, program) &&
            (column.type !== "call" || !hasMatchingFrame(context, /nn\/modules\/linear\.py/))),
      );
    if (!cause) return undefined;
    // Evaluation often repeats the expression.
    const repeats = operations
      .filter((node) => node !== cause.operation && (node.type === "call" || node.text === cause.operation.text))
      .flatMap((node) => findBroadcast(node, program) ?? [])
      .filter(({ isOtherVector }) => isOtherVector || !cause.isOtherVector);
    return proposeEdits(
      "Give the prediction the shape of its target",
      DETAIL,
      [cause, ...repeats].map(matchShapes),
      !isLarge && "The failed allocation is too small to show that the broadcast exhausted the memory.",
    );
  },
};

function findBroadcast(operation: SyntaxNode, program: Program): Broadcast | undefined {
  const operands = getComparedOperands(operation, program);
  if (operands.length !== 2 || operands.some(({ text }) => EXPLICIT_DIMENSION.test(text))) return undefined;
  const layouts = operands.map((operand) => inferLayout(operand, program));
  const index = layouts.indexOf("column");
  const [column, other, otherLayout] = [operands[index], operands[1 - index], layouts[1 - index]];
  if (!column || !other || findOriginNodes(column, program).some(({ text }) => EXPLICIT_DIMENSION.test(text)))
    return undefined;
  const isRepeatable = other.findDescendants("call").length === 0;
  return otherLayout === "vector" || (!otherLayout && isRepeatable)
    ? { operation, column, other, isOtherVector: otherLayout === "vector" }
    : undefined;
}

function getComparedOperands(node: SyntaxNode, program: Program): SyntaxNode[] {
  if (node.type === "binary_operator")
    return node.getField("operator")?.text === "-"
      ? node.children.filter(({ fieldName }) => fieldName !== "operator")
      : [];
  if (node.type !== "call" || getPositionalArguments(node).length !== 2) return [];
  const constructors = findOriginNodes(node.getField("function"), program).filter(({ type }) => type === "call");
  const isLoss = [node, ...constructors].some((call) => REGRESSION_LOSS.test(getCalleeName(call, program)));
  return isLoss ? getPositionalArguments(node) : [];
}

/** `reshape_as` is correct for either shape of `other`, where the source does not show it. */
function matchShapes({ column, other, isOtherVector }: Broadcast): Edit {
  const receiver = column.type.endsWith("_operator") ? `(${column.text})` : column.text;
  return replaceNode(column, `${receiver}.${isOtherVector ? "squeeze(-1)" : `reshape_as(${other.text})`}`);
}
