import { classify } from "../rules/classify.ts";
import { parseLossReports } from "../rules/numerics/loss-report.ts";
import type { RuleResult } from "../rules/result.ts";
import type { MatchContext, Rule } from "../rules/rule.ts";
import { Specificity, type CausalTraits } from "../rules/traits.ts";
import type { Line } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { getErrorConfidence, endsCommand, isUncaught, type ErrorConfidence } from "./error-confidence.ts";
import { reportsRunFailure } from "./reported-error.ts";
import { findRootException, type RootException } from "./root-exception.ts";
import { formatException, type FailureOccurrence } from "./occurrence.ts";

/** An occurrence with its rule and causal traits. */
export interface ClassifiedFailure extends FailureOccurrence, CausalTraits {
  kind: string;
  rule: Rule;
  evidence: MatchContext;
  reading: RuleResult;
  /** The exceptions, in order of preference for the diagnostic's location. Empty for a single line. */
  chain: ParsedException[];
  hasTraceback: boolean;
  confidence: ErrorConfidence;
  /** It ended its process or thread. */
  isFatal: boolean;
}

type ClassificationResult = Omit<ClassifiedFailure, keyof FailureOccurrence | "confidence"> | undefined;

// Snapshots are frequent, and most occurrences and context lines do not change between them.
const resultCache = new WeakMap<object, { contextLines: readonly Line[]; result: ClassificationResult }>();

/** Returns undefined if `occurrence` is not a failure, such as Ctrl-C. */
export function classifyOccurrence(
  occurrence: FailureOccurrence,
  contextLines: readonly Line[],
  rules: readonly Rule[],
): ClassifiedFailure | undefined {
  const source = occurrence.line ?? occurrence.failure;
  if (!source) return undefined;
  let cached = resultCache.get(source);
  if (cached?.contextLines !== contextLines) {
    cached = { contextLines, result: computeClassification(occurrence, contextLines, rules) };
    resultCache.set(source, cached);
  }
  const { result } = cached;
  if (!result) return undefined;
  const confidence = result.reading.sticky ? "high" : getErrorConfidence(occurrence, result);
  return { ...occurrence, ...result, confidence };
}

/** Classifies `line` by its own text, or else by the `reported` exception. */
export function classifyLine(
  line: Line,
  reported: ParsedException | undefined,
  contextLines: readonly Line[],
  rules: readonly Rule[],
): RootException | undefined {
  const lineContext: MatchContext = { text: line.text, logLine: line.number, outer: [], contextLines };
  const lineClassification = classify(lineContext, rules);
  if (lineClassification && !reported?.hasNoStack)
    return { classification: lineClassification, evidence: lineContext, chain: [] };
  if (!reported) return undefined;
  const evidence = { ...lineContext, text: formatException(reported), failure: reported };
  const classification = classify(evidence, rules);
  if (!classification) return undefined;
  // Auxiliary libraries print network and import errors throughout healthy runs.
  const { isNonFinite, isGeneric, specificity } = classification.traits;
  // `NanDetector` tracks a printed loss until it recovers, even beside a metric named `Error`.
  const isPrintedLoss = isNonFinite && parseLossReports(line.text).length > 0;
  const isUnspecific = isGeneric || specificity <= Specificity.Symptom || isPrintedLoss;
  return isUnspecific && !reported.hasNoStack && !reportsRunFailure(reported)
    ? undefined
    : { classification, evidence, chain: [] };
}

function computeClassification(
  { line, failure }: FailureOccurrence,
  contextLines: readonly Line[],
  rules: readonly Rule[],
): ClassificationResult {
  const root = line
    ? classifyLine(line, failure, contextLines, rules)
    : failure && findRootException(failure, contextLines, rules);
  if (!root) return undefined;
  const { classification, evidence, chain } = root;
  const { rule, traits } = classification;
  const reading = classification.explain();
  const isFatal = reading.sticky === true || (!line && failure !== undefined && isUncaught(failure));
  return { ...traits, kind: rule.kind, rule, evidence, reading, chain, hasTraceback: chain.length > 0, isFatal };
}

/** Returns true if the program made progress after a retry or a fallback, or a search handled the failure. */
export function hasRecovered(classified: ClassifiedFailure): boolean {
  const { reading, isFatal, hasSearchResult, isInSearch, progressAfter } = classified;
  if (reading.sticky) return false;
  // A search at the top level of a script logs a traceback that looks uncaught.
  if (hasSearchResult && isSearchInduced(classified) && (!isFatal || isInSearch)) return true;
  return (isRetried(classified) || classified.isRequeue) && progressAfter.length > 0;
}

/** Returns true if the program announced a retry or a fallback, or caught the failure during a search. */
export function isRetried(classified: ClassifiedFailure): boolean {
  const { isRetried, isInSearch, hasSearchResult } = classified;
  return isRetried || (Boolean(isInSearch || hasSearchResult) && !classified.isFatal && isSearchInduced(classified));
}

/** An ordinary exception in a trial is a bug, and not an effect of the values that the search tried. */
function isSearchInduced({ isGeneric, specificity, failure }: ClassifiedFailure): boolean {
  if (failure && (reportsRunFailure(failure) || failure.where?.includes("thread"))) return false;
  return isGeneric ? failure?.type.endsWith("Pruned") === true : specificity >= Specificity.Opaque;
}

/** Returns true if the failure ended a whole command, and not one rank or worker. */
export function isCommandFailure({ failure }: ClassifiedFailure): boolean {
  return failure !== undefined && endsCommand(failure);
}

export function hasFrames({ chain }: ClassifiedFailure): boolean {
  return chain.some(({ frames }) => frames.length > 0);
}

export function getScriptPath({ failure }: ClassifiedFailure): string | undefined {
  return failure?.frames[0]?.path;
}
