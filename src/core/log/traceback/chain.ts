import type { Line } from "../stream/line.ts";
import { addBounded, addMessageLine, getIndentWidth, getQuotedChain, TracebackBuilder } from "./builder.ts";
import type { ChainState, LineResult } from "./builder.ts";
import type { ChainedException } from "./exception.ts";
import { openTraceback } from "./formats/index.ts";
import { bare } from "./formats/bare.ts";
import { debuggerPopup } from "./formats/debugger.ts";
import { pytest } from "./formats/pytest.ts";
import { python } from "./formats/python.ts";
import * as limits from "./limits.ts";
import { continuesMessage, expectsMore, isInOpenBlock, isInterruptedByBar } from "./message.ts";
import { announcesTracedFrames, isQuoted, startNestedChain, readQuotedStack } from "./quoted.ts";

/** Parses one line from the process that writes `chain`. */
export function parseChainLine(chain: ChainState, line: Line): LineResult {
  const builder = chain.current;
  const unwrapped = builder.format.stripMargin?.(builder, line) ?? line;
  if (typeof unwrapped === "string") return recordResult(builder, line, unwrapped);
  if (getIndentWidth(unwrapped.text) === -1) return readBlank(chain);
  return recordResult(builder, line, dispatchLine(chain, unwrapped));
}

/** Matches only the start of each sentence, because a narrow terminal wraps them. */
export function parseChainLink(text: string): ChainedException["link"] | undefined {
  const match = /^[\s*]*(?:(The above exception was the direct)|During handling of the above exception)/.exec(text);
  return match ? (match[1] ? "cause" : "context") : undefined;
}

function readBlank(chain: ChainState): LineResult {
  const builder = chain.current;
  const inner = getQuotedChain(builder);
  if (inner) readBlank(inner);
  builder.blankLineCount += 1;
  return builder.blankLineCount > limits.MAX_SKIPPED_IN_STACK ? "ended" : "consumed";
}

function recordResult(builder: TracebackBuilder, line: Line, result: LineResult): LineResult {
  if (result === "ended") return result;
  builder.blankLineCount = 0;
  if (result === "consumed") {
    builder.skippedLineCount = 0;
    builder.lastLine = line.number;
    return result;
  }
  builder.skippedLineCount += 1;
  return builder.skippedLineCount > getSkippedLineLimit(builder) ? "ended" : "skipped";
}

function getSkippedLineLimit(builder: TracebackBuilder): number {
  if (builder.stage !== "stack") return limits.MAX_SKIPPED_AFTER_MESSAGE;
  const expectsException = builder.hasHeader && builder.messageLine === undefined && !builder.isForwardCall;
  return expectsException ? limits.MAX_SKIPPED_IN_STACK : limits.MAX_SKIPPED_WITHOUT_HEADER;
}

function dispatchLine(chain: ChainState, line: Line): LineResult {
  const builder = chain.current;
  if (chain.link) return readAfterLink(chain, line);
  const link = parseChainLink(line.text);
  const inner = getQuotedChain(builder);
  // A quoted traceback ends with its own line break, so two blank lines lead back out to the wrapper's chain.
  if (inner && !(link && builder.blankLineCount > 1)) {
    const result = parseChainLine(inner, line);
    if (result === "consumed" || (result === "skipped" && inner.current.stage === "stack")) return result;
    if (result === "ended") builder.quoting = undefined;
  }
  if (link) {
    // In the middle of a stack, the sentence is another process's.
    const isMidStack = builder.format === python && builder.messageLine === undefined && builder.skippedLineCount === 0;
    if (!isMidStack) chain.link = link;
    return "consumed";
  }
  return builder.stage === "stack" ? readStack(builder, line) : readAfterStack(chain, line);
}

function readAfterLink(chain: ChainState, line: Line): LineResult {
  const { current, link } = chain;
  // These formats print no header for the later exceptions of a chain.
  const isUntitled = current.format === pytest || current.format === debuggerPopup;
  const next = isUntitled ? new TracebackBuilder(current.format, line, { hasHeader: false }) : openTraceback(line);
  if (!next) return parseChainLink(line.text) ? "consumed" : "skipped";
  if (isUntitled || next.format === pytest) next.format.read(next, line);
  addBounded(next, chain.earlier, current);
  Object.assign(next, { link, ending: current.ending === "ignored" ? "ignored" : next.ending });
  Object.assign(chain, { current: next, link: undefined });
  return "consumed";
}

function readStack(builder: TracebackBuilder, line: Line): LineResult {
  const result = builder.format.read(builder, line);
  if (result !== "skipped") return result;
  const next = openTraceback(line);
  // Another process's abort does not end this one's traceback.
  const interrupts =
    next?.ending === "abort" && builder.hasHeader && builder.ending === "raised" && builder.frames.length > 0;
  const yields = !builder.hasHeader || builder.frames.length === 0 || builder.ending === "dump";
  return next && !interrupts && (next.hasHeader || yields) ? "ended" : "skipped";
}

function readAfterStack(chain: ChainState, line: Line): LineResult {
  const builder = chain.current;
  if (isInterruptedByBar(builder, line.text)) return "skipped";
  if (readQuotedStack(builder, line)) return "consumed";
  if (announcesTracedFrames(builder) && chain.depth < limits.MAX_DEPTH) {
    startNestedChain(chain, new TracebackBuilder(python, line));
    return dispatchLine(chain, line);
  }
  const next = openTraceback(line);
  if (next && chain.depth < limits.MAX_DEPTH && isQuoted(builder, next, line)) {
    startNestedChain(chain, next);
    return "consumed";
  }
  const open = builder.stage === "message";
  const isAnnounced = next?.format === bare && expectsMore(builder);
  if (next && !(open && (isAnnounced || (!next.hasHeader && isInOpenBlock(builder))))) return "ended";
  if (open && continuesMessage(builder, line.text)) {
    if (builder.blankLineCount > 0) addMessageLine(builder, "");
    addMessageLine(builder, line.text);
    builder.pending = line.text;
    return "consumed";
  }
  if (!isInOpenBlock(builder)) builder.stage = "closed";
  return "skipped";
}
