import { containsFrame } from "../../../resolve/model/frames.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findLoaders } from "../../../resolve/call-sites.ts";
import { parsePython } from "../../../syntax/parse.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyProvider, RemedyContext } from "../../model/provider.ts";
import { isTrainingOnly } from "../../batch/batch-limits.ts";
import { isEvaluating } from "../../analysis/evaluation.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findFailingLoader } from "../../analysis/loaders.ts";
import { getIntegerValue, findDefinitions } from "../../analysis/definitions.ts";
import { addUnconfirmed, proposeFirst, proposeKeyword, proposeFlag, type Reason } from "../../propose/candidates.ts";

/** The GPU count to assume for `DataParallel` when the command does not show it. */
const MAX_GPUS_PER_NODE = 8;
const DETAIL = "The last batch of an epoch is then left out when it is not full, so no batch has a single sample.";

export const dropLast: RemedyProvider = {
  id: "drop-last",
  description: "Sets `drop_last=True` on the training loader",
  preconditions: {
    omitted: "Evaluation failed, or the batch size is 1",
    unsafe: "That loader may also evaluate, or a full batch may give a GPU one sample",
  },
  cost: "Up to one batch of samples is skipped in each epoch. A dataset smaller than one batch gives no batch at all.",
  getAdvice: () => ({ title: "Set drop_last=True on the training loader", detail: DETAIL }),
  async propose(context) {
    // Dropping samples would change an evaluation's result, and at a batch of 1 every batch is full.
    const [batch] = await findDefinitions("train-batch", context);
    if ((await isEvaluating(context)) || (batch?.isCertain && getIntegerValue(batch) === 1)) return undefined;
    const loader = await findFailingLoader(context);
    const sampler = loader && findArgument(loader, "batch_sampler", 4);
    if ((sampler && sampler.type !== "none") || (loader && findArgument(loader, "batch_size", 1)?.type === "none"))
      return [];
    const definitions = loader && findArgument(loader, "drop_last") ? [] : await findDefinitions("drop-last", context);
    const unpacks = !loader || loader.findDescendants("dictionary_splat").length > 0;
    const candidates = await proposeFirst(
      () => proposeFlag(unpacks ? definitions : [], true, DETAIL, context),
      () => (loader ? proposeKeyword(loader, "drop_last", true, DETAIL, context) : []),
    );
    const reasons = await listUnconfirmedPreconditions(batch, loader, context);
    return candidates?.map((candidate) => addUnconfirmed(candidate, ...reasons));
  },
};

async function listUnconfirmedPreconditions(
  batch: ValueDefinition | undefined,
  loader: SyntaxNode | undefined,
  context: RemedyContext,
): Promise<Reason[]> {
  const { query, project, launch } = context;
  const loaders = await findLoaders(query, project);
  const isSplit = !!batch?.isTotal || hasMatchingFrame(context, /nn\/parallel\/data_parallel\.py/);
  const deviceBatchSize = (getIntegerValue(batch) ?? 0) / (isSplit ? (launch.gpuCount ?? MAX_GPUS_PER_NODE) : 1);
  const trees = await Promise.all((query.frames ?? []).map(({ file }) => parsePython(file, project)));
  const isInLoop =
    hasMatchingFrame(context, /transformers\/trainer|lightning\/|mmengine\/|ignite\/|fastai\//) ||
    trees.some((tree) =>
      tree?.findDescendants("for_statement", "while_statement").some((loop) => containsFrame(loop, context)),
    );
  return [
    (!batch?.isCertain || deviceBatchSize < 2) &&
      "The source does not show that a full batch gives each device more than one sample.",
    !isInLoop && "The traceback does not show that the batch came from a data loader.",
    !!loader &&
      !(await isTrainingOnly(loader, context)) &&
      "This loader may also serve evaluation, which would then skip samples.",
    loaders.filter(({ split: purpose }) => purpose === "train").length > 1 &&
      !loaders.some(({ isOnStack }) => isOnStack) &&
      "The traceback does not show which training loader gave the batch.",
  ];
}
