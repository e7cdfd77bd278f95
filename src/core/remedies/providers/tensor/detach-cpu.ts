import { INTEGER_OPERATIONS } from "../../../frameworks/pytorch.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getArguments, getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { appendMethodCall } from "../../edit/splice.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { findFailingCalls, findLocatedStatement, getEnclosingStatement } from "../../analysis/failing-code.ts";
import { isGradientDisabled, reachesLoss } from "./gradient-flow.ts";
import { convertsArguments, findConvertedTensors } from "./implicit-conversions.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "NumPy can only read a tensor that is on the CPU and outside the autograd graph.";
const UNCONFIRMED =
  "The source does not show that the array stays out of the loss. If it is part of the loss, that part stops training.";

export const detachCpu: RemedyProvider = {
  id: "detach-cpu",
  description:
    "Calls `.detach().cpu()` before `.numpy()`, or on the tensors that NumPy, scikit-learn or Matplotlib converts",
  preconditions: {
    omitted: "The array flows into a backward pass, or is the result of `forward` or `training_step`",
    unsafe: "It is returned to code that cannot be traced",
  },
  cost: "No gradient flows through the array, so it must not feed the loss. The copy waits for the GPU.",
  getAdvice: () => ({ title: "Pass tensor.detach().cpu().numpy() instead of the tensor", detail: DETAIL }),
  async propose(context) {
    const program = await context.getProgram();
    const explicit = await findFailingCalls(
      context,
      (call) => getCalleeLastName(call) === "numpy" && getArguments(call).length === 0,
    );
    const conversions = explicit.flatMap((call) => {
      const tensor = call.getField("function")?.getField("object");
      return tensor ? [{ tensor, results: [call] }] : [];
    });
    // A statement can have a `.numpy()` call that works beside an implicit conversion that fails.
    if (!conversions.some(({ tensor }) => getMissingCalls(tensor)))
      conversions.push(...(await findImplicitConversions(context, program)));
    const flows = conversions
      .filter(({ tensor }) => !isGradientDisabled(tensor) && !isDetached(tensor))
      .flatMap(({ results }) => results.map((result) => reachesLoss(result, program)));
    // Detaching a term of the loss removes the error and its gradient.
    if (flows.includes(true)) return undefined;
    return proposeEdits(
      `Call .detach().cpu() before ${explicit.length === conversions.length ? ".numpy()" : "the conversion to NumPy"}`,
      DETAIL,
      [...new Set(conversions.map(({ tensor }) => tensor))].flatMap(addMissingCalls),
      flows.includes(undefined) && UNCONFIRMED,
    );
  },
};

/** `results` are the expressions that lose their gradient when `tensor` is detached. */
interface Conversion {
  tensor: SyntaxNode;
  results: SyntaxNode[];
}

/** Covers the whole failing statement, since its next conversion would fail in the same way. */
async function findImplicitConversions(context: RemedyContext, program: Program): Promise<Conversion[]> {
  const statement = await findLocatedStatement(context);
  return (statement?.findDescendants("call") ?? [])
    .filter((call) => getEnclosingStatement(call) === statement && convertsArguments(call, program))
    .flatMap((call) => findConvertedTensors(call, program).map((tensor) => ({ tensor, results: [call, tensor] })));
}

function getMissingCalls(tensor: SyntaxNode): string {
  const names = getChainedNames(tensor);
  return `${names.has("detach") || names.has("data") ? "" : ".detach()"}${names.has("cpu") ? "" : ".cpu()"}`;
}

function addMissingCalls(tensor: SyntaxNode): Edit[] {
  const added = getMissingCalls(tensor);
  return added ? [appendMethodCall(tensor, added)] : [];
}

/** Returns whether `tensor` is outside the autograd graph already. */
function isDetached(tensor: SyntaxNode): boolean {
  return [...getChainedNames(tensor)].some(
    (name) => name === "detach" || name === "data" || INTEGER_OPERATIONS.has(name),
  );
}

/** Returns the attribute names in `tensor`: `data` and `cpu` for `x.data.cpu()`. */
function getChainedNames(tensor: SyntaxNode): Set<string> {
  const names = new Set<string>();
  for (let node: SyntaxNode | undefined = tensor; node; node = (node.getField("function") ?? node).getField("object")) {
    const callee = node.getField("function") ?? node;
    if (callee.type === "attribute") names.add(getLastName(callee));
  }
  return names;
}
