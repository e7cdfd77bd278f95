import { findNodes } from "../../analysis/source-nodes.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import { findArgument, getArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getMemberKey, setArgument } from "../../edit/arguments.ts";
import { quoteString, replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findDefinitions, parseBoolean } from "../../analysis/definitions.ts";
import { addUnconfirmedToAll, proposeEdits, proposeFirst } from "../../propose/candidates.ts";
import { proposeTrainingArgument } from "../../propose/training-arguments.ts";

const ACTION = "Set use_reentrant=False";
const OPTIONS = "gradient_checkpointing_kwargs";
const DETAIL =
  "Checkpointed blocks then stay in one backward pass, so each parameter gets its gradient once, whatever the inputs.";

export const nonReentrantCheckpoint: RemedyProvider = {
  id: "non-reentrant-checkpoint",
  description: "Passes `use_reentrant=False`",
  preconditions: {
    omitted: "It is set",
    unsafe: "Transformers does the checkpointing, and the log does not show the reentrant variant",
  },
  cost: "It needs PyTorch 1.11, and a block must do the same work when it runs again. Some models use more memory.",
  getAdvice: () => ({
    title: "Pass use_reentrant=False to checkpoint",
    detail: `If the model uses gradient checkpointing: ${DETAIL}`,
  }),
  propose: (context) =>
    proposeFirst(
      () => proposeAtCheckpointCalls(context),
      () => proposeOptionChange(context),
      async () => addUnconfirmedToAll(await proposeTransformersOption(context), checkReentrant(context)),
    ),
};

/** Transformers 5 is non-reentrant by default, so its option has an effect only if the log shows the reentrant variant. */
function checkReentrant(context: RemedyContext): string | undefined {
  // The no-grad rule requests this remedy, with `onlyIfFound`, after the reentrant variant's own warning.
  const isShown =
    context.request.onlyIfFound === true || hasMatchingFrame(context, /utils\/checkpoint\.py|autograd\/function\.py/);
  return isShown ? undefined : "The log does not show that the model's checkpointing is reentrant.";
}

async function proposeAtCheckpointCalls({ query, project }: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const calls = (await findCalls(["checkpoint", "checkpoint_sequential"], query, project)).filter(
    isTorchCheckpointCall,
  );
  if (calls.length > 0 && calls.every((call) => findArgument(call, "use_reentrant")?.type === "false"))
    return undefined;
  return proposeEdits(
    ACTION,
    DETAIL,
    calls.flatMap((call) => setArgument(call, "use_reentrant", "False")),
  );
}

/** Projects and DeepSpeed have functions of that name, which take no such argument. */
function isTorchCheckpointCall(call: SyntaxNode): boolean {
  const callee = call.getField("function")?.text ?? "";
  if (callee.startsWith("torch.utils.checkpoint.")) return true;
  const name = callee.split(".", 1)[0] ?? "";
  return call.root
    .findDescendants("import_statement", "import_from_statement")
    .some(({ text }) => /torch\.utils\b/.test(text) && text.includes("checkpoint") && text.split(/\W+/).includes(name));
}

async function proposeOptionChange(context: RemedyContext): Promise<RemedyCandidate[]> {
  const values = (await findNodes("use_reentrant", ["pair", "keyword_argument"], context))
    .filter((member) => getMemberKey(member) === "use_reentrant")
    .flatMap((member) => member.getField("value") ?? []);
  return proposeEdits(
    ACTION,
    DETAIL,
    values.flatMap((value) => (value.type === "true" ? replaceNode(value, "False") : [])),
  );
}

async function proposeTransformersOption(context: RemedyContext): Promise<RemedyCandidate[]> {
  const [call] = await findCalls(["gradient_checkpointing_enable"], context.query, context.project);
  if (call && getArguments(call).length === 0) {
    return proposeEdits(ACTION, DETAIL, setArgument(call, OPTIONS, `{${quoteString("use_reentrant", call)}: False}`));
  }
  const [definition] = await findDefinitions("gradient-checkpointing", context);
  if (!definition || !parseBoolean(definition.value)) return [];
  const candidates = await proposeTrainingArgument(OPTIONS, '{"use_reentrant": False}', DETAIL, context);
  return candidates.map((candidate) => ({ ...candidate, action: ACTION }));
}
