import type { RemedyId, RemedyRequest } from "../../rules/remedy-request.ts";
import type { Incident } from "../../incidents/incident.ts";
import type { Invocation } from "../../invocation/read-invocation.ts";
import type { IncidentLocations } from "../../locate/locations.ts";
import type { Program } from "../../resolve/flow/program.ts";
import type { ParameterId, RunQuery } from "../../resolve/model/definition.ts";
import type { InvocationContext } from "../../resolve/model/invocation-context.ts";
import type { RunModel } from "../../resolve/run-model.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import type { Edit, SourceRange } from "../../text/text.ts";
import type { Rerun } from "./remedy.ts";

/** Computes the fixes of one remedy id. Register it in the `index.ts` of its family, then run `npm run docs`. */
export interface RemedyProvider {
  id: RemedyId;
  /** What it changes, for the reference in docs/fixes.md. */
  description: string;
  /** The cases in which it is not listed, and those in which it is `unsafe`, for the same reference. */
  preconditions?: { omitted?: string; unsafe?: string };
  /** It only gathers evidence, and repairs nothing. */
  diagnostic?: boolean;
  cost: string;
  /** Returns the advice for when there is no valid candidate. It also states why `parameter` is `unknown`, if it is. */
  getAdvice?(context: RemedyContext): { title: string; detail: string; parameter?: ParameterId };
  /** Returns candidates, best first. Empty if no change is found, and undefined if the remedy cannot help. */
  propose(context: RemedyContext): Promise<RemedyCandidate[] | undefined>;
}

/** What is known about the failed run. All providers of one incident share it. */
export interface RunEvidence {
  query: RunQuery;
  /** The most likely invocation. */
  run: InvocationContext;
  /** Returns the run model, which is created on the first call. */
  getModel(): Promise<RunModel>;
  /** Returns the run's Python source for the queries of resolve/flow. The first call parses it. */
  getProgram(): Promise<Program>;
}

export interface RemedyContext extends RunEvidence {
  request: RemedyRequest;
  incident: Incident;
  placement: IncidentLocations;
  launch: Invocation;
  project: AnalysisContext;
}

type WordChanges = NonNullable<Rerun["words"]>;

/** Edits of files, or changes to the command line, or both. */
export interface Change extends Rerun {
  edits?: Edit[];
}

/** A remedy before its edits have been checked. Without a change it is advice. */
export interface RemedyCandidate extends Change {
  /** The title without its location, which is appended from the edits: "Set num_workers=0". */
  action: string;
  /** Distinguishes a provider's candidates in one file, and contains no value that a later run would change. */
  subject?: string;
  detail: string;
  provenance?: string;
  /** One sentence for each precondition that was not confirmed. Any entry makes the remedy `unsafe`. */
  unconfirmed?: string[];
  /** After it, the model's parameters no longer match those in existing checkpoints, so a rerun cannot resume. */
  changesParameterShapes?: boolean;
  /** Replaces the provider's `cost`. */
  cost?: string;
  /** The definition that it changes, if not its first edit. */
  setting?: SourceRange;
}

export function combineChanges(...changes: (Change | undefined)[]): Change {
  return {
    edits: changes.flatMap((change) => change?.edits ?? []),
    words: mergeWordChanges(changes.flatMap((change) => change?.words ?? [])),
  };
}

/** A flag is added by repeating the word before it. That word may be changed too, or get a second flag. */
function mergeWordChanges(changes: WordChanges): WordChanges {
  const byRange = new Map<string, WordChanges[number]>();
  for (const change of changes.toSorted((a, b) => a.words.length - b.words.length)) {
    const key = `${change.start} ${change.end}`;
    const earlier = byRange.get(key);
    byRange.set(key, earlier ? { ...earlier, words: [...earlier.words, ...change.words.slice(1)] } : change);
  }
  return [...byRange.values()];
}

export function hasFileEdits(change: Change | undefined): boolean {
  return (change?.edits?.length ?? 0) > 0;
}
