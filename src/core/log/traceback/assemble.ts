import type { TracebackBuilder, ChainState } from "./builder.ts";
import type { ChainedException, ParsedException } from "./exception.ts";
import { bare } from "./formats/bare.ts";

/** Returns the last exception of `chain`, linked to the earlier ones, or undefined if the text was no exception. */
export function buildException(chain: ChainState): ParsedException | undefined {
  let latest: ParsedException | undefined;
  for (const builder of [...chain.earlier, chain.current]) {
    if (!isFailure(builder)) continue;
    const failure = convertBuilder(builder);
    const before = latest && !isJaxStackCopy(latest) ? { link: builder.link ?? "context", failure: latest } : undefined;
    const nested = builder.nested.flatMap((inner) => buildException(inner) ?? []);
    if (before) failure.earlier = before;
    if (isGroup(failure) || nested.length > 1) failure.members = nested.filter((member) => !isGroup(member));
    else if (nested[0]) linkWrappedException(failure, nested[0], before);
    if (latest || failure.earlier || failure.members) delete failure.hasNoStack;
    latest = failure;
  }
  return latest;
}

export function collectLimitWarnings({ earlier, current }: ChainState): string[] {
  return [...earlier, current].flatMap(({ limitWarnings, nested }) =>
    limitWarnings.concat(nested.flatMap(collectLimitWarnings)),
  );
}

function isFailure({ isForwardCall, messageLine, hasHeader, frames }: TracebackBuilder): boolean {
  return !isForwardCall && (messageLine !== undefined || (hasHeader && frames.length > 0));
}

function convertBuilder(builder: TracebackBuilder): ParsedException {
  const { type, ending, processKey, rank, precedingLine, firstLine, lastLine, messageLine = lastLine } = builder;
  const frames = builder.format.innermostFirst ? builder.frames.toReversed() : builder.frames;
  const failure: ParsedException = {
    type,
    message: builder.message.join("\n").trim(),
    // IPython prints no line number for compiled code.
    frames: frames.filter((frame) => frame.line > 0),
    ending,
    complete: builder.messageLine !== undefined,
    processKey,
    firstLine,
    messageLine,
    lastLine,
  };
  if (rank !== undefined) failure.rank = rank;
  if (precedingLine) failure.precedingLine = precedingLine;
  if (builder.format === bare) failure.hasNoStack = true;
  if (builder.forwardFrames.length > 0 && builder.quoting !== "definition")
    failure.forwardFrames = [...builder.forwardFrames];
  const where = parseExecutionContext(precedingLine ?? "");
  if (where) failure.where = where;
  return failure;
}

/** Links `inner` as wrapped by `wrapper`. The wrapper's own predecessor, `before`, moves to the start of the chain. */
function linkWrappedException(wrapper: ParsedException, inner: ParsedException, before?: ChainedException): void {
  let first = inner;
  while (first.earlier) first = first.earlier.failure;
  if (before) first.earlier = before;
  const where = parseExecutionContext(wrapper.message);
  if (where) wrapper.where = inner.where = where;
  if (inner.complete) wrapper.earlier = { link: "wrapped", failure: inner };
  else if (!wrapper.message.startsWith("Caught ")) wrapper.frames.push(...inner.frames);
  else wrapper.earlier = { link: "wrapped", failure: { ...inner, type: wrapper.type } };
}

function parseExecutionContext(text: string): string | undefined {
  const start = text.slice(0, 300);
  const process = /^(?:-- Process (\d+) terminated|Process (\S+):$)/.exec(start);
  if (process) return `in process ${process[1] ?? process[2]}`;
  return /^(?:Caught [\w.]+|Exception) (in (?:thread|replica|DataLoader|pin memory) [^.:\n]+)/.exec(start)?.[1];
}

function isGroup(failure: ParsedException): boolean {
  return failure.type.endsWith("ExceptionGroup");
}

/** JAX chains an exception to a copy of itself, to show or to hide its own frames. */
function isJaxStackCopy(failure: ParsedException): boolean {
  return /(?:UnfilteredStackTrace|FilteredStackTrace|SimplifiedTraceback)$/.test(failure.type);
}
