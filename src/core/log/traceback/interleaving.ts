import type { Line } from "../stream/line.ts";
import { addMessageLine, getIndentWidth, getInnermostChain, TracebackBuilder, createChain } from "./builder.ts";
import type { ChainState, InterleavingState, LineResult } from "./builder.ts";
import { parseChainLine, parseChainLink } from "./chain.ts";
import { isExceptionName, parseExceptionLine, type ExceptionLine } from "./exception-line.ts";
import type { Frame } from "./exception.ts";
import { parseFrameLine } from "./frame-line.ts";
import { isHeader, python } from "./formats/python.ts";
import { LIMIT_WARNINGS, MAX_OPEN_PROCESSES, MAX_INTERLEAVING_GAP, MAX_INTERLEAVED_LINES } from "./limits.ts";
import { expectsMore, isInOpenBlock } from "./message.ts";
import { awaitsOriginal } from "./quoted.ts";

/**
 * Parses a line of a stream that unprefixed processes may write concurrently. Ranks that fail together print the same
 * text, so the first occurrences of the lines form one traceback, and duplicates are only counted.
 */
export function parseInterleavedLine(chain: ChainState, line: Line): LineResult {
  if (!chain.interleaving && isSecondHeader(chain, line)) chain.interleaving = createInterleavingState(chain);
  const { interleaving } = chain;
  if (!interleaving || getIndentWidth(line.text) === -1) return parseChainLine(chain, line);
  getInnermostChain(chain).current.isInterleaved = true;
  const result = isHeader(line.text) ? readHeader(chain, interleaving, line) : readOther(chain, interleaving, line);
  if (result === "consumed") interleaving.lastLine = line.number;
  return result;
}

/** A process that is still printing when another has finished shares the outer frames that came so far. */
export function createSuccessorChain({ current, interleaving }: ChainState, line: Line): ChainState | undefined {
  if (!interleaving || interleaving.unfinished <= 0 || current.stage === "stack") return undefined;
  if (line.number - interleaving.lastLine > MAX_INTERLEAVING_GAP) return undefined;
  const frame = parseFrameLine(line.text, line.number);
  if (!frame && !parseStandaloneException(line.text)) return undefined;
  // A new top-level frame is another program's, such as the launcher that ended the others.
  if (/^(?:<module>|_run_module_as_main)$/.test(frame?.name ?? "")) return undefined;
  const fields: Partial<TracebackBuilder> = {
    frames: [...current.frames],
    ending: current.ending,
    hasHeader: false,
    isInterleaved: true,
    indent: 2,
  };
  const builder = new TracebackBuilder(python, line, fields);
  return {
    ...createChain(builder),
    interleaving: { ...interleaving, seen: new Set(interleaving.seen), copies: 0, exception: undefined },
  };
}

function isSecondHeader(chain: ChainState, line: Line): boolean {
  const { current, link } = getInnermostChain(chain);
  if (current.stage !== "stack" || current.format !== python || !isHeader(line.text)) return false;
  const isRecent =
    line.number - current.lastLine <= MAX_INTERLEAVING_GAP && !current.limitWarnings.includes(LIMIT_WARNINGS.frames);
  return current.hasHeader && !current.awaitsHeader && !link && isRecent;
}

function createInterleavingState(chain: ChainState): InterleavingState {
  const frames = [...chain.current.frames, ...getInnermostChain(chain).current.frames];
  const seen = new Set(frames.map(getFrameKey));
  return { seen, unfinished: 1, announced: 0, copies: 0, lastLine: getInnermostChain(chain).current.lastLine };
}

function readHeader(chain: ChainState, interleaving: InterleavingState, line: Line): LineResult {
  const { current, link } = getInnermostChain(chain);
  const isExpected = link !== undefined || chain.link !== undefined || isQuotedHeader(chain.current, line);
  const othersContinue = current.stage === "stack" || interleaving.unfinished > 0 || interleaving.announced > 0;
  if (!isExpected && (!othersContinue || line.number - interleaving.lastLine > MAX_INTERLEAVING_GAP)) return "ended";
  interleaving.unfinished += 1;
  interleaving.announced = Math.max(0, interleaving.announced - 1);
  return isExpected ? parseChainLine(chain, line) : "consumed";
}

function isQuotedHeader(builder: TracebackBuilder, line: Line): boolean {
  if (builder.stage === "stack" || builder.nested.length > 0) return false;
  return line.text.includes("Original Traceback")
    ? awaitsOriginal(builder)
    : builder.stage === "message" && expectsMore(builder);
}

function readOther(chain: ChainState, interleaving: InterleavingState, line: Line): LineResult {
  const text = rejoinExceptionLine(line.text, interleaving);
  const frame = parseFrameLine(text, line.number);
  const exception = frame ? undefined : parseStandaloneException(text);
  if (exception) return readException(chain, interleaving, { ...line, text }, exception);
  const key = frame ? getFrameKey(frame) : getTextKey(text);
  if (parseChainLink(text) || /^Exception ignored|^-- Process \d/.test(text)) interleaving.announced += 1;
  // A launcher's summary repeats its own lines, one set for each rank.
  const isSummary = !frame && chain.current.type.endsWith("ChildFailedError") && isInOpenBlock(chain.current);
  if (interleaving.seen.has(key) && !isSummary) return "consumed";
  // Source and carets of a process that is behind, or pieces of a line that two processes wrote.
  if (!frame && getInnermostChain(chain).current.stage !== "stack" && FRAGMENT_PATTERN.test(text)) return "consumed";
  const result = parseChainLine(chain, line);
  if (result === "consumed") addSeenKey(interleaving, key);
  return result;
}

/** Up to 3.12, Python writes an exception's type, the colon and the message one by one. */
function rejoinExceptionLine(text: string, interleaving: InterleavingState): string {
  if (interleaving.type && /^: +\S/.test(text)) return interleaving.type + text;
  return /^[\w.]+Error(?= {2})/.exec(text)?.[0] ?? text;
}

function readException(
  chain: ChainState,
  interleaving: InterleavingState,
  line: Line,
  exception: ExceptionLine,
): LineResult {
  const { type, message, copies } = exception;
  const key = getTextKey(`${type}: ${message}`);
  const isNew = !interleaving.seen.has(key);
  const isNewType = !interleaving.seen.has(type);
  const builder = getInnermostChain(chain).current;
  if (isNewType) {
    const result = parseChainLine(chain, line);
    if (result !== "consumed") return result;
  } else if (builder.messageLine === undefined || (isNew && builder.type !== type && builder.stage === "stack")) {
    // It may be a slower process's copy of an earlier exception, so the stack stays open.
    Object.assign(builder, { type, messageLine: line.number, section: isNew ? "" : DUPLICATE_MESSAGE });
    addMessageLine(builder, message);
  } else if (isNew && builder.type === type) {
    // Either text may be the one that another process broke into, so the rules get both.
    if (builder.section === DUPLICATE_MESSAGE) Object.assign(builder, { message: [], section: "" });
    addMessageLine(builder, message);
  }
  addSeenKey(interleaving, key);
  addSeenKey(interleaving, type);
  interleaving.type = type;
  interleaving.unfinished -= copies;
  // Each process ends with the last distinct exception, so its occurrence count is the process count.
  if (isNew && message) Object.assign(interleaving, { exception: key, copies: 0 });
  if (key === interleaving.exception) interleaving.copies = Math.min(interleaving.copies + copies, MAX_OPEN_PROCESSES);
  return "consumed";
}

function addSeenKey({ seen }: InterleavingState, key: string): void {
  if (seen.size < MAX_INTERLEAVED_LINES) seen.add(key);
}

/** Marks a stack whose message is only a repeat of an earlier one, until a new one comes. */
const DUPLICATE_MESSAGE = "duplicate";
const FRAGMENT_PATTERN = /^(?: {4}\S|[\s^~]+$|: *$)/;

function parseStandaloneException(text: string): ExceptionLine | undefined {
  const exception = parseExceptionLine(text);
  const isOwnLine = exception && (isExceptionName(exception.type) || /\.[A-Z]\w*$/.test(exception.type));
  return isOwnLine && !exception.type.startsWith("nccl") ? exception : undefined;
}

function getFrameKey({ path, line }: Frame): string {
  return `${line} ${path}`;
}

/** Ranks differ in their numbers: devices, sizes and process ids. */
function getTextKey(text: string): string {
  return text
    .trim()
    .slice(0, 100)
    .replace(/0x[\da-f]+|[\d.]+/g, "")
    .slice(0, 60);
}
