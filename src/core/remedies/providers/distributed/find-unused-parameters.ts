import { DDP_WRAPPERS } from "../../../frameworks/pytorch.ts";
import { getUnusedParameterStrategy, inferLightningVersion } from "../../../frameworks/lightning.ts";
import { findCalls } from "../../../resolve/call-sites.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { setArgument } from "../../edit/arguments.ts";
import { insertLinesBelow, quoteString } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { findFailingCalls, hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findLightningTrainer } from "../../analysis/lightning.ts";
import { findMmengineConfig } from "../../analysis/mmengine.ts";
import { findDefinitions } from "../../analysis/definitions.ts";
import {
  addUnconfirmed,
  addUnconfirmedToAll,
  proposeEdits,
  proposeFirst,
  proposeFlag,
  proposeForEach,
  proposeKeyword,
  proposeValue,
} from "../../propose/candidates.ts";
import { proposeTrainingArgument } from "../../propose/training-arguments.ts";

const NAME = "find_unused_parameters";
const DETAIL = "DDP then looks, in each step, for parameters that the loss does not use, and stops waiting for them.";

export const findUnusedParameters: RemedyProvider = {
  id: "find-unused-parameters",
  description:
    "Turns it on in DDP, Lightning, Transformers, Accelerate or mmengine, for the model that the failing line calls",
  preconditions: {
    omitted: "It is on",
    unsafe: "Several models are wrapped, or the strategy's name depends on an unknown Lightning version",
  },
  cost: "Each step walks the graph once more. If those parameters were meant to train, they still do not.",
  getAdvice: () => ({ title: `Pass ${NAME}=True to DistributedDataParallel`, detail: DETAIL }),
  propose: (context) =>
    proposeFirst(
      () => proposeWrapperArgument(context),
      async () => proposeFlag(await findDefinitions("find-unused-parameters", context), true, DETAIL, context),
      () => proposeMmengineKey(context),
      () => proposeLightningStrategy(context),
      () => proposeTrainingArgument(`ddp_${NAME}`, "True", DETAIL, context),
      () => proposeAccelerateHandler(context),
    ),
};

/** DDP raises in the next forward pass of the affected model, so the failing line may name it. */
async function findFailingWrappers(context: RemedyContext): Promise<SyntaxNode[]> {
  const calls = await findCalls(DDP_WRAPPERS, context.query, context.project);
  const failing = await findFailingCalls(context, () => true);
  const called = failing.map((call) => call.getField("function")?.text);
  const named = calls.filter((call) =>
    called.includes(call.findAncestor("assignment", "block")?.getField("left")?.text ?? ""),
  );
  return named.length > 0 ? named : calls;
}

/** Proposes one candidate for each wrapped model that may have failed. */
async function proposeWrapperArgument(context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const calls = await findFailingWrappers(context);
  // A static graph finds them in its own way, and cannot change between steps.
  const dynamicCalls = calls.filter((call) => findArgument(call, "static_graph")?.type !== "true");
  const candidates = await Promise.all(dynamicCalls.map((call) => proposeKeyword(call, NAME, true, DETAIL, context)));
  if (calls.length > 0 && candidates.every((candidate) => candidate === undefined)) return undefined;
  if (dynamicCalls.length === 1) return candidates[0];
  return dynamicCalls.flatMap((call, index) =>
    (candidates[index] ?? []).map((candidate) => {
      const subject = candidate.subject ?? `${findArgument(call, "module", 0)?.text ?? ""} ${index}`;
      const action = candidate.subject ? candidate.action : `${candidate.action} on line ${call.span.start.line}`;
      return addUnconfirmed(
        { ...candidate, subject, action },
        candidates.filter(Boolean).length > 1 && "The log does not show which wrapped model has the unused parameters.",
      );
    }),
  );
}

async function proposeLightningStrategy(context: RemedyContext): Promise<RemedyCandidate[]> {
  const trainer = await findLightningTrainer(context);
  if (!trainer && !hasMatchingFrame(context, /lightning/)) return [];
  const { stacks, error } = context.incident;
  const paths = stacks.flatMap(({ frames }) => frames.map(({ path }) => path.replaceAll("\\", "/")));
  const version = inferLightningVersion(paths, error.text);
  const candidates = await proposeForEach(await findDefinitions("strategy", context), async (definition) => {
    const strategy = getUnusedParameterStrategy(String(definition.value), version);
    if (!strategy) return [];
    const reason =
      !strategy.isConfirmed && `The log does not show Lightning's version. Only Lightning 2 has \`${strategy.name}\`.`;
    return addUnconfirmedToAll(await proposeValue(definition, strategy.name, { detail: DETAIL }, context), reason);
  });
  if (candidates.length > 0 || !trainer || version === 1 || findArgument(trainer, "strategy")) return candidates;
  const value = quoteString(`ddp_${NAME}_true`, trainer);
  return proposeEdits(`Set strategy=${value}`, DETAIL, setArgument(trainer, "strategy", value));
}

async function proposeAccelerateHandler({ query, project }: RemedyContext): Promise<RemedyCandidate[]> {
  const [call] = await findCalls(["Accelerator"], query, project);
  if (!call || findArgument(call, "kwargs_handlers")) return [];
  const edits = setArgument(call, "kwargs_handlers", `[accelerate.DistributedDataParallelKwargs(${NAME}=True)]`);
  return proposeEdits(`Set ${NAME}=True`, DETAIL, edits[0] && [...edits, ...ensureImport(call, "accelerate")]);
}

async function proposeMmengineKey(context: RemedyContext): Promise<RemedyCandidate[]> {
  const config = await findMmengineConfig(context);
  const last = config?.source.text.includes(NAME) ? undefined : config?.children.at(-1);
  return proposeEdits(
    `Set ${NAME}=True`,
    DETAIL,
    last && [insertLinesBelow(last.source, last.end, [`${NAME} = True`])],
  );
}
