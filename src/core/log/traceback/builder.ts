import type { Line } from "../stream/line.ts";
import { truncateText } from "../../text/text.ts";
import type { ChainedException, ParsedException, Frame } from "./exception.ts";
import * as limits from "./limits.ts";

/** `consumed`: the line is part of the traceback. `skipped`: it is other output. `ended`: the traceback is over. */
export type LineResult = "consumed" | "skipped" | "ended";

/** A parser for one stack format. The message and chain syntax after the stack is common to all formats. */
export interface TracebackFormat {
  /** Every line that `open` accepts contains one of these. */
  triggers: readonly string[];
  /** It lists frames in the opposite order to CPython's. */
  innermostFirst?: boolean;
  open(line: Line): TracebackBuilder | undefined;
  /** Parses a line while the builder's stage is `stack`. */
  read(builder: TracebackBuilder, line: Line): LineResult;
  /** Strips the format's margin, or handles a line that is only margin. Called at every stage. */
  stripMargin?(builder: TracebackBuilder, line: Line): Line | LineResult;
}

/** A partly parsed exception. */
export class TracebackBuilder {
  type = "";
  ending: ParsedException["ending"] = "raised";
  rank?: number;
  precedingLine?: string;
  processKey: string;
  format: TracebackFormat;
  /** `closed`: the message has ended, but a chain may still go on. */
  stage: "stack" | "message" | "closed" = "stack";
  /** Frames without a header count only if an exception line follows them. */
  hasHeader = true;
  /** It is anomaly mode's forward call, which belongs to a later exception. */
  isForwardCall = false;
  frames: Frame[] = [];
  forwardFrames: Frame[] = [];
  message: string[] = [];
  messageLineCount = 0;
  /** Its relation to the previous exception in the chain. */
  link?: ChainedException["link"];
  /** Tracebacks printed inside its message. */
  nested: ChainState[] = [];
  /** What the message is quoting now. */
  quoting?: "traceback" | "forward call" | "definition";
  /** Another line opened it, and its header is still to come. */
  awaitsHeader = false;
  /** Several processes write to it, so consecutive lines may be unrelated. */
  isInterleaved = false;
  /** The indentation of the last frame, or of the exception's line. */
  indent = 0;
  /** Counts of the latest consecutive lines: source of the last frame, blank lines, and other output. */
  sourceLineCount = 0;
  blankLineCount = 0;
  skippedLineCount = 0;
  /** Text that the format buffers for its next line. After the stack, the last raw line of the message. */
  pending = "";
  /** Format-specific parser state. */
  section = "";
  limitWarnings: string[] = [];
  firstLine: number;
  messageLine?: number;
  lastLine: number;

  constructor(format: TracebackFormat, line: Line, fields?: Partial<TracebackBuilder>) {
    this.format = format;
    this.processKey = line.processKey;
    this.rank = line.rank;
    this.firstLine = this.lastLine = line.number;
    Object.assign(this, fields);
  }
}

/** A chain of exceptions from one process, the first raised first. */
export interface ChainState {
  earlier: TracebackBuilder[];
  current: TracebackBuilder;
  /** Set between a chaining sentence and the next traceback. */
  link?: ChainedException["link"];
  /** The number of enclosing wrapper exceptions. */
  depth: number;
  interleaving?: InterleavingState;
}

/** The state of a chain that several unprefixed processes write concurrently. */
export interface InterleavingState {
  seen: Set<string>;
  /** Counts of headers without an exception line yet, and of chaining sentences without a header yet. */
  unfinished: number;
  announced: number;
  /** The type on the latest exception's line. */
  type?: string;
  /** The latest distinct exception, and its number of occurrences. */
  exception?: string;
  copies: number;
  lastLine: number;
}

export function createChain(current: TracebackBuilder, depth = 0): ChainState {
  return { earlier: [], current, link: undefined, depth, interleaving: undefined };
}

/** Returns the innermost chain that is being quoted, or `chain` itself. */
export function getInnermostChain(chain: ChainState): ChainState {
  const inner = getQuotedChain(chain.current);
  return inner ? getInnermostChain(inner) : chain;
}

export function getQuotedChain(builder: TracebackBuilder): ChainState | undefined {
  return builder.quoting === "traceback" ? builder.nested.at(-1) : undefined;
}

/** Frames are replaced and never changed, so a copy may share them. */
export function copyChain(chain: ChainState): ChainState {
  const { current, interleaving } = chain;
  return {
    ...chain,
    earlier: [...chain.earlier],
    interleaving: interleaving && { ...interleaving, seen: new Set(interleaving.seen) },
    current: {
      ...current,
      frames: [...current.frames],
      forwardFrames: [...current.forwardFrames],
      message: [...current.message],
      nested: current.nested.map(copyChain),
      limitWarnings: [...current.limitWarnings],
    },
  };
}

export function addFrame(builder: TracebackBuilder, frame: Frame, frames = builder.frames): void {
  builder.sourceLineCount = 0;
  frames.push(frame);
  if (frames.length <= limits.OUTER_FRAMES + limits.INNER_FRAMES) return;
  frames.splice(limits.OUTER_FRAMES, 1);
  addLimitWarning(builder, limits.LIMIT_WARNINGS.frames);
}

export function updateLastFrame(frames: Frame[], fields: Partial<Frame>): void {
  const last = frames.at(-1);
  if (last) frames[frames.length - 1] = Object.assign({}, last, fields);
}

export function normalizeSource(text: string): string | undefined {
  return text.trim().slice(0, limits.MAX_SOURCE_LENGTH) || undefined;
}

/** Ends the stack by consuming the exception line. */
export function startMessage(builder: TracebackBuilder, line: Line, type: string, message: string): LineResult {
  builder.stage = "message";
  builder.type = type;
  builder.messageLine = line.number;
  builder.indent = getIndentWidth(line.text);
  builder.pending = line.text;
  builder.message = [];
  addMessageLine(builder, message);
  return "consumed";
}

export function addMessageLine(builder: TracebackBuilder, text: string): void {
  const { message } = builder;
  const limit = message.length < limits.LONG_MESSAGE_LINES ? limits.MAX_LONG_LINE_LENGTH : limits.MAX_LINE_LENGTH;
  builder.messageLineCount += 1;
  message.push(truncateText(text.trimEnd(), limit));
  const tooMany = message.length > limits.FIRST_MESSAGE_LINES + limits.LAST_MESSAGE_LINES;
  if (tooMany) message.splice(limits.FIRST_MESSAGE_LINES, 1);
  if (tooMany || text.length > limit) addLimitWarning(builder, limits.LIMIT_WARNINGS.message);
}

/** Adds to the exceptions of a chain or group, keeping the first ones and the latest. */
export function addBounded<T>(builder: TracebackBuilder, list: T[], item: T): void {
  list.push(item);
  if (list.length <= limits.MAX_CHAIN) return;
  list.splice(limits.MAX_CHAIN / 2, 1);
  addLimitWarning(builder, limits.LIMIT_WARNINGS.chain);
}

function addLimitWarning(builder: TracebackBuilder, warning: string): void {
  if (!builder.limitWarnings.includes(warning)) builder.limitWarnings.push(warning);
}

/** Returns -1 for a blank line. */
export function getIndentWidth(text: string): number {
  // Fast path: this runs several times per line, and most lines have a few leading spaces.
  let width = 0;
  while (width < text.length && text.charCodeAt(width) === 32) width += 1;
  const next = width < text.length ? text.charCodeAt(width) : 0;
  return next > 32 && next < 127 ? width : text.search(/\S/);
}
