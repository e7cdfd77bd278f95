import { changeDefinition } from "../../../resolve/change-definition.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import { findArgument, getLastName, getStringValue } from "../../../syntax/python.ts";
import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { setArgument } from "../../edit/arguments.ts";
import { removeDuplicateEdits, replaceNode } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import { combineChanges, type RemedyProvider, type RemedyCandidate, type RemedyContext } from "../../model/provider.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { proposeFrameworkPrecision } from "../../precision/framework-precision.ts";
import { findActiveAutocasts } from "../../precision/half-precision.ts";
import { findDefinitions, parseBoolean } from "../../analysis/definitions.ts";
import {
  addUnconfirmed,
  proposeFirst,
  listUnconfirmedDefinitions,
  proposeEdits,
  proposeForEach,
  proposeValue,
} from "../../propose/candidates.ts";
import { addWeightChanges } from "../../precision/weight-precision.ts";

const DETAIL =
  "bfloat16 has the range of float32, so values no longer overflow, and it takes no more memory than float16.";
/** GPUs of compute capability below 8.0. */
const PRE_AMPERE_GPU = /\b(?:T4|K80|[PV]100|P40|M60|GTX|RTX ?20\d0|TITAN (?:RTX|V|Xp?)|sm_[3-7]\d)\b/;
/** GPUs of compute capability 8.0 or later, and AMD's from CDNA 2. */
const BF16_GPU =
  /\b(?:[AH][128]00|G[BH][23]00|B[23]00|H20|A10G?|A[34]0|L40?S?|RTX ?(?:[345]0\d0|A\d000)|MI[23]\d\dX?|sm_(?:[89]\d|1\d\d))\b/;
const UNKNOWN_GPU = "The log does not show that the GPU supports bfloat16.";
const BF16_EQUIVALENTS: Record<string, string> = {
  "16": "bf16",
  "16-mixed": "bf16-mixed",
  "16-true": "bf16-true",
  fp16: "bf16",
  float16: "bfloat16",
  "torch.float16": "torch.bfloat16",
  mixed_float16: "mixed_bfloat16",
};

export const bf16: RemedyProvider = {
  id: "bf16",
  description: "Uses bfloat16 instead of float16",
  preconditions: {
    omitted: "The log names an older GPU",
    unsafe: "The log names no GPU, a cast remains, or a configuration cannot be read",
  },
  cost: "It needs a GPU of compute capability 8.0 or later, such as an A100 or RTX 30, and keeps fewer digits than float16.",
  getAdvice: () => ({ title: "Use bfloat16 instead of float16", detail: DETAIL }),
  async propose(context) {
    if (context.query.logLines?.some((line) => PRE_AMPERE_GPU.test(line))) return undefined;
    const inFramework = await proposeFrameworkPrecision("bf16", DETAIL, context);
    const candidates = inFramework?.length === 0 ? await proposeInProject(context) : inFramework;
    // A framework drops its `GradScaler` for bfloat16. The project's own stays, and needs float32 weights.
    const keepsScaler =
      !inFramework?.length && (await findCalls(["GradScaler"], context.query, context.project)).length > 0;
    const unconfirmedGpu = !(await isBf16Supported(context)) && UNKNOWN_GPU;
    const completeCandidate = async (candidate: RemedyCandidate): Promise<RemedyCandidate> =>
      addUnconfirmed(await addWeightChanges(candidate, keepsScaler ? "float32" : "bfloat16", context), unconfirmedGpu);
    return candidates && Promise.all(candidates.map(completeCandidate));
  },
};

/** Returns whether the log names a GPU that supports bfloat16, or every autocast region is for the CPU. */
async function isBf16Supported(context: RemedyContext): Promise<boolean> {
  if (context.query.logLines?.some((line) => BF16_GPU.test(line))) return true;
  const devices = (await findActiveAutocasts(context)).map(({ call }) =>
    getStringValue(findArgument(call, "device_type", 0)),
  );
  return devices.length > 0 && devices.every((device) => device === "cpu");
}

async function proposeInProject(context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const [bf16Flag] = await findDefinitions("bf16", context);
  const choices = await findDefinitions("precision", context);
  if ((bf16Flag && parseBoolean(bf16Flag.value)) || /bf(?:loat)?16/.test(String(choices[0]?.value))) return undefined;
  const fp16Flags = (await findDefinitions("fp16", context)).filter(({ value }) => parseBoolean(value));
  return proposeFirst(
    () => (bf16Flag ? proposeForEach(fp16Flags, (fp16) => proposeFlagSwap(fp16, bf16Flag, context)) : []),
    () => proposeForEach(choices, (choice) => proposeBf16Value(choice, context)),
    () => proposeAutocastDtype(context),
  );
}

async function proposeBf16Value(definition: ValueDefinition, context: RemedyContext): Promise<RemedyCandidate[]> {
  const text = String(definition.value);
  // Only Lightning takes both a number and a name.
  const hasEquivalent =
    Object.hasOwn(BF16_EQUIVALENTS, text) && (text !== "16" || hasMatchingFrame(context, /lightning/));
  return hasEquivalent ? proposeValue(definition, BF16_EQUIVALENTS[text] ?? "", { detail: DETAIL }, context) : [];
}

/** `fp16` and `bf16` must not both be enabled. */
async function proposeFlagSwap(
  fp16: ValueDefinition,
  bf16Flag: ValueDefinition,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const [off] = await proposeValue(fp16, false, { action: "Use bf16 instead of fp16", detail: DETAIL }, context);
  const on = await changeDefinition(bf16Flag, true, context.project);
  if (!off || !on) return [];
  return [addUnconfirmed({ ...off, ...combineChanges(off, on) }, ...listUnconfirmedDefinitions(bf16Flag))];
}

async function proposeAutocastDtype(context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const regions = await findActiveAutocasts(context);
  const program = await context.getProgram();
  const types = regions.map(({ call, positions }) => {
    const argument = findArgument(call, "dtype", positions.dtype);
    const [origin, other] = argument ? findOriginNodes(argument, program) : [];
    return origin?.type === "attribute" && !other ? origin : argument;
  });
  if (regions.length > 0 && types.every((type) => getLastName(type) === "bfloat16")) return undefined;
  const edits = regions.flatMap(({ call }, index) => {
    const type = types[index];
    if (!type) return [...setArgument(call, "dtype", "torch.bfloat16"), ...ensureImport(call, "torch")];
    const name = type.getField("attribute");
    return name && ["float16", "half"].includes(name.text) ? [replaceNode(name, "bfloat16")] : [];
  });
  return proposeEdits("Autocast to bfloat16", DETAIL, removeDuplicateEdits(edits));
}
