import type { CheckpointSummary } from "../checkpoints/checkpoint.ts";
import type { CheckpointContext } from "../checkpoints/checkpointing.ts";
import { planRerun } from "./resume/plan-rerun.ts";
import { summarizeCheckpoints } from "../checkpoints/search-checkpoints.ts";
import type { Incident } from "../incidents/incident.ts";
import { readInvocation } from "../invocation/read-invocation.ts";
import type { IncidentLocations } from "../locate/locations.ts";
import { getInvocationContext } from "../resolve/model/invocation-context.ts";
import type { RunQuery } from "../resolve/model/definition.ts";
import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { findUnknownReason, formatUnknownReason } from "./analysis/definitions.ts";
import { createRunEvidence } from "./analysis/run-evidence.ts";
import { validateCandidate } from "./validate/validate-candidate.ts";
import type { RemedyContext } from "./model/provider.ts";
import { PROVIDERS } from "./providers/index.ts";
import { redirectToOriginals } from "./validate/originals.ts";
import { isSafeRepair, type Remedy } from "./model/remedy.ts";
import { proposeForEach } from "./propose/candidates.ts";

export interface RemedyQuery {
  incident: Incident;
  placement: IncidentLocations;
  run: RunContext;
  /** The `attemptKey` of each remedy that was applied and did not help. */
  tried?: readonly string[];
  /** The id that the user asked for. `remove-debug-switch` is then listed even if no other remedy has a change. */
  requestedRemedyId?: string;
}

const MAX_CANDIDATES_PER_PROVIDER = 4;
/** Matches the files that the out-of-memory remedies need besides those of the traceback. */
const MEMORY_CODE =
  /backward\(|softmax\(|attn_implementation|MultiheadAttention|Meter\b|Trainer\(|Adam|num_generations|gpu_memory_utilization/;

/** Returns the remedies for an incident, best first. */
export async function findRemedies(remedyQuery: RemedyQuery, project: AnalysisContext): Promise<Remedy[]> {
  const { incident, placement, run, tried = [] } = remedyQuery;
  const isOutOfMemory = incident.reading.remedies.some(({ id }) => id === "lower-size");
  const shared = {
    incident,
    placement,
    project,
    ...(await createRunEvidence(createRunQuery(remedyQuery), project, isOutOfMemory ? MEMORY_CODE : undefined)),
    launch: await readInvocation(run, project, placement.script),
  };
  const found = new Map<string, Remedy>();
  for (const request of incident.reading.remedies) {
    for (const remedy of await runProvider({ ...shared, request })) {
      const identity = `${remedy.key} ${remedy.edits[0]?.start.line}`;
      if (!found.has(identity)) found.set(identity, remedy);
    }
  }
  const requested = disambiguateRemedies([...found.values()]);
  const inspection = await runProvider({ ...shared, request: { id: "inspect" } });
  const isSettled = requested.some((remedy) => isSafeRepair(remedy) && !tried.includes(remedy.attemptKey));
  const remedies = orderRemedies(isSettled ? [...requested, ...inspection] : [...inspection, ...requested], tried);
  // Removing a debugging flag repairs nothing, so it is never the first change that is listed for a failure.
  const listsRemovals =
    remedyQuery.requestedRemedyId === "remove-debug-switch" ||
    requested.some(({ applicability }) => applicability !== "advice");
  const removals = listsRemovals ? await runProvider({ ...shared, request: { id: "remove-debug-switch" } }) : [];
  const context = await createCheckpointContext(remedyQuery, project);
  return Promise.all([...remedies, ...disambiguateRemedies(removals)].map((remedy) => planRerun(remedy, context)));
}

/** Returns the failed run's latest checkpoint. It shares one search with `findRemedies` for the same `project`. */
export async function findCheckpointSummary(
  remedyQuery: RemedyQuery,
  project: AnalysisContext,
): Promise<CheckpointSummary | undefined> {
  return summarizeCheckpoints(await createCheckpointContext(remedyQuery, project));
}

async function createCheckpointContext(remedyQuery: RemedyQuery, project: AnalysisContext): Promise<CheckpointContext> {
  const { incident, placement } = remedyQuery;
  return { incident, placement, run: await getInvocationContext(createRunQuery(remedyQuery), project) };
}

/** Keeps the rule's order, except that unsafe remedies follow the last safe repair and `tried` ones come last. */
function orderRemedies(remedies: Remedy[], tried: readonly string[]): Remedy[] {
  const untried = remedies.filter(({ attemptKey }) => !tried.includes(attemptKey));
  const lastRepairIndex = untried.findLastIndex(isSafeRepair);
  const leading = untried.slice(0, lastRepairIndex + 1).filter(({ applicability }) => applicability !== "unsafe");
  return [...new Set([...leading, ...untried, ...remedies])];
}

/** Two definitions in one file may have the same title, and the same key. */
function disambiguateRemedies(remedies: Remedy[]): Remedy[] {
  return remedies.map((remedy, index) => {
    const line = remedy.edits[0]?.start.line;
    const sharesTitle =
      line !== undefined && remedies.some((other) => other !== remedy && other.title === remedy.title);
    const duplicateCount = remedies.slice(0, index).filter(({ key }) => key === remedy.key).length;
    const suffix = duplicateCount > 0 ? `:${duplicateCount + 1}` : "";
    return {
      ...remedy,
      title: sharesTitle ? `${remedy.title}, line ${line}` : remedy.title,
      key: remedy.key + suffix,
      attemptKey: remedy.attemptKey + suffix,
    };
  });
}

/** A provider that throws loses its own remedies, and the error is reported among the workspace's warnings. */
async function runProvider(context: RemedyContext): Promise<Remedy[]> {
  const { project, request } = context;
  await project.checkCancellation();
  try {
    return await computeRemedies(context);
  } catch (error) {
    project.signal?.throwIfAborted();
    project.workspace.limitWarnings.add(`The search for the fix ${request.id} failed: ${String(error)}`);
    return [];
  }
}

async function computeRemedies(context: RemedyContext): Promise<Remedy[]> {
  const { request, project, query } = context;
  const provider = PROVIDERS[request.id];
  const candidates = await provider.propose(context);
  if (!candidates) return [];
  const validate = (candidate: (typeof candidates)[number]): Promise<Remedy | undefined> =>
    validateCandidate(provider, candidate, project, query.run.cwd);
  const redirected = await proposeForEach(candidates.slice(0, MAX_CANDIDATES_PER_PROVIDER), (candidate) =>
    redirectToOriginals(candidate, context),
  );
  const remedies = (await Promise.all(redirected.map(validate))).filter((remedy) => !!remedy);
  if (remedies.length > 0 || request.onlyIfFound || !provider.getAdvice) return remedies;
  const { title, detail, parameter } = provider.getAdvice(context);
  const reason = parameter && (await findUnknownReason(parameter, context));
  const advice = await validate({
    action: title,
    detail: reason ? `${detail} ${formatUnknownReason(reason)}` : detail,
  });
  return advice ? [advice] : [];
}

function createRunQuery({ incident, placement, run }: RemedyQuery): RunQuery {
  // A worker's or replica's own stack comes first, and the stack that called it later.
  const frames = placement.stacks.toReversed().flatMap((stack) => stack.frames.flatMap(({ local }) => local ?? []));
  const logLines = incident.excerpt.map(({ text }) => text);
  return { run, script: placement.script, frames, logLines, observations: incident.observations };
}
