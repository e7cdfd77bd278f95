import { classify, type Classification } from "../rules/classify.ts";
import type { MatchContext, Rule } from "../rules/rule.ts";
import { Specificity, type CausalTraits } from "../rules/traits.ts";
import { isLibraryPath } from "../workspace/library-paths.ts";
import type { Line } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { getExceptionChain, formatException } from "./occurrence.ts";

export interface RootException {
  classification: Classification;
  evidence: MatchContext;
  /** In order of preference for the diagnostic's location. */
  chain: ParsedException[];
}

/** Exceptions that control a loop or a wait, and do not indicate a cause. */
const CONTROL_FLOW =
  /(?:^|\.)(?:Empty|StopIteration|TimeoutError|timeout|RemoteTraceback|_RemoteTraceback|CancelledError)$/;
const BROKEN_CHANNEL = /^(?:EOFError|BrokenPipeError|Connection\w{0,10}Error|OSError)$/;
const INTERRUPT = /KeyboardInterrupt|BdbQuit/;

/** Returns the exception in the chain of `failure` that explains the others. Undefined after a user interrupt. */
export function findRootException(
  failure: ParsedException,
  contextLines: readonly Line[],
  rules: readonly Rule[],
): RootException | undefined {
  const fullChain = getExceptionChain(failure).flatMap(expandFirstMember);
  const interruptIndex = fullChain.findIndex(isInterrupt);
  const chain = interruptIndex === -1 ? fullChain : fullChain.slice(0, interruptIndex);
  const candidates = chain.flatMap((exception, index) => {
    const evidence = {
      text: formatException(exception),
      logLine: exception.messageLine,
      failure: exception,
      outer: chain.slice(index + 1),
      contextLines,
    };
    const classification = classify(evidence, rules);
    return classification ? [{ classification, evidence, index, ...getSortKeys(classification.traits, evidence) }] : [];
  });
  const [best] = candidates.toSorted((a, b) => b.specificity - a.specificity || b.tieBreaker - a.tieBreaker);
  // Ctrl-C often interrupts the handler of an ordinary exception, such as a cache's `except KeyError`.
  if (!best || (interruptIndex !== -1 && best.specificity < Specificity.Ambiguous)) return undefined;
  // The exception that was being handled when the root cause was raised is unrelated, unless it is an earlier report of
  // the same CUDA fault.
  const start = chain.findLastIndex((exception, index) => index <= best.index && exception.earlier?.link === "context");
  const wasDetectedEarlier = candidates.some(
    ({ index, specificity }) => index < start && specificity >= Specificity.Ambiguous,
  );
  const splitIndex = wasDetectedEarlier ? 0 : Math.max(0, start);
  return { ...best, chain: [...chain.slice(splitIndex), ...chain.slice(0, splitIndex)] };
}

export function isInterrupt({ type, message }: ParsedException): boolean {
  return (
    INTERRUPT.test(type || message) ||
    /got signal: 2\b|terminated with signal SIGINT|<Signals\.SIGINT|Caught KeyboardInterrupt/.test(message)
  );
}

function expandFirstMember(exception: ParsedException): ParsedException[] {
  const member = exception.members?.[0];
  return member ? [...getExceptionChain(member).flatMap(expandFirstMember), exception] : [exception];
}

/** In a chain, an ordinary exception counts as a symptom: more than a lost peer, and less than a worker's exit. */
function getSortKeys(traits: CausalTraits, evidence: MatchContext): { specificity: number; tieBreaker: number } {
  if (!traits.isGeneric) return { specificity: traits.specificity, tieBreaker: traits.isWorkerExit ? 3 : 0 };
  const type = evidence.failure?.type ?? "";
  if (CONTROL_FLOW.test(type)) return { specificity: Specificity.Truncated, tieBreaker: 0 };
  if (
    traits.isUnclassified &&
    BROKEN_CHANNEL.test(type) &&
    evidence.outer.length > 0 &&
    /pipe|reset|EOF/i.test(evidence.text)
  )
    return { specificity: Specificity.Abort, tieBreaker: 0 };
  return { specificity: Math.min(traits.specificity, Specificity.Symptom), tieBreaker: wasHandled(evidence) ? 1 : 2 };
}

/** A library caught its own exception, or an import fell back to another module, before something else failed. */
function wasHandled({ failure, outer: [next] }: MatchContext): boolean {
  if (!failure || next?.earlier?.link !== "context") return false;
  const isImportFallback = [failure, next].every(({ message }) => message.startsWith("No module named"));
  return isImportFallback || (failure.frames.length > 0 && failure.frames.every(({ path }) => isLibraryPath(path)));
}
