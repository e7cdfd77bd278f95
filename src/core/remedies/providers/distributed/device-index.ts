import { findPathsContaining } from "../../../resolve/model/source-files.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import { parsePython } from "../../../syntax/parse.ts";
import { findArgument, getCalleeLastName, getLiteralValue, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { removeMembers } from "../../edit/arguments.ts";
import { quoteString, replaceNode, replaceStringContent } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { findDefinitions, findExpressionDefinitions } from "../../analysis/definitions.ts";
import {
  addUnconfirmedToAll,
  proposeEdits,
  proposeFirst,
  proposeForEach,
  proposeValue,
} from "../../propose/candidates.ts";
import { findVariable } from "../../propose/variables.ts";
import { countVisibleGpus, proposeFewerRanks, VISIBLE_DEVICES } from "./rank-count.ts";

const DETAIL = `GPUs are numbered from 0, and counted within \`${VISIBLE_DEVICES}\` where that is set.`;

export const deviceIndex: RemedyProvider = {
  id: "device-index",
  description:
    "Corrects a fixed GPU index, `CUDA_VISIBLE_DEVICES`, or the number of ranks. With one rank it removes Accelerate's `--multi_gpu`",
  preconditions: {
    unsafe:
      "No GPU was visible and the driver or a scheduler can be the reason, or the log does not show which index failed",
  },
  cost: "Another run may be using that GPU. Check with `nvidia-smi`.",
  getAdvice: ({ incident }) =>
    incident.kind === "distributed.duplicate-gpu"
      ? {
          title: "Give each rank its own GPU",
          detail:
            'Call `torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))` first, and start no more ranks than there are GPUs.',
        }
      : {
          title: "Use a GPU index that exists",
          detail: `Look for a fixed index or \`${VISIBLE_DEVICES}\` in the script and its launch. ${DETAIL}`,
        },
  async propose(context) {
    const { incident, request } = context;
    if (incident.kind === "distributed.duplicate-gpu") {
      return proposeFirst(
        () => proposeFewerRanks(context),
        () => proposeLocalRankDevice(context),
      );
    }
    // With no visible GPU, only the variable can be at fault. With any, another value adds no index.
    if (request.deviceCount === 0 || incident.kind.startsWith("install.")) {
      const reason = "The log does not show that this machine has a working GPU 0 that this run may use.";
      return addUnconfirmedToAll(await proposeVisibleDevices(context), !(await isGpuHiddenByIndex(context)) && reason);
    }
    return proposeFirst(
      () => proposeFewerRanks(context),
      async () =>
        proposeForEach(await findDefinitions("device", context), (definition) =>
          proposeAtDefinition(definition, context),
        ),
      () => proposeIndexLiterals(context),
      () => proposeDeviceIds(context),
    );
  },
};

/**
 * Returns whether a working driver found no GPU at the index that the variable lists. A missing driver has another
 * message, `-1` hides the GPUs on purpose, and a scheduler assigns them itself.
 */
async function isGpuHiddenByIndex(context: RemedyContext): Promise<boolean> {
  const { incident, launch, query } = context;
  const hasDriverWarning = query.logLines?.some((line) => line.includes("CUDA initialization: "));
  if (
    !incident.error.text.includes("No CUDA GPUs are available") ||
    hasDriverWarning ||
    launch.sbatch.length > 0 ||
    launch.job
  )
    return false;
  return /^[1-9]/.test((await findVariable(VISIBLE_DEVICES, context))?.value ?? "");
}

async function proposeVisibleDevices(context: RemedyContext): Promise<RemedyCandidate[]> {
  const variable = await findVariable(VISIBLE_DEVICES, context);
  if (variable?.expression && variable.value === undefined) {
    return proposeForEach(await findExpressionDefinitions(variable.expression, context), (definition) =>
      proposeAtDefinition(definition, context),
    );
  }
  const from = variable?.value;
  if (from === undefined || !/^[\d, -]*$/.test(from) || from.trim().startsWith("0")) return [];
  const change = await variable?.change("0");
  const detail = "The variable hides every GPU but those that it lists, and all of them if the first does not exist.";
  return change ? [{ ...change, action: `Change ${VISIBLE_DEVICES} from ${from || "nothing"} to 0`, detail }] : [];
}

async function proposeAtDefinition(definition: ValueDefinition, context: RemedyContext): Promise<RemedyCandidate[]> {
  const parts = /^(cuda:)?(\d{1,2}(?:,\d{1,2})*)$/.exec(String(definition.value));
  const indices = parts?.[2]?.split(",").map(Number) ?? [];
  const isInvalid = await createInvalidIndexPredicate(context);
  if (definition.items || !indices.some(isInvalid) || /^-*(?:num|n)[_-]?gpus?$|^-*devices$/i.test(definition.name))
    return [];
  const kept = indices.filter((index) => !isInvalid(index)).join(",") || "0";
  const value = typeof definition.value === "number" ? Number(kept) : `${parts?.[1] ?? ""}${kept}`;
  return proposeValue(definition, value, { detail: DETAIL }, context);
}

async function createInvalidIndexPredicate(context: RemedyContext): Promise<(index: number) => boolean> {
  const count = (await countVisibleGpus(context)) || context.request.device || 1;
  return (index) => index >= count;
}

async function proposeIndexLiterals(context: RemedyContext): Promise<RemedyCandidate[]> {
  const isInvalid = await createInvalidIndexPredicate(context);
  const literals = await findIndexLiterals(context, isInvalid);
  const edits = literals.map((node) =>
    node.type === "string" ? replaceStringContent(node, "cuda:0") : replaceNode(node, "0"),
  );
  const [first] = literals;
  const isOnStack = context.query.frames?.some(({ file }) => file === first?.source.path);
  const isConfirmed = (context.request.device ?? (await countVisibleGpus(context))) !== undefined || isOnStack;
  return proposeEdits(
    `Use GPU 0 instead of GPU ${first && getDeviceIndex(first)}`,
    DETAIL,
    edits,
    !isConfirmed && "The log does not show that this index is the one that failed.",
  );
}

async function proposeDeviceIds(context: RemedyContext): Promise<RemedyCandidate[]> {
  const isInvalid = await createInvalidIndexPredicate(context);
  const [call] = await findCalls(["DataParallel"], context.query, context.project);
  const list = call && findArgument(call, "device_ids", 1);
  const indices = list?.type === "list" ? list.children : [];
  const missing = indices.filter((node) => node.type === "integer" && isInvalid(getDeviceIndex(node)));
  const action = `Take GPU ${missing.map(getDeviceIndex).join(", ")} out of device_ids`;
  return missing.length < indices.length ? proposeEdits(action, DETAIL, removeMembers(missing)) : [];
}

/** Launchers set `LOCAL_RANK` for each process. */
async function proposeLocalRankDevice(context: RemedyContext): Promise<RemedyCandidate[]> {
  const literals = await findIndexLiterals(context, () => true);
  const [first] = literals;
  const launched = context.launch.launchers.some(({ name }) => ["torchrun", "accelerate", "deepspeed"].includes(name));
  if (!first || !launched || new Set(literals.map(getDeviceIndex)).size > 1) return [];
  const rank = `os.environ[${quoteString("LOCAL_RANK", first)}]`;
  const edits = literals.map((node) =>
    replaceNode(node, node.type === "string" ? `(${quoteString("cuda:", first)} + ${rank})` : `int(${rank})`),
  );
  const detail = "With a fixed index, every rank takes the same GPU.";
  return proposeEdits("Give each rank its own GPU", detail, [...edits, ...ensureImport(first, "os")]);
}

/** `"cuda:1"`, and the number in `.cuda(1)` or `set_device(1)`, in the first of the run's files that has any. */
async function findIndexLiterals(
  { query, project }: RemedyContext,
  predicate: (index: number) => boolean,
): Promise<SyntaxNode[]> {
  for (const file of await findPathsContaining(
    /cuda[:(]\d|cuda["'], ?\d|set_device\(\d|device_ids ?= ?\[\d/,
    query,
    project,
  )) {
    const literals = (await parsePython(file, project))?.findDescendants("string", "integer") ?? [];
    const found = literals.filter((node) => isIndexLiteral(node) && predicate(getDeviceIndex(node)));
    if (found.length > 0) return found;
  }
  return [];
}

function isIndexLiteral(node: SyntaxNode): boolean {
  if (node.type === "string") return /^cuda:\d+$/.test(getStringValue(node) ?? "") && node.fieldName !== "key";
  const { parent } = node;
  if (parent?.type === "list")
    return parent.children.length === 1 && parent.parent?.getField("name")?.text === "device_ids";
  const callee = parent?.type === "argument_list" && parent.parent ? getCalleeLastName(parent.parent) : "";
  return (
    ["cuda", "set_device"].includes(callee) || (callee === "device" && getStringValue(parent?.children[0]) === "cuda")
  );
}

function getDeviceIndex(node: SyntaxNode): number {
  return Number(String(getLiteralValue(node)).replace("cuda:", ""));
}
