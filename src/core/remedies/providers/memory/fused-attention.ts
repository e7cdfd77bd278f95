import { findFilesContaining } from "../../../resolve/model/source-files.ts";
import { findCalls } from "../../../resolve/flow/queries.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findNamedDefinitions } from "../../analysis/named-definitions.ts";
import { getLastName, getStringValue } from "../../../syntax/python.ts";
import { replaceStringContent } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmedToAll, proposeEdits, proposeForEach, proposeValue } from "../../propose/candidates.ts";
import { disableAttentionWeights, fuseAttention } from "./attention-edits.ts";

const DETAIL =
  "Eager attention stores a matrix of sequence length squared for each head and layer. The fused kernel does not.";
const IMPLEMENTATION_KEY = /^_?attn_implementation$/;
/** These models cap or add attention logits, which the fused kernel does not implement. */
const NEEDS_EAGER = /gemma-?2|gpt.?oss/i;
const UNBLAMED = "The traceback does not show that attention exhausted the memory.";

export const fusedAttention: RemedyProvider = {
  id: "fused-attention",
  description:
    "Replaces eager attention with `scaled_dot_product_attention`: in `attn_implementation`, in `softmax(q @ k.T) @ v`, or by `need_weights=False`",
  preconditions: {
    omitted: "The attention weights are used",
    unsafe:
      "The forward pass failed outside attention, the model needs eager attention, or the inputs have no head dimension",
  },
  cost: "The results change only by rounding. It needs PyTorch 2.1.",
  async propose(context) {
    return [...(await proposeImplementation(context)), ...(await proposeSourceChange(context))];
  },
};

async function proposeImplementation(context: RemedyContext): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const files = await findFilesContaining("", context.run);
  const isMentioned = (pattern: RegExp): boolean => files.some(({ text }) => pattern.test(text));
  if (isMentioned(/output_attentions\W{1,4}True|\.attentions\b/)) return [];
  const action = "Change attn_implementation from eager to sdpa";
  const definitions = (await findNamedDefinitions(IMPLEMENTATION_KEY, context)).filter(
    ({ value }) => value === "eager",
  );
  const assigned = program
    .getNodes("assignment")
    .filter((node) => IMPLEMENTATION_KEY.test(getLastName(node.getField("left"))))
    .flatMap((node) => node.getField("right") ?? [])
    .filter((value) => getStringValue(value) === "eager");
  return addUnconfirmedToAll(
    definitions.length > 0
      ? await proposeForEach(definitions, (definition) =>
          proposeValue(definition, "sdpa", { action, detail: DETAIL }, context),
        )
      : proposeEdits(
          action,
          DETAIL,
          assigned.map((value) => replaceStringContent(value, "sdpa")),
        ),
    context.request.phase !== "backward" && !hasMatchingFrame(context, /attention|attn/i) && UNBLAMED,
    (isMentioned(NEEDS_EAGER) || hasMatchingFrame(context, NEEDS_EAGER)) &&
      "This model's results may differ without eager attention.",
  );
}

async function proposeSourceChange(context: RemedyContext): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const rewrites = findCalls(/^softmax$/, program).flatMap((softmax) => fuseAttention(softmax, program) ?? []);
  const failing = rewrites.filter(({ statements }) => statements.some((node) => isOnStack(node, program)));
  const selected = failing.length > 0 ? failing : rewrites.slice(0, 1);
  const fused = proposeEdits(
    "Use scaled_dot_product_attention",
    DETAIL,
    selected.flatMap(({ edits }) => edits),
    failing.length === 0 && context.request.phase !== "backward" && UNBLAMED,
    selected.some(({ hasHeads }) => !hasHeads) &&
      "The fused kernels need a head dimension, which the source does not show.",
  );
  const isInModule = hasMatchingFrame(context, /multi_head_attention_forward/);
  return [
    ...fused,
    ...proposeEdits("Set need_weights=False", DETAIL, isInModule ? disableAttentionWeights(program) : []),
  ];
}
