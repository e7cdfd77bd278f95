import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { RunQuery } from "./model/definition.ts";
import { listInvocationContexts, type InvocationContext } from "./model/invocation-context.ts";
import { readObservedValues } from "./model/observed-values.ts";
import { flatMapAsync, filterAsync } from "./model/trace-context.ts";
import { expandLikelyConfigs } from "./search/config-candidates.ts";
import { searchParameter } from "./search/search.ts";

/** The evidence about one run. It needs no incident. */
export interface RunModel {
  project: AnalysisContext;
  /** The invocations that may have started the run, most likely first. There is at least one. */
  invocations: InvocationContext[];
}

/** Returns the model for `query`, without the invocations whose batch size contradicts the run's output. */
export async function createRunModel(query: RunQuery, project: AnalysisContext): Promise<RunModel> {
  const invocations = await flatMapAsync(await listInvocationContexts(query, project), expandLikelyConfigs);
  if (invocations.length === 1 || (await readObservedValues(query, project)).length === 0)
    return { project, invocations };
  const isConsistent = async (run: InvocationContext): Promise<boolean> =>
    (await searchParameter("train-batch", run)).reason !== "contradicts-run";
  const consistent = await filterAsync(invocations, isConsistent);
  return { project, invocations: consistent.length > 0 ? consistent : invocations };
}
