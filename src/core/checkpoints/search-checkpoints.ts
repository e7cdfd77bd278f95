import { readInvocation } from "../invocation/read-invocation.ts";
import { getInvocationContext } from "../resolve/model/invocation-context.ts";
import type { CheckpointSummary } from "./checkpoint.ts";
import type { CheckpointContext, Checkpointing } from "./checkpointing.ts";
import { detectCheckpointing } from "./detect-checkpointing.ts";
import { findCheckpoints, toCheckpoint, type CheckpointSearch } from "./find-checkpoints.ts";

export interface RunCheckpoints {
  checkpointing: Checkpointing;
  search: CheckpointSearch;
}

/** Detects the run's framework and finds its checkpoints, once for each incident. */
export function searchCheckpoints(context: CheckpointContext): Promise<RunCheckpoints> {
  const { query, project, script } = context.run;
  return context.run.memoize(`checkpoints ${context.incident.id}`, async () => {
    const checkpoints = await searchProgram(context);
    // If `evaluate.py` failed in `python train.py && python evaluate.py`, a rerun also trains again.
    const trainingScript = (await readInvocation(query.run, project)).script;
    if (checkpoints.search.latest || trainingScript === undefined || trainingScript === script) return checkpoints;
    return searchProgram({
      ...context,
      run: await getInvocationContext({ run: query.run, script: trainingScript }, project),
    });
  });
}

async function searchProgram(context: CheckpointContext): Promise<RunCheckpoints> {
  const checkpointing = await detectCheckpointing(context);
  return { checkpointing, search: await findCheckpoints(checkpointing, context) };
}

/** Returns what the explanation shows of the run's checkpoints, or undefined if there are none. */
export async function summarizeCheckpoints(context: CheckpointContext): Promise<CheckpointSummary | undefined> {
  const { latest, isFromFailedRun, incomplete } = (await searchCheckpoints(context)).search;
  if (!latest && incomplete.length === 0) return undefined;
  return { latest: latest && toCheckpoint(latest), isFromFailedRun, incomplete };
}
