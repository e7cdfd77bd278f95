import type { CheckpointSummary } from "../../core/checkpoints/checkpoint.ts";
import { explainMissingProbe } from "../../core/invocation/missing-probe.ts";
import type { Config } from "../../core/config/config.ts";
import { matchesKind } from "../../core/incidents/kind-pattern.ts";
import { getRuleSet } from "../../core/incidents/rule-set.ts";
import { locateIncident } from "../../core/locate/locate.ts";
import { findDebugFlagRemovals } from "../../core/remedies/debug-flag-removals.ts";
import { findCheckpointSummary, type RemedyQuery } from "../../core/remedies/find-remedies.ts";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { splitLines } from "../../core/text/text.ts";
import type { AnalysisContext, RunContext } from "../../core/workspace/analysis-context.ts";
import { createAnalysisContext } from "../../service/context.ts";
import { findFixes } from "../../service/diagnose.ts";
import { importsFramework } from "../../service/imports-framework.ts";
import { inspectCommand, type Inspection } from "../../service/inspect-command.ts";
import type { LocatedIncident, LocationQuery, WorkspaceSnapshot } from "./protocol.ts";

const MAX_SOURCE_LINES = 20;

export function inspect(run: RunContext, snapshot: WorkspaceSnapshot): Promise<Inspection> {
  return inspectCommand(run, createAnalysisContext(snapshot));
}

/** Returns the entries of `mutedKinds` that match no built-in or custom rule. */
export function findUnknownKinds({ mutedKinds, rules }: Config): string[] {
  const kinds = getRuleSet(rules).rules.map(({ kind }) => kind);
  return mutedKinds.filter((entry) => !kinds.some((kind) => matchesKind(kind, [entry])));
}

export async function locateIncidents(
  queries: LocationQuery[],
  snapshot: WorkspaceSnapshot,
): Promise<{ results: LocatedIncident[]; limitWarnings: string[] }> {
  const project = createAnalysisContext(snapshot);
  const results = await Promise.all(queries.map((query) => locateOne(query, project)));
  return { results, limitWarnings: [...project.workspace.limitWarnings] };
}

export async function computeRemedies(
  query: RemedyQuery,
  snapshot: WorkspaceSnapshot,
): Promise<Awaited<ReturnType<typeof findFixes>> & { limitWarnings: string[] }> {
  const project = createAnalysisContext(snapshot);
  const fixes = await findFixes(query, project);
  return { ...fixes, limitWarnings: [...project.workspace.limitWarnings] };
}

export function findCheckpoints(
  query: RemedyQuery,
  snapshot: WorkspaceSnapshot,
): Promise<CheckpointSummary | undefined> {
  return findCheckpointSummary(query, createAnalysisContext(snapshot));
}

export function findFlagRemovals(file: string, snapshot: WorkspaceSnapshot): Promise<Remedy[]> {
  return findDebugFlagRemovals(file, createAnalysisContext(snapshot));
}

export function findMissingProbeReason(run: RunContext, snapshot: WorkspaceSnapshot): Promise<string> {
  return explainMissingProbe(run, createAnalysisContext(snapshot));
}

async function locateOne({ incident, run }: LocationQuery, project: AnalysisContext): Promise<LocatedIncident> {
  const placement = await locateIncident(incident, run, project);
  const { location, script, stacks } = placement;
  const lines = location ? splitLines((await project.read(location.file))?.text ?? "") : [];
  const frames = stacks.flatMap((stack) => stack.frames.map((frame) => frame.local?.file));
  const cells = project.workspace.cells.map((cell) => cell.path);
  return {
    placement,
    sourceLines: location ? lines.slice(location.start.line - 1, location.end.line).slice(0, MAX_SOURCE_LINES) : [],
    importsFramework: await importsFramework([script, ...cells, ...frames], project),
  };
}
