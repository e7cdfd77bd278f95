import { findArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { CLASS_INDEX_LOSS } from "../../../frameworks/dtypes.ts";
import { createCastEdits } from "../../dtypes/cast-edits.ts";
import { findDtypeSources } from "../../dtypes/dtype-sources.ts";
import { findLossTargets, isOneHot } from "../../dtypes/losses.ts";
import { hasWholeValues } from "../../analysis/observed-tensors.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";
import { inferValueDomain } from "./label-values.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "Class labels must be 64-bit integers.";
const UNCONFIRMED =
  "The source does not show that the targets are whole class indices. The cast would truncate soft labels to 0.";
/** The dtype that the error reports for the targets, where it is an integer type. */
const INTEGER_DTYPE =
  /(?:found|got|implemented for) (?:scalar type |type )?'?(?:torch\.(?:cuda\.)?)?(?:Int|Short|Char|Byte|Bool)/;
const LOSS = /cross_?entropy|nll|loss|crit|xent|^ce$|^cost/i;
/** These take floating-point targets. */
const OTHER_LOSS = /bce|binary|mse|l1|huber|kl_?div/i;

export const longTargets: RemedyProvider = {
  id: "long-targets",
  description: "Converts class labels to int64 where they are created, or at each loss if other code reads them too",
  preconditions: {
    omitted: "The targets are fractional, as after smoothing or mixup",
    unsafe: "They are floats, and the source does not show whole values",
  },
  cost: "Fractions are cut off. If the targets are not whole class numbers, the loss is the wrong one.",
  getAdvice: () => ({ title: "Convert the targets with .long()", detail: DETAIL }),
  async propose(context) {
    const program = await context.getProgram();
    const knownTargets = findLossTargets(CLASS_INDEX_LOSS, program);
    const findTarget = (call: SyntaxNode): SyntaxNode | undefined =>
      knownTargets.find((target) => target.findAncestor("call") === call);
    const knownCalls = await findFailingCalls(context, (call) => findTarget(call) !== undefined);
    const namedCalls = await findFailingCalls(context, (call) => findTargetArgument(call) !== undefined);
    const targets =
      knownCalls.length > 0
        ? knownCalls.flatMap((call) => findTarget(call) ?? [])
        : namedCalls.flatMap((call) => findTargetArgument(call) ?? []);
    // Several losses on one line may take different targets, and only one of them failed.
    if (new Set(targets.map(({ text }) => text)).size > 1) return [];
    const [target] = targets;
    if (!target) return [];
    const domain = INTEGER_DTYPE.test(context.incident.error.text) ? "integer" : inferValueDomain(target, program);
    // The cast would truncate smoothed or mixed labels to 0, and the run would then pass without learning.
    const isWhole = hasWholeValues(context, "1", "target");
    if (domain === "fractional" || isWhole === false) return undefined;
    const listSources = (use: SyntaxNode): SyntaxNode[] =>
      findDtypeSources(use, program).flatMap(({ node }) => node ?? []);
    const sources = listSources(target);
    const isSameData = (other: SyntaxNode): boolean =>
      other.text === target.text || listSources(other).some((node) => sources.includes(node));
    const otherTargets = knownTargets.filter((other) => {
      const otherDomain = inferValueDomain(other, program);
      return otherDomain === "integer" || (otherDomain === "unknown" && isSameData(other));
    });
    // One-hot targets are whole numbers too, and must stay floats.
    const uses = [...targets, ...otherTargets.filter((other) => !isOneHot(other, program))];
    return proposeEdits(
      "Convert the targets to int64",
      DETAIL,
      createCastEdits(uses, { dtype: "int64" }, program),
      domain === "unknown" && !isWhole && UNCONFIRMED,
    );
  },
};

function findTargetArgument(call: SyntaxNode): SyntaxNode | undefined {
  const callee = call.getField("function");
  const name = callee?.type === "call" ? getCalleeLastName(callee) : getCalleeLastName(call);
  if (name === "one_hot") return findArgument(call, "tensor", 0);
  return LOSS.test(name) && !OTHER_LOSS.test(name) ? findArgument(call, "target", 1) : undefined;
}
