import { PEFT_CHECKPOINTING_SETUP, PEFT_USAGE } from "../../../frameworks/peft.ts";
import { findTransformersMajorVersion } from "../../../frameworks/transformers.ts";
import { findPathsContaining } from "../../../resolve/model/source-files.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import type { RemedyProvider, RemedyContext } from "../../model/provider.ts";
import { isEvaluating } from "../../analysis/evaluation.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { usesTrlConfig } from "../../analysis/framework-definitions.ts";
import { findDefinitions, parseBoolean } from "../../analysis/definitions.ts";
import { addUnconfirmedToAll, proposeFlag, type Reason } from "../../propose/candidates.ts";

const DETAIL = "Activations are then computed again in the backward pass instead of being kept.";

export const gradientCheckpointing: RemedyProvider = {
  id: "gradient-checkpointing",
  description: "Turns on the project's or Transformers' flag",
  preconditions: {
    omitted: "It is on, also by TRL's default, or the failure is outside the forward and backward passes",
    unsafe: "The model may lack it, or adapters' inputs need no gradient",
  },
  cost: "Each step takes about a quarter longer. The results stay the same.",
  getAdvice: () => ({
    title: "Turn on gradient checkpointing",
    detail: `Run the largest blocks through \`torch.utils.checkpoint.checkpoint(block, x, use_reentrant=False)\`. ${DETAIL}`,
  }),
  async propose(context) {
    const phase = (await isEvaluating(context)) ? "evaluation" : context.request.phase;
    if (phase !== undefined && phase !== "forward" && phase !== "backward") return undefined;
    if (hasMatchingFrame(context, /torch\/utils\/checkpoint\.py/)) return undefined;
    const definitions = await findDefinitions("gradient-checkpointing", context);
    if (definitions[0] && parseBoolean(definitions[0].value)) return undefined;
    const enabled = await findCalls(["gradient_checkpointing_enable"], context.query, context.project);
    // A call that no setting guards has turned it on already.
    if (enabled.length > 0 && definitions.every(({ insertion }) => insertion)) return undefined;
    // TRL enables it by default.
    if (definitions[0]?.insertion && (await usesTrlConfig(context))) return undefined;
    const reasons = await listUnconfirmedPreconditions(definitions[0], context);
    return addUnconfirmedToAll(await proposeFlag(definitions, true, DETAIL, context), ...reasons);
  },
};

async function listUnconfirmedPreconditions(
  definition: ValueDefinition | undefined,
  context: RemedyContext,
): Promise<Reason[]> {
  const isMentioned = async (pattern: RegExp): Promise<boolean> =>
    (await findPathsContaining(pattern, context.query, context.project)).length > 0;
  const isTrainerArgument = !!definition?.insertion || hasMatchingFrame(context, /transformers\/trainer/);
  const isPretrained =
    (await usesTrlConfig(context)) ||
    hasMatchingFrame(context, /transformers\/models\//) ||
    (await isMentioned(/Model\w{0,40}\.from_pretrained\(/));
  const isReentrant = (findTransformersMajorVersion(context.query.logLines?.join("\n") ?? "") ?? 4) < 5;
  return [
    isTrainerArgument &&
      !isPretrained &&
      "The source does not show that the model has `gradient_checkpointing_enable`.",
    isReentrant &&
      (await isMentioned(PEFT_USAGE)) &&
      !(await isMentioned(PEFT_CHECKPOINTING_SETUP)) &&
      "Under Transformers 4, adapters get no gradients through checkpoints without `model.enable_input_require_grads()`.",
  ];
}
