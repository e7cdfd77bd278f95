import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls } from "../../../resolve/flow/queries.ts";
import { findArgument, getArguments, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findTrainingArgument } from "../../analysis/framework-definitions.ts";
import { appendMember, getMemberKey, removeMembers, setArgument } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits, proposeValue } from "../../propose/candidates.ts";

const DETAIL = "Adam keeps two more copies of every weight. Adafactor keeps one row and one column of each matrix.";
const ADAM_ONLY_ARGUMENT = /^(?:betas|amsgrad|fused|foreach|capturable|differentiable|decoupled_weight_decay)$/;
/** Adafactor multiplies `lr` by the larger of this bound and a weight's RMS. A bound of 1 gives Adam's step size. */
const ADAFACTOR_EPS = "(None, 1.0)";

export const smallerOptimizerState: RemedyProvider = {
  id: "smaller-optimizer-state",
  description:
    "Replaces Adam with Adafactor at the same step size, or sets `foreach=False` where only Adam's temporaries do not fit",
  preconditions: {
    omitted: "The failure is outside the step of Adam or AdamW",
    unsafe: "A scheduler cycles the momentum, or the optimizer's arguments are unpacked",
  },
  cost: "Adafactor has no momentum, so the loss curve changes, and old optimizer checkpoints do not load. It needs PyTorch 2.5.",
  async propose(context) {
    const program = await context.getProgram();
    const optimizers = findCalls(/^AdamW?$/, program).filter((call) =>
      getQualifiedName(call.getField("function"), program)?.startsWith("torch.optim."),
    );
    const replacements =
      optimizers.length > 0 ? proposeAdafactor(optimizers, program) : await proposeTrainerOptimizer(context);
    return [
      ...proposeSingleTensorStep(optimizers, context),
      // A checkpoint's optimizer state does not load into another optimizer, so a rerun cannot resume.
      ...replacements.map((candidate) => ({ ...candidate, changesParameterShapes: true })),
    ];
  },
};

/** A failure in a `_foreach_` operation shows that the state fits, and that a temporary copy of all weights does not. */
function proposeSingleTensorStep(optimizers: SyntaxNode[], context: RemedyContext): RemedyCandidate[] {
  if (!hasMatchingFrame(context, /_multi_tensor_adam/)) return [];
  const detail =
    "The state fits, but the default implementation also allocates a temporary copy of all weights at once.";
  const edits = optimizers.flatMap((call) => setArgument(call, "foreach", "False"));
  const cost = "The optimizer step is slower. The results stay the same.";
  return proposeEdits("Set foreach=False", detail, edits).map((candidate) => ({
    ...candidate,
    subject: "foreach",
    cost,
  }));
}

function proposeAdafactor(optimizers: SyntaxNode[], program: Program): RemedyCandidate[] {
  // The third positional parameter differs between the two optimizers.
  if (optimizers.some((call) => getPositionalArguments(call).length > 2)) return [];
  return proposeEdits(
    "Replace Adam with Adafactor",
    `${DETAIL} \`eps=${ADAFACTOR_EPS}\` keeps the meaning of the learning rate.`,
    optimizers.flatMap(replaceWithAdafactor),
    findCalls(/^(?:OneCycleLR|CyclicLR)$/, program).some(
      (call) => findArgument(call, "cycle_momentum")?.type !== "false",
    ) && "The scheduler needs `cycle_momentum=False`, since Adafactor has no momentum.",
    optimizers.some((call) => getArguments(call).some(isUnpacking)) &&
      "The source does not show that Adafactor accepts the unpacked arguments.",
  );
}

function replaceWithAdafactor(call: SyntaxNode): Edit[] {
  const [callee, list] = [call.getField("function"), call.getField("arguments")];
  if (!callee || !list) return [];
  const attribute = callee.getField("attribute");
  const eps = findArgument(call, "eps");
  // Adam's default learning rate differs from Adafactor's.
  const added = [...(findArgument(call, "lr", 1) ? [] : ["lr=1e-3"]), ...(eps ? [] : [`eps=${ADAFACTOR_EPS}`])].join(
    ", ",
  );
  const [replaced, ...removed] = getArguments(call).filter((node) => ADAM_ONLY_ARGUMENT.test(getMemberKey(node)));
  return [
    ...(attribute
      ? [replaceNode(attribute, "Adafactor")]
      : [replaceNode(callee, "torch.optim.Adafactor"), ...ensureImport(call, "torch")]),
    ...(eps ? [replaceNode(eps, ADAFACTOR_EPS)] : []),
    ...(added ? (replaced ? [replaceNode(replaced, added)] : appendMember(list, added)) : []),
    ...removeMembers(replaced && !added ? [replaced, ...removed] : removed),
  ];
}

async function proposeTrainerOptimizer(context: RemedyContext): Promise<RemedyCandidate[]> {
  const optimizer =
    hasMatchingFrame(context, /transformers\/trainer\.py/) && (await findTrainingArgument("optim", context));
  if (!optimizer || !String(optimizer.value).startsWith("adamw_torch")) return [];
  return proposeValue(optimizer, "adafactor", { action: "Set optim to adafactor", detail: DETAIL }, context);
}

function isUnpacking({ type }: SyntaxNode): boolean {
  return type.endsWith("_splat");
}
