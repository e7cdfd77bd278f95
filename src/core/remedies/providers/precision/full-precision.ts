import { findPathsContaining } from "../../../resolve/model/source-files.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import { parsePython } from "../../../syntax/parse.ts";
import type { Scalar } from "../../../syntax/offset-range.ts";
import {
  findArgument,
  getCalleeLastName,
  findKeywordArgument,
  getLastName,
  getStringValue,
} from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { removeMembers, setArgument } from "../../edit/arguments.ts";
import { replaceNode, replaceStringContent } from "../../edit/splice.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { proposeFrameworkPrecision } from "../../precision/framework-precision.ts";
import { findEffectivePrecision } from "../../precision/effective-precision.ts";
import {
  findActiveAutocasts,
  findHalfCasts,
  findCalleeAliases,
  type Autocast,
} from "../../precision/half-precision.ts";
import { findMmengineConfig } from "../../analysis/mmengine.ts";
import { findExpressionDefinitions } from "../../analysis/definitions.ts";
import { proposeFirst, proposeEdits, proposeForEach, proposeFlag, proposeValue } from "../../propose/candidates.ts";
import { changeWeightCast, findWeightCasts } from "../../precision/weight-casts.ts";
import { addWeightChanges, proposeFloat32Weights } from "../../precision/weight-precision.ts";

const TRAINABLE_WEIGHTS_ADVICE =
  "Load the model with `dtype=torch.float32`, or call `.float()` on the parameters that have `requires_grad`, before the optimizer is built. Keep mixed precision on.";
const DETAIL =
  "The model then computes in float32, which has a far wider range and works in every operation on every GPU.";

export const fullPrecision: RemedyProvider = {
  id: "full-precision",
  description:
    "Turns off the `fp16`, `amp`, `precision` or Apex `opt_level` setting that reaches the failing code, or else autocast, or else `.half()`. bfloat16 stays if float16 failed. If `GradScaler` rejected the weights' dtype, only the trainable weights become float32",
  preconditions: {
    unsafe: "A cast remains, a configuration cannot be read, or an adapter's frozen base would become float32",
  },
  cost: "Activations take about twice the memory, and steps are slower on GPUs with tensor cores.",
  getAdvice: ({ request }) =>
    request.weightDtype
      ? { title: "Keep the trainable weights in float32", detail: TRAINABLE_WEIGHTS_ADVICE }
      : {
          title: "Turn off half precision",
          detail: `If the run uses autocast, \`fp16\` or \`.half()\`, turn that off. ${DETAIL}`,
        },
  async propose(context) {
    // Turning mixed precision off would hide this error and leave the weights in half precision.
    if (context.request.weightDtype) return proposeFloat32Weights(context);
    const candidates = await proposeFirst(
      () => proposeFrameworkPrecision("no", DETAIL, context),
      () => proposeFlagOff("fp16", context),
      () => (isFloat16Failure(context) ? [] : proposeFlagOff("bf16", context)),
      async () =>
        proposeForEach(await findEffectivePrecision("precision", context), (definition) =>
          proposeFloat32Value(definition, context),
        ),
      () => proposeOptimWrapper(context),
      () => proposeFp16SectionRemoval(context),
      () => proposeApexLevel(context),
      () => proposeAutocastFlagOff(context),
      () => proposeAutocastOff(context),
    );
    if (candidates?.length === 0)
      return proposeFirst(
        () => proposeFloat32Casts(context),
        () => proposeKerasPolicy(context),
      );
    return candidates && Promise.all(candidates.map((candidate) => addWeightChanges(candidate, "float32", context)));
  },
};

/** Returns whether float16 is known to have failed, in which case a bfloat16 setting is not the cause. */
function isFloat16Failure({ request }: RemedyContext): boolean {
  return request.failingDtype === "float16";
}

async function proposeFlagOff(parameter: "fp16" | "bf16", context: RemedyContext): Promise<RemedyCandidate[]> {
  return proposeFlag(await findEffectivePrecision(parameter, context), false, DETAIL, context);
}

/** Returns the autocast regions that can have caused the failure. */
async function findFailingAutocasts(context: RemedyContext): Promise<Autocast[]> {
  return (await findActiveAutocasts(context)).filter(
    ({ call, positions }) =>
      !isFloat16Failure(context) || getLastName(findArgument(call, "dtype", positions.dtype)) !== "bfloat16",
  );
}

function replaceWithFloat32(name: SyntaxNode): Edit {
  return replaceNode(name, name.parent?.fieldName === "function" ? "float" : "float32");
}

async function proposeFloat32Value(definition: ValueDefinition, context: RemedyContext): Promise<RemedyCandidate[]> {
  if (isFloat16Failure(context) && /bf(?:loat)?16/.test(String(definition.value))) return [];
  const value = getFloat32Value(definition, context);
  if (value === undefined || (await isConditionalBranch(definition, context))) return [];
  return proposeValue(definition, value, { detail: DETAIL }, context);
}

/** Such as `"bfloat16" if supported else "float16"`, where the other branch may be the one that ran. */
async function isConditionalBranch(
  { range: place, syntax }: ValueDefinition,
  { project }: RemedyContext,
): Promise<boolean> {
  const root = syntax === "python" && place.file !== undefined ? await parsePython(place.file, project) : undefined;
  return root?.findNodeAt(place.start, place.end).parent?.type === "conditional_expression";
}

/** Each library has its own name for float32. */
function getFloat32Value({ name, value }: ValueDefinition, context: RemedyContext): Scalar | undefined {
  const text = String(value);
  if (text === "16") return typeof value === "number" ? 32 : "32";
  if (/^(?:bf)?16-(?:mixed|true)$/.test(text)) return "32-true";
  if (/^(?:torch\.|mixed_)?(?:b?float16|half)$/.test(text))
    return text.startsWith("torch.") ? "torch.float32" : "float32";
  if (!["fp16", "bf16", "amp"].includes(text)) return undefined;
  if (/mixed.precision/i.test(name)) return "no";
  return hasMatchingFrame(context, /lightning/) ? "32" : "fp32";
}

/** Finds a flag with an unusual name through autocast's `enabled` argument. It often disables the `GradScaler` too. */
async function proposeAutocastFlagOff(context: RemedyContext): Promise<RemedyCandidate[]> {
  const flags = (await findFailingAutocasts(context)).map(({ call, positions }) =>
    findArgument(call, "enabled", positions.enabled),
  );
  const [first] = flags;
  if (!first || first.type === "true" || flags.some((other) => other?.text !== first.text)) return [];
  const sources = await findExpressionDefinitions(first, context);
  // Another flag, such as `use_cuda`, may only happen to be passed there.
  const own = sources.filter(({ name, isDerived }) => !isDerived && /16|amp|half|mix|cast|precision/i.test(name));
  return proposeFlag(own, false, DETAIL, context);
}

async function proposeAutocastOff(context: RemedyContext): Promise<RemedyCandidate[]> {
  // A wrapper of the project's own may take no such argument.
  const regions = (await findFailingAutocasts(context)).filter(({ call }) => findCalleeAliases(call).length === 0);
  const edits = regions.flatMap(({ call, positions }) => setArgument(call, "enabled", "False", positions.enabled));
  return proposeEdits("Turn off autocast", `${DETAIL} A \`GradScaler\` that stays on does no harm.`, edits);
}

async function proposeFloat32Casts(context: RemedyContext): Promise<RemedyCandidate[]> {
  const { query, project, request } = context;
  const canFail = (dtype: string): boolean => !isFloat16Failure(context) || dtype !== "bfloat16";
  const names = (await findHalfCasts(context)).filter(({ text }) => canFail(text));
  // `from_pretrained` can select half precision without a cast: by a string, or from the checkpoint.
  const loads = (await findWeightCasts(context)).filter(
    ({ call, argument, dtype }) =>
      getCalleeLastName(call) === "from_pretrained" &&
      (!argument || argument.type === "string") &&
      (dtype === "unknown" ? names.length === 0 && request.failingDtype !== undefined : canFail(dtype)),
  );
  const edits = [
    ...names.map(replaceWithFloat32),
    ...loads.flatMap((cast) => changeWeightCast(cast, "float32", context)),
  ];
  const files = await findPathsContaining(/\.half\(\)|\.to\([^()\n]{0,60}torch\.b?float16/, query, project);
  const otherFile = files.find((path) => !edits.some(({ file }) => file === path));
  return proposeEdits(
    "Use float32 instead of half precision",
    DETAIL,
    edits,
    otherFile && `${project.formatPath(otherFile)} also casts to half precision, and is not changed.`,
    loads.some(({ dtype }) => dtype === "unknown") &&
      "The checkpoint's `config.json` was not read, so its dtype is unknown.",
  );
}

async function proposeKerasPolicy({ query, project }: RemedyContext): Promise<RemedyCandidate[]> {
  const calls = await findCalls(["set_global_policy", "set_dtype_policy", "Policy"], query, project);
  const policies = calls.flatMap((call) => findArgument(call, "policy", 0) ?? []);
  const half = policies.filter((policy) => getStringValue(policy)?.endsWith("float16"));
  return proposeEdits(
    "Set the dtype policy to float32",
    DETAIL,
    half.map((policy) => replaceStringContent(policy, "float32")),
  );
}

async function proposeOptimWrapper(context: RemedyContext): Promise<RemedyCandidate[]> {
  const strings = (await findMmengineConfig(context))?.findDescendants("string") ?? [];
  const type = strings.find((string) => getStringValue(string) === "AmpOptimWrapper");
  const wrapper = type?.findAncestor("call");
  if (!type || !wrapper) return [];
  const own = ["loss_scale", "dtype"].flatMap((name) => findKeywordArgument(wrapper, name) ?? []);
  const edits = [replaceStringContent(type, "OptimWrapper"), ...removeMembers(own)];
  return proposeEdits("Use OptimWrapper instead of AmpOptimWrapper", DETAIL, edits);
}

/** mmcv turns half precision on by the mere presence of this section. */
async function proposeFp16SectionRemoval(context: RemedyContext): Promise<RemedyCandidate[]> {
  const assignments = (await findMmengineConfig(context))?.findDescendants("assignment") ?? [];
  const section = assignments.findLast((node) => node.getField("left")?.text === "fp16")?.getField("right");
  return proposeEdits("Set fp16 = None", DETAIL, section?.type === "call" ? [replaceNode(section, "None")] : []);
}

async function proposeApexLevel(context: RemedyContext): Promise<RemedyCandidate[]> {
  const calls = await findCalls(["initialize"], context.query, context.project);
  const [level] = calls.flatMap((call) => findKeywordArgument(call, "opt_level")?.getField("value") ?? []);
  const half = (level ? await findExpressionDefinitions(level, context) : []).filter(({ value }) =>
    /^O[123]$/.test(String(value)),
  );
  return proposeForEach(half, (definition) => proposeValue(definition, "O0", { detail: DETAIL }, context));
}
