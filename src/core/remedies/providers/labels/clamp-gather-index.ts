import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findCalls } from "../../../resolve/flow/queries.ts";
import { getReceiver, findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { insertText } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { selectFailing } from "./layers.ts";
import { SizeEvaluator } from "./sizes.ts";
import { inferValueRange } from "./value-range.ts";

export const clampGatherIndex: RemedyProvider = {
  id: "clamp-gather-index",
  description: "Clamps labels that contain a negative ignore index to 0 where they are the index of `gather`",
  preconditions: {
    omitted: "Neither the log nor the source shows a negative index",
    unsafe: "The function does not compare the labels with that value to mask the result",
  },
  cost: "The gathered values at ignored positions are meaningless, so they must be masked afterward.",
  async propose(context) {
    const program = await context.getProgram();
    const sizes = new SizeEvaluator(context, program);
    const gathers = findCalls(/^gather$/, program).map((call) => ({ call }));
    const failing = selectFailing(gathers, program, context);
    const sites: { labels: SyntaxNode; isMasked: boolean }[] = [];
    for (const gather of new Set([...failing, ...gathers])) {
      const { call } = gather;
      const isFunction = getQualifiedName(call.getField("function"), program) === "torch.gather";
      const labels = stripReshaping(findArgument(call, "index", isFunction ? 2 : 1));
      if (!labels || !/^(?:identifier|attribute|subscript)$/.test(labels.type)) continue;
      const fill = (await inferValueRange(labels, sizes)).find((interval) => interval?.fill && interval.minimum < 0);
      const sentinel = fill?.minimum ?? (failing.includes(gather) ? context.request.label : undefined) ?? 0;
      if (sentinel >= 0) continue;
      const operands = (call.findAncestor("function_definition") ?? call.root)
        .findDescendants("comparison_operator", "call")
        .flatMap((node) =>
          node.type !== "call"
            ? node.children
            : /^(?:ne|eq|ge|lt)$/.test(getCalleeLastName(node))
              ? [findArgument(node, "other", 0)]
              : [],
        );
      const values = await Promise.all(operands.map((operand) => sizes.evaluate(operand)));
      const isMasked =
        values.includes(sentinel) || operands.some((operand) => operand?.parent?.text === `${labels.text} >= 0`);
      sites.push({ labels, isMasked });
    }
    return proposeEdits(
      "Clamp the ignored labels before gather",
      "`gather` has no `ignore_index`, so every index must be in range, even where the result is masked.",
      sites.map(({ labels }) => insertText(labels.source, labels.end, ".clamp(min=0)")),
      sites.some(({ isMasked }) => !isMasked) && "No mask was found, so ignored positions may count as class 0.",
    );
  },
};

function stripReshaping(node: SyntaxNode | undefined): SyntaxNode | undefined {
  const isReshaping =
    node?.type === "call" && /^(?:unsqueeze|view|reshape|long|to|contiguous)$/.test(getCalleeLastName(node));
  return isReshaping ? stripReshaping(getReceiver(node)) : node;
}
