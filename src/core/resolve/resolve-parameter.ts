import type { Scalar } from "../syntax/offset-range.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import { deduplicateDefinitions, type ValueDefinition, type ParameterId } from "./model/definition.ts";
import type { InvocationContext } from "./model/invocation-context.ts";
import { flatMapAsync, markUncertain } from "./model/trace-context.ts";
import { listProvenance, type ProvenanceStep } from "./provenance.ts";
import type { RunModel } from "./run-model.ts";
import { applyBoolOptionSemantics } from "./search/bool-options.ts";
import { searchExpression, searchParameter, type SearchResult, type UnknownReason } from "./search/search.ts";
import { isSetByUnparsedFile } from "./search/unparsed-files.ts";

export type Resolution =
  | {
      status: "resolved";
      value: Scalar;
      /** The text to edit. Where the value's definition has unrelated consumers, this is the use. */
      definition: ValueDefinition;
      /** Other definitions that also take effect, or that could be edited instead. */
      alternatives: ValueDefinition[];
      /** The names of the unrelated consumers, whose value an edit of `definition` preserves. */
      consumers: string[];
      provenance: ProvenanceStep[];
    }
  | { status: "ambiguous"; candidates: ValueDefinition[] }
  | { status: "unknown"; reason: UnknownReason };

const MAX_CANDIDATE_COUNT = 6;

/** Returns the definition of `parameter` that the run used. Overridden definitions are excluded. */
export function resolveParameter(model: RunModel, parameter: ParameterId): Promise<Resolution> {
  return combineInvocations(model, (run) => searchParameter(parameter, run));
}

/** Returns the definition that supplies the value of the Python `expression`. */
export function resolveExpression(model: RunModel, expression: SyntaxNode): Promise<Resolution> {
  return combineInvocations(model, (run) => searchExpression(expression, run));
}

/** Returns the definitions of `resolution`, best first. `isCertain` is only set on those of a resolved one. */
export function listDefinitions(resolution: Resolution): ValueDefinition[] {
  if (resolution.status === "resolved") return [resolution.definition, ...resolution.alternatives];
  return resolution.status === "ambiguous" ? resolution.candidates : [];
}

async function combineInvocations(
  { invocations, project }: RunModel,
  search: (run: InvocationContext) => Promise<SearchResult>,
): Promise<Resolution> {
  const reasons: UnknownReason[] = [];
  const found = await flatMapAsync(invocations, async (run) => {
    const { definitions, reason } = await search(run);
    reasons.push(reason ?? "unsupported-syntax");
    return flatMapAsync(definitions, async (match) =>
      (await isSetByUnparsedFile(match, run)) ? [] : applyBoolOptionSemantics(match, run),
    );
  });
  const candidates = deduplicateDefinitions(found).slice(0, MAX_CANDIDATE_COUNT);
  const [definition, ...alternatives] = candidates;
  if (!definition)
    return { status: "unknown", reason: reasons.find((reason) => reason !== "not-found") ?? "not-found" };
  // A command that was not seen may have passed the flag.
  const mayBeOverridden = invocations[0]?.isInferred && definition.name.startsWith("-") && !definition.isObserved;
  const hasOtherCandidates = reasons.includes("limit-reached") || (invocations.length > 1 && alternatives.length > 0);
  if (!definition.isCertain || mayBeOverridden || hasOtherCandidates)
    return { status: "ambiguous", candidates: markUncertain(candidates) };
  const { value, otherConsumers: consumers = [] } = definition;
  const provenance = await listProvenance(definition, project);
  return { status: "resolved", value, definition, alternatives, consumers, provenance };
}
