import { getArguments, getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { findFailingCalls, isRaisedByUserCode } from "../../analysis/failing-code.ts";
import { findMutation, findReads } from "./references.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "`.reshape` gives the same view where the strides allow one, and otherwise copies.";

export const reshape: RemedyProvider = {
  id: "reshape",
  description: "Uses `.reshape` instead of `.view`, unless the view is written to",
  cost: "A copy takes memory, and writing to it does not change the original tensor.",
  getAdvice: () => ({
    title: "Make the tensor contiguous",
    detail: "Use `.reshape` for `.view`, or pass `.contiguous()` tensors to the code that calls it.",
  }),
  async propose(context) {
    const calls = isRaisedByUserCode(context) ? await findFailingCalls(context, isShapeView) : [];
    for (const call of calls) if (await isWrittenTo(call, context)) return [];
    const names = calls.flatMap((call) => call.getField("function")?.getField("attribute") ?? []);
    const edits = names.map((name) => replaceNode(name, name.text.replace("view", "reshape")));
    return proposeEdits("Use .reshape instead of .view", DETAIL, edits);
  },
};

/** `.view(torch.int32)` reads the bits as another type. */
function isShapeView(call: SyntaxNode): boolean {
  const [first] = getArguments(call);
  const takesType =
    first?.getField("object")?.text === "torch" || getLastName(first) === "dtype" || !!first?.getField("name");
  return getCalleeLastName(call) === "view_as" || (getCalleeLastName(call) === "view" && !takesType);
}

/** A write to a copy would be lost without an error. */
async function isWrittenTo(call: SyntaxNode, context: RemedyContext): Promise<boolean> {
  const alias =
    call.fieldName === "right" && call.parent?.type === "assignment" ? call.parent.getField("left") : undefined;
  // `x = x.view(-1)` discards the original name, so a later write is not meant for it.
  const uses = alias && !call.text.startsWith(`${alias.text}.`) ? findReads(alias, await context.getProgram()) : [];
  return [call, ...uses].some((node) => findMutation(node));
}
