import type { Line, LogExcerpt } from "../log/stream/line.ts";
import type { Frame } from "../log/traceback/exception.ts";
import { createFrame, parseFrameLine } from "../log/traceback/frame-line.ts";

/** The stack of one thread, from py-spy, faulthandler or a traceback. */
export interface ProcessStack extends LogExcerpt {
  /** `capture` is Train Doctor's own, of a live run. `abort` is faulthandler's at SIGABRT. */
  source: "capture" | "py-spy" | "faulthandler" | "abort" | "traceback";
  /** Equal for repeated dumps of one process. A forked worker can have its parent's key. */
  key: string;
  pid?: number;
  rank?: number;
  /** Outermost first. */
  frames: Frame[];
}

export interface DumpState {
  stacks: ProcessStack[];
  /** The dump that is being read. `stack` is undefined before its first thread. */
  open?: {
    source: ProcessStack["source"] | "crash";
    header: string;
    otherLineCount: number;
    stack?: ProcessStack;
    jsonFields?: Record<string, string>;
  };
}

/** Starts the line that precedes each process of a capture. */
export const CAPTURE_HEADER = "Captured by Train Doctor:";
export const DUMP_TRIGGERS = [
  CAPTURE_HEADER,
  "Python v3.",
  '"owns_gil"',
  "(most recent call first)",
  "Fatal Python error: ",
];

const MAX_STACK_COUNT = 1024;
const MAX_FRAME_COUNT = 100;
const MAX_LINE_LENGTH = 1200;
/** Other processes can write between the lines of a dump. */
const MAX_OTHER_LINE_COUNT = 4;
const THREAD = /^(?:(?:Current t|T)hread (\w{1,20})|Stack) .{0,80}?(?:most recent call first|idle|active)/;
const PY_SPY_FRAME = /^ {1,8}(\S{1,200}) \(([^()]{1,1000}):(\d{1,9})\)$/;
/** Native frames, and the variables that `--locals` prints. */
const PY_SPY_DETAIL = /^ {4}/;

interface DumpContext {
  /** Returns the lines before the current one, which name the process in py-spy's output. */
  readHeader: () => string;
  /** Returns the latest of the few lines before the current one that matches `pattern`. */
  readRecentText: (pattern: RegExp) => string;
  isProgress: (text: string) => boolean;
  fileRank?: number;
}

/** Adds `line` to `state`. */
export function readDumpLine(
  state: DumpState,
  line: Line,
  { readHeader, readRecentText, isProgress, fileRank }: DumpContext,
): void {
  const text = line.text.slice(0, MAX_LINE_LENGTH).trimEnd();
  const openDump = (source: NonNullable<DumpState["open"]>["source"], header = ""): void =>
    void (state.open = { source, header, otherLineCount: 0 });
  if (text.startsWith(CAPTURE_HEADER)) return openDump("capture", text);
  if (/^Python v3\.\d/.test(text)) return openDump("py-spy", readHeader());
  // In py-spy's JSON, this is the last field of a thread before its frames.
  const isJsonThread = /^ {0,8}"owns_gil": /.test(text);
  if (isJsonThread) openDump("py-spy", readRecentText(/"pid": /).replace('":', ""));
  const isFatal = line.text.includes("Fatal Python error: ");
  if (isFatal) return openDump(line.text.includes("Fatal Python error: Aborted") ? "abort" : "crash");
  const thread = THREAD.exec(text.trimStart());
  if (thread && !state.open && text.includes("(most recent call first)")) openDump("faulthandler");
  const { open } = state;
  if (!open) return;
  if ((thread || isJsonThread) && open.source !== "crash") {
    const pid = parseLastNumber(open.header, /\b(?:Process|pid) (\d{1,9})/g);
    const rank = parseLastNumber(open.header, /\brank[ =:]{1,2}(\d{1,6})\b/gi) ?? line.rank ?? fileRank;
    const threadKey = open.source === "abort" ? line.number : (thread?.[1] ?? "");
    const key = String(pid ?? (rank === undefined ? `${line.processKey} ${threadKey}` : `rank ${rank}`));
    open.stack = { source: open.source, key, pid, rank, frames: [], text, logLine: line.number };
    open.otherLineCount = 0;
    if (isJsonThread) open.jsonFields = {};
    if (state.stacks.push(open.stack) > MAX_STACK_COUNT) state.stacks.shift();
    return;
  }
  const frame = open.jsonFields ? readJsonField(open.jsonFields, text, line.number) : parseDumpFrame(text, line.number);
  if (frame && open.stack && open.stack.frames.length < MAX_FRAME_COUNT) open.stack.frames.unshift(frame);
  if (frame || thread || (open.source === "py-spy" && PY_SPY_DETAIL.test(text))) open.otherLineCount = 0;
  // `faulthandler.dump_traceback_later` also fires in a run that then continues.
  else if (open.source === "faulthandler" && isProgress(text)) Object.assign(state, { stacks: [], open: undefined });
  else if (++open.otherLineCount > MAX_OTHER_LINE_COUNT) state.open = undefined;
}

function parseDumpFrame(text: string, logLine: number): Frame | undefined {
  const [, name, path, line] = PY_SPY_FRAME.exec(text) ?? [];
  if (path) return createFrame(path, Number(line), name, logLine);
  return /", line \d{1,9} in /.test(text) ? parseFrameLine(text, logLine) : undefined;
}

/** Stores a frame's name and file in `fields`, and returns the frame at its line number, which follows them. */
function readJsonField(fields: Record<string, string>, text: string, logLine: number): Frame | undefined {
  const [, key, value = ""] = /^ {8}"(name|filename|line)": "?([^",]{1,1000})/.exec(text) ?? [];
  if (key) fields[key] = value.replaceAll("\\\\", "\\");
  return key === "line" && fields.filename
    ? createFrame(fields.filename, Number(value), fields.name, logLine)
    : undefined;
}

function parseLastNumber(text: string, pattern: RegExp): number | undefined {
  const digits = [...text.matchAll(pattern)].at(-1)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
