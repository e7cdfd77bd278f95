import { LIGHTNING_IMPORT } from "../frameworks/lightning.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { hasSameStart, type ValueDefinition, type RunQuery, type ParameterId } from "./model/definition.ts";
import type { InvocationContext } from "./model/invocation-context.ts";
import { matchesParameter, PARAMETERS } from "./model/parameters.ts";
import { findFilesContaining } from "./model/source-files.ts";
import { flatMapAsync, findFirstNonEmpty, filterAsync, type TraceResult } from "./model/trace-context.ts";
import { findReferencedCalls } from "./python/call-index.ts";
import { createRunModel } from "./run-model.ts";
import { hasConsumer } from "./search/consumers.ts";
import { isDeepSpeedTotal } from "./search/deepspeed.ts";
import { searchParameter } from "./search/search.ts";
import { createKeywordInsertion } from "./search/trainers.ts";

/** Returns the definition of `parameter` that belongs with `definition`, such as the accumulation of a batch size. */
export async function findRelatedParameter(
  definition: ValueDefinition,
  parameter: ParameterId,
  query: RunQuery,
  project: AnalysisContext,
): Promise<ValueDefinition | undefined> {
  const { invocations } = await createRunModel(query, project);
  const [run] = await findFirstNonEmpty(
    ...invocations.map(
      (run) => async () => (invocations.length === 1 || (await containsDefinition(run, definition)) ? [run] : []),
    ),
  );
  if (!run || isDeepSpeedTotal(definition)) return undefined;
  // Changing a key that nothing reads would not compensate for the change of `definition`.
  const consumed = await filterAsync((await searchParameter(parameter, run)).definitions, (other) =>
    hasConsumer(other, run),
  );
  const isInsertable = consumed.length === 0 && parameter === "accumulation";
  const found = isInsertable ? await createAccumulationInsertion(definition, run) : consumed;
  const getSection = ({ keys, reference }: ValueDefinition): string => (reference?.keys ?? keys).slice(0, -1).join();
  // A value computed from `definition`, as in `steps = total // micro_batch`, needs no edit.
  const independent = found.filter(
    (other) =>
      (other.insertion ?? !hasSameStart(other, definition)) &&
      !other.divisors?.includes(definition.name) &&
      (!other.isDerived || matchesParameter(PARAMETERS[parameter], other.keys)),
  );
  const sameSection = independent.filter((other) => getSection(other) === getSection(definition));
  // A loader's other arguments can only be in its own section.
  const candidates = PARAMETERS[parameter].loaderArgument || sameSection.length > 0 ? sameSection : independent;
  return candidates.find(({ range }) => range.file === definition.range.file) ?? candidates[0];
}

async function containsDefinition(run: InvocationContext, definition: ValueDefinition): Promise<boolean> {
  const ids = (Object.keys(PARAMETERS) as ParameterId[]).filter((id) =>
    matchesParameter(PARAMETERS[id], definition.keys),
  );
  const found = await flatMapAsync(ids, async (id) => (await searchParameter(id, run)).definitions);
  return found.some((other) => hasSameStart(other, definition));
}

async function createAccumulationInsertion(batch: ValueDefinition, run: InvocationContext): TraceResult {
  if ((await findFilesContaining("automatic_optimization", run)).length > 0) return [];
  const calls = await findReferencedCalls(LIGHTNING_IMPORT, (name) => name === "Trainer", run);
  return calls.flatMap((call) =>
    call.source.path === batch.range.file ? createKeywordInsertion(call, "accumulate_grad_batches", 1) : [],
  );
}
