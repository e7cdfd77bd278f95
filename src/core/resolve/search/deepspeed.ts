import { createTraceContext } from "../trace/expressions.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { ValueDefinition, ParameterId } from "../model/definition.ts";
import { flatMapAsync } from "../model/trace-context.ts";
import { getConfigEntries } from "../config/run-configs.ts";

const KEYS: Partial<Record<ParameterId, string>> = {
  "train-batch": "train_micro_batch_size_per_gpu",
  accumulation: "gradient_accumulation_steps",
};

/** DeepSpeed requires its file to match the script's value, so the file's definition becomes a linked copy. */
export async function linkDeepSpeedCopy(
  found: ValueDefinition[],
  role: ParameterId,
  run: InvocationContext,
): Promise<ValueDefinition[]> {
  const [first] = found;
  if (!first || KEYS[role] === undefined) return found;
  const context = createTraceContext(run);
  const entries = await getConfigEntries(context);
  const file = entries.find(({ keys }) => keys[0] === "zero_optimization" || keys[0] === KEYS["train-batch"])?.file;
  if (file === undefined || file === first.range.file) return found;
  const inFile = entries.filter((entry) => entry.file === file && entry.keys.join() === KEYS[role]);
  const copies = (await flatMapAsync(inFile, (entry) => entry.resolve(context))).filter(
    ({ value }) => value === first.value,
  );
  return copies.length === 0
    ? found
    : [{ ...first, copies }, ...found.slice(1).filter(({ range: place }) => place.file !== file)];
}

/** With no micro batch, DeepSpeed derives one from this total, the accumulation and the GPUs. */
export function isDeepSpeedTotal({ name, syntax }: ValueDefinition): boolean {
  return name === "train_batch_size" && syntax === "json";
}
