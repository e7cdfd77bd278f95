import { loadProgram } from "../../resolve/flow/program.ts";
import type { RunQuery } from "../../resolve/model/definition.ts";
import { getInvocationContext } from "../../resolve/model/invocation-context.ts";
import { createRunModel, type RunModel } from "../../resolve/run-model.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import type { RunEvidence } from "../model/provider.ts";

/** `focus` is that of `loadProgram`. */
export async function createRunEvidence(
  query: RunQuery,
  project: AnalysisContext,
  focus?: RegExp,
): Promise<RunEvidence> {
  const run = await getInvocationContext(query, project);
  let model: Promise<RunModel> | undefined;
  return {
    query,
    run,
    getModel: () => (model ??= createRunModel(query, project)),
    getProgram: () => loadProgram(run, focus),
  };
}
