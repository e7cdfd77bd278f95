import { findBindings, getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { evaluateNumber, findCalls, findMethodCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { getParameterName, getParameters } from "../../../resolve/python/definitions.ts";
import { findArgument, getArguments, getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findTrainingArgument } from "../../analysis/framework-definitions.ts";
import { setArgument } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits, proposeValue } from "../../propose/candidates.ts";

const GATHERING_FRAME = /transformers\/trainer_pt_utils\.py (?:nested_concat|torch_pad_and_concatenate)/;
const PREPROCESSOR = "preprocess_logits_for_metrics";
const CAUSE = "Trainer concatenates the logits of the whole evaluation set on the GPU.";

export const reduceGatheredLogits: RemedyProvider = {
  id: "reduce-gathered-logits",
  description:
    "Moves the `argmax` of `compute_metrics` into `preprocess_logits_for_metrics`, or else sets `eval_accumulation_steps`",
  preconditions: { omitted: "The failure is outside Trainer's concatenation of predictions" },
  cost: "The metrics stay the same. `compute_metrics` receives class indices, not logits.",
  async propose(context) {
    if (!hasMatchingFrame(context, GATHERING_FRAME)) return undefined;
    const program = await context.getProgram();
    const trainers = findCalls(/Trainer$/, program).filter((call) => findArgument(call, "compute_metrics"));
    const edits = trainers.length === 1 ? trainers.flatMap((trainer) => moveArgmax(trainer, program)) : [];
    const detail = `${CAUSE} \`compute_metrics\` only uses their \`argmax\`, so each batch can be reduced first.`;
    return [
      ...proposeEdits(`Take the argmax in ${PREPROCESSOR}`, detail, edits),
      ...(await proposeOffloading(context)),
    ];
  },
};

async function proposeOffloading(context: RemedyContext): Promise<RemedyCandidate[]> {
  const steps = await findTrainingArgument("eval_accumulation_steps", context);
  if (!steps || steps.value === 1) return [];
  const detail = `${CAUSE} This moves each batch's logits to the CPU.`;
  const cost = "Evaluation is slower, and all logits must fit in RAM. The metrics stay the same.";
  return proposeValue(steps, 1, { action: "Set eval_accumulation_steps=1", detail, cost }, context);
}

/** Returns no edits unless every read of the logits, by every consumer, is an `argmax` over their last dimension. */
function moveArgmax(trainer: SyntaxNode, program: Program): Edit[] {
  const [metrics, ...others] = findOriginNodes(findArgument(trainer, "compute_metrics"), program);
  if (!metrics || others.length > 0 || findArgument(trainer, PREPROCESSOR)) return [];
  if (findMethodCalls(trainer, /^predict$/, program).length > 0) return [];
  const [parameter] = getParameters(metrics);
  const reads = metrics
    .findDescendants("identifier")
    .filter((node) => node.text === (parameter && getParameterName(parameter)));
  const edits = reads
    .filter((node) => metrics.getField("body")?.contains(node))
    .flatMap((read) => findLogitReads(read, program))
    .map((read) => read && removeArgmax(read, program));
  const added = setArgument(trainer, PREPROCESSOR, "lambda logits, labels: logits.argmax(dim=-1)");
  return added.length > 0 && edits.length > 0 && edits.every((edit) => edit !== undefined) ? [...added, ...edits] : [];
}

/** Returns the reads of the logits through `prediction`, an `EvalPrediction`. An undefined entry is an unknown use. */
function findLogitReads(prediction: SyntaxNode, program: Program): (SyntaxNode | undefined)[] {
  const { parent } = prediction;
  const key = parent?.type === "subscript" ? parent.getField("subscript")?.text : getLastName(parent);
  if (key === "label_ids" || key === "1") return [];
  if (parent && (key === "predictions" || key === "0")) return expandAlias(parent, program);
  const targets = parent?.type === "assignment" ? parent.getField("left") : undefined;
  return targets?.type.includes("pattern") ? findTargetReads(targets.children[0], program) : [undefined];
}

/** Returns the reads of the name that `value` is assigned to, or else `value` itself. */
function expandAlias(value: SyntaxNode, program: Program): (SyntaxNode | undefined)[] {
  const list = value.parent?.type === "expression_list" ? value.parent : undefined;
  const assignment = (list ?? value).parent;
  if (assignment?.type !== "assignment") return [value];
  const target = assignment.getField("left");
  return findTargetReads(list ? target?.children[list.children.indexOf(value)] : target, program);
}

function findTargetReads(target: SyntaxNode | undefined, program: Program): (SyntaxNode | undefined)[] {
  const scope = target?.findAncestor("function_definition");
  if (target?.type !== "identifier" || !scope) return [undefined];
  return scope
    .findDescendants("identifier")
    .filter((node) => node.text === target.text && node.start > target.end && isValue(node))
    .filter((node) => findBindings(node, program).writes.some((write) => write.node.contains(target)));
}

function isValue({ fieldName, parent }: SyntaxNode): boolean {
  return fieldName !== "attribute" && fieldName !== "name" && !(fieldName === "left" && parent?.type === "assignment");
}

/** Returns the edit that replaces `logits.argmax(-1)` or `np.argmax(logits, -1)` with its operand. */
function removeArgmax(logits: SyntaxNode, program: Program): Edit | undefined {
  const slices = logits.fieldName === "value" ? (logits.parent?.getFields("subscript") ?? []) : [];
  const isSliced = slices.length > 0 && slices.length <= 2 && slices.every(({ type }) => type === "slice");
  const operand = (isSliced ? logits.parent : undefined) ?? logits;
  const call = operand.parent?.parent;
  if (call?.type !== "call" || getCalleeLastName(call) !== "argmax") return undefined;
  const isFunction = getQualifiedName(call.getField("function"), program) === "numpy.argmax";
  const axisIndex = Number(isFunction);
  const axis = evaluateNumber(findArgument(call, "axis", axisIndex), program);
  // Axis 2 is the last one of a sequence model's logits.
  const isLastAxis = (axis === -1 || axis === 2) && getArguments(call).length === axisIndex + 1;
  return isLastAxis ? replaceNode(call, operand.text) : undefined;
}
