import { findArgument, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { addChildOverride } from "../config/insertion.ts";
import { listCommandEntries } from "../model/command-entries.ts";
import { hasSameStart, deduplicateDefinitions, type ValueDefinition, type ParameterId } from "../model/definition.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { applyObservedValues } from "../model/observed-values.ts";
import {
  filterBySplit,
  matchesParameter,
  inferKeySplit,
  PARAMETERS,
  toSnakeCase,
  type DataSplit,
  type ParameterSpec,
} from "../model/parameters.ts";
import { findFilesContaining, exceedsFileLimits } from "../model/source-files.ts";
import {
  flatMapAsync,
  markUncertain,
  markUncertainIfSeveral,
  type TraceContext,
  type IncompleteReason,
  type TraceResult,
} from "../model/trace-context.ts";
import { inferCallSplit } from "../python/call-index.ts";
import { createTraceContext } from "../trace/expressions.ts";
import { findMicroBatchName } from "./batch-parts.ts";
import { findByName } from "./by-name.ts";
import { CONSUMER_SEARCHES, excludeOtherParameters } from "./consumer-searches.ts";
import { hasConsumer, isolateConsumer } from "./consumers.ts";
import { linkDeepSpeedCopy, isDeepSpeedTotal } from "./deepspeed.ts";
import { findImageDimensions } from "./image-dimensions.ts";
import { listLoaders } from "./loaders.ts";
import { findSliceSizes } from "./slices.ts";

/** `not-found` means that the search was complete. With the other reasons a definition may exist. */
export type UnknownReason = "not-found" | IncompleteReason | "contradicts-run";

/** The definitions of one value in one invocation. `reason` is set when there are none. */
export interface SearchResult {
  definitions: ValueDefinition[];
  reason?: UnknownReason;
}

type Search = (parameter: ParameterId, context: TraceContext) => TraceResult;

/** These match a name or a usage pattern, so their results need confirmation. */
const NAME_SEARCHES: Search[] = [
  (parameter, context) => findByName(PARAMETERS[parameter], context),
  async (parameter, context) => (parameter === "image-size" ? findImageDimensions(context) : []),
  findSliceSizes,
];

/** Returns the definitions of `parameter` in `run`. No weaker search follows an incomplete or contradicted one. */
export function searchParameter(parameter: ParameterId, run: InvocationContext): Promise<SearchResult> {
  return run.memoize(`search ${parameter}`, async (): Promise<SearchResult> => {
    const spec = PARAMETERS[parameter];
    for (const search of [...CONSUMER_SEARCHES, ...NAME_SEARCHES]) {
      if (search === NAME_SEARCHES[0] && (await isOnlyRecorded(spec, run)))
        return { definitions: [], reason: "contradicts-run" };
      const context = createTraceContext(run, spec.split);
      const accepted = (await search(parameter, context)).filter(({ value }) => spec.accepts(value));
      const { definitions: matches, reason } = checkCompleteness(accepted, context);
      if (reason) return { definitions: [], reason: (await isOnlyRecorded(spec, run)) ? "contradicts-run" : reason };
      if (matches.length === 0) continue;
      const parts = parameter === "train-batch" ? await findMicroBatchDefinitions(matches, run) : [];
      const checked = NAME_SEARCHES.includes(search) ? await checkNameMatches(matches, spec, run) : matches;
      const found = parts.length > 0 ? parts : checked;
      const linked = await linkDeepSpeedCopy(deduplicateDefinitions(found), parameter, run);
      const name = spec.loaderArgument?.name ?? parameter;
      const definitions = linked.map((match) => ({
        ...match,
        name: match.name || name,
        isTotal: isTotal(match, found),
      }));
      return selectEditTargets(definitions, spec, spec.split, run);
    }
    const { loaderArgument: argument } = spec;
    if (argument && (await listLoaders(run)).some(({ call }) => findArgument(call, argument.name, argument.position)))
      return { definitions: [], reason: "unsupported-syntax" };
    return { definitions: [], reason: (await exceedsFileLimits(run, spec.prefilter)) ? "limit-reached" : "not-found" };
  });
}

/** Returns the definitions that can supply the value of `expression` in `run`. */
export async function searchExpression(expression: SyntaxNode, run: InvocationContext): Promise<SearchResult> {
  const call = expression.findAncestor("call");
  const context = createTraceContext(run, (call && inferCallSplit(call)) ?? "train");
  const { definitions: found, reason } = checkCompleteness(await context.trace(expression, [], context), context);
  const keyword = expression.parent?.getField("name")?.text ?? getStringValue(expression.parent?.getField("key")) ?? "";
  const spec = Object.values(PARAMETERS).find((candidate) => matchesParameter(candidate, [keyword]));
  const definitions = (spec ? excludeOtherParameters(found, spec) : found).map((definition) => ({
    ...definition,
    consumer: definition.consumer ?? (expression.parent?.type === "keyword_argument" ? call : undefined),
  }));
  if (definitions.length > 0) return selectEditTargets(definitions, spec, context.split, run);
  return { definitions, reason: reason ?? "unsupported-syntax" };
}

/** If the trace of `context` was incomplete, returns its reason where nothing was `found`, else uncertain definitions. */
function checkCompleteness(found: ValueDefinition[], { incompleteReasons, budget }: TraceContext): SearchResult {
  const isLimited = incompleteReasons.has("limit-reached") || budget.visits < 0;
  if (!isLimited && incompleteReasons.size === 0) return { definitions: found };
  if (found.length === 0) return { definitions: [], reason: isLimited ? "limit-reached" : "unsupported-syntax" };
  // A derived value depends on its definition whatever the other operands are.
  return { definitions: !isLimited && found.every(({ isDerived }) => isDerived) ? found : markUncertain(found) };
}

/** Checks `candidates` against the run's output, and moves each to the text whose edit affects this consumer only. */
async function selectEditTargets(
  candidates: ValueDefinition[],
  spec: ParameterSpec | undefined,
  split: DataSplit | undefined,
  run: InvocationContext,
): Promise<SearchResult> {
  const consistent = await applyObservedValues(candidates, run, split);
  if (consistent.length === 0) return { definitions: [], reason: "contradicts-run" };
  const isolate = async (match: ValueDefinition): TraceResult =>
    addChildOverride(await isolateConsumer(match, spec, run), run);
  return { definitions: await flatMapAsync(consistent, isolate) };
}

/** A match by name is certain only if it is the only one, the code reads it, and no loader takes another value. */
async function checkNameMatches(matches: ValueDefinition[], spec: ParameterSpec, run: InvocationContext): TraceResult {
  const [match] = matches;
  const isUnique =
    deduplicateDefinitions(matches).length === 1 && !(spec.loaderArgument && (await listLoaders(run)).length > 0);
  const isSearched = (await findFilesContaining("", run)).length > 0 && !(await exceedsFileLimits(run));
  return match && isUnique && isSearched && (await hasConsumer(match.items?.[0] ?? match, run))
    ? matches
    : markUncertain(matches);
}

/** Returns whether a recorded argument sets `spec`, and no file of the workspace contains that argument. */
async function isOnlyRecorded(spec: ParameterSpec, run: InvocationContext): Promise<boolean> {
  if (!run.invocation.args.some(({ range }) => range.end === 0)) return false;
  const entries = listCommandEntries(run).filter(({ keys }) => matchesParameter(spec, keys));
  const [entry] = filterBySplit(entries, spec.split, ({ keys }) => inferKeySplit(keys));
  return entry !== undefined && (await entry.resolve(createTraceContext(run))).length === 0;
}

/** Returns the micro-batch size of a batch that the code splits, since it determines memory use. */
async function findMicroBatchDefinitions([batch]: ValueDefinition[], run: InvocationContext): TraceResult {
  const part = batch && (await findMicroBatchName(batch.keys.at(-1) ?? "", run));
  if (part === undefined) return [];
  const names = new RegExp(`^${toSnakeCase(part)}$`);
  const spec = { ...PARAMETERS["train-batch"], names, frameworkKeys: undefined, positionalCallees: undefined };
  const found = await findByName(spec, createTraceContext(run, "train"));
  return markUncertainIfSeveral(found.filter(({ value }) => Number(value) <= Number(batch?.value)));
}

function isTotal(definition: ValueDefinition, found: ValueDefinition[]): boolean | undefined {
  const name = definition.keys.at(-1) ?? "";
  const isDivided = found.some((other) => hasSameStart(other, definition) && other.isTotal);
  return (
    isDivided ||
    isDeepSpeedTotal(definition) ||
    /^(?:(?:ims|imgs|images)_per_batch|batch|(?:total|global)_\w*batch\w*)$/i.test(name) ||
    undefined
  );
}
