import { DEEPSPEED_MICRO_BATCH_KEY } from "../../frameworks/deepspeed.ts";
import { getDataEntries } from "../../resolve/config/data-entries.ts";
import { findPassedConfigs } from "../../resolve/config/run-configs.ts";
import { findRelatedParameter } from "../../resolve/related-parameters.ts";
import { listDefinitions, resolveParameter } from "../../resolve/resolve-parameter.ts";
import { createTraceContext } from "../../resolve/trace/expressions.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { parseData } from "../../syntax/data.ts";
import type { RemedyContext } from "../model/provider.ts";
import { findDeepSpeedDefinitions } from "../analysis/framework-definitions.ts";
import { getIntegerValue } from "../analysis/definitions.ts";

/** DeepSpeed refuses to start unless `total` is `micro` × `accumulation` × GPUs. It works out those that are missing. */
export interface DeepSpeedBatch {
  micro?: ValueDefinition;
  accumulation?: ValueDefinition;
  total?: ValueDefinition;
}

/** Returns the numbers of the run's DeepSpeed configuration. Those that are `"auto"` follow the Trainer, and are left out. */
export async function findDeepSpeedBatch(batch: ValueDefinition, context: RemedyContext): Promise<DeepSpeedBatch> {
  const { query, project, launch, run } = context;
  const micro = listDefinitions(await resolveParameter(await context.getModel(), "train-batch")).find(
    ({ name }) => name === DEEPSPEED_MICRO_BATCH_KEY,
  );
  const launched = launch.launchers.some(({ name }) => name === "deepspeed");
  const { file } = await findDeepSpeedDefinitions([], context);
  for (const path of [batch.range.file, micro?.range.file, file, ...(await findPassedConfigs(run))]) {
    const root = path?.endsWith(".json") ? await parseData(path, project) : undefined;
    const identifyingKeys = [DEEPSPEED_MICRO_BATCH_KEY, "zero_optimization", ...(launched ? ["train_batch_size"] : [])];
    if (!path || root?.type !== "map" || !identifyingKeys.some((key) => root.entries.has(key))) continue;
    const entries = getDataEntries(root, { path, text: (await project.read(path))?.text ?? "" });
    const readKey = async (key: string): Promise<ValueDefinition | undefined> =>
      (await entries.find(({ keys }) => keys.join() === key)?.resolve(createTraceContext(run, "train")))?.find(
        getIntegerValue,
      );
    return {
      micro: await readKey(DEEPSPEED_MICRO_BATCH_KEY),
      accumulation: await readKey("gradient_accumulation_steps"),
      total: await readKey("train_batch_size"),
    };
  }
  // The configuration may be a dictionary in the code.
  if (micro?.isCertain) {
    const accumulation = await findRelatedParameter(micro, "accumulation", query, project);
    return { micro, accumulation, total: await findRelatedParameter(micro, "global-batch", query, project) };
  }
  const findCount = async (key: string): Promise<ValueDefinition | undefined> =>
    (await findDeepSpeedDefinitions([key], context)).settings.find(
      (definition) => !definition.isDerived && getIntegerValue(definition),
    );
  return {
    micro: await findCount(DEEPSPEED_MICRO_BATCH_KEY),
    accumulation: await findCount("gradient_accumulation_steps"),
    total: await findCount("train_batch_size"),
  };
}
