import { createPrefixPattern } from "../../text/patterns.ts";
import { getIndentWidth, type TracebackBuilder } from "./builder.ts";
import { MAX_MESSAGE_LINES, MAX_SUMMARY_LINES } from "./limits.ts";
import { isProgressBar, isOtherOutput } from "./other-output.ts";

/**
 * Returns whether `text` continues the message. Messages have no terminator, and a wrongly consumed line is hidden from
 * the rules, so the default is false.
 */
export function continuesMessage(builder: TracebackBuilder, text: string): boolean {
  const block = findBlock(builder);
  if (builder.messageLineCount > (block?.hasEnded ? MAX_SUMMARY_LINES : MAX_MESSAGE_LINES)) return false;
  if (block?.hasEnded?.(builder.message)) return false;
  if (KNOWN_LINE.test(text.trimStart())) return true;
  if (isOtherOutput(text)) return false;
  if (block || expectsMore(builder) || getIndentWidth(text) > builder.indent) return true;
  return (
    builder.blankLineCount === 0 && (isProse(text) || wasWrapped(builder, text) || isOnlyLocation(builder.message))
  );
}

/** Whether the text so far announces more, so that even a traceback or another exception's line belongs to it. */
export function expectsMore(builder: TracebackBuilder): boolean {
  return /(?::|--)$/.test(builder.message.at(-1) || builder.pending.trimEnd());
}

/** Returns whether the message is a block whose terminator is still to come, which other output only interrupts. */
export function isInOpenBlock(builder: TracebackBuilder): boolean {
  return findBlock(builder)?.hasEnded?.(builder.message) === false;
}

/** A bar redraws at any moment, so it only interrupts a message that is known to go on. */
export function isInterruptedByBar(builder: TracebackBuilder, text: string): boolean {
  return (
    isProgressBar(text) && (findBlock(builder) !== undefined || expectsMore(builder) || builder.quoting !== undefined)
  );
}

/** A message that runs on through blank lines and text of any kind. */
interface Block {
  /** Matches the type or the first line. */
  start: RegExp;
  hasEnded?(message: readonly string[]): boolean;
}

const createEndMatcher =
  (last: RegExp) =>
  (lines: readonly string[]): boolean =>
    last.test(lines.at(-1) ?? "");

const BLOCKS: Block[] = [
  { start: /ChildFailedError$/, hasEnded: endsSummary },
  {
    start: /^(?:Graph execution error|\d root error\(s\) found)/,
    hasEnded: createEndMatcher(/\[Op:|derived errors ignored/),
  },
  { start: /^Error building extension/, hasEnded: createEndMatcher(/^ninja: build stopped/) },
  { start: /^torch\._(?:dynamo|inductor)\.|^(?:BackendCompilerFailed|TorchRuntimeError|InductorError|Unsupported)$/ },
  { start: /^Exception encountered when calling|^\(Fatal\) Operator |CompilationError$/ },
];

/** torchrun's summary closes with a rule under the last rank's entry: of `=`, or up to 1.9 of `*`. */
function endsSummary(lines: readonly string[]): boolean {
  const last = lines.at(-1) ?? "";
  if (!/^\s*(?:={10}|\*{10})/.test(last) || lines.length < 5) return false;
  return /^\s*=/.test(last) !== /^\s*\*/.test(lines[1] ?? "");
}

function findBlock({ type, message }: TracebackBuilder): Block | undefined {
  const first = (message[0] ?? "").slice(0, 60);
  return BLOCKS.find(({ start }) => start.test(type) || start.test(first));
}

/** How the later lines of well-known messages begin, also where a paste lost their indentation. */
const KNOWN_LINE = createPrefixPattern([
  /(?:CUDA|HIP) kernel errors might|For debugging consider|Compile with |Search for |Device-side assertion/,
  /Exception raised from |frame #\d|<omitting python frames>|C\+\+ CapturedTraceback|#\d+ /,
  /nccl[A-Z]\w+: |Last error:/,
  /(?:Missing|Unexpected) key\(s\)|size mismatch for |While copying the parameter/,
  /Parameters? (?:which|indices|at index) /,
  /WeightsUnpickler error|Check the documentation of torch\.load|Please file an issue with the following/,
  /-- Process \d+ terminated|-- Tracebacks above/,
  /An attempt has been made to start|This probably means that you are not using fork/,
  /Set TORCH|You can suppress this exception|You can try to repro|full_key: /,
  /Arguments received by|Call arguments received|'y' sizes: |Hint: |\[\[|\(\d\) [A-Z]/,
  /BufferAssignment |Peak buffers:|The stack trace below excludes|The preceding /,
]);

function isProse(text: string): boolean {
  const words = text.slice(0, 200).match(/\b[a-z]{2,}\b/gi)?.length ?? 0;
  return words >= 6 && !/^\[|[=[]\d|\d\/\d/.test(text.slice(0, 40));
}

/** Some extensions put their C++ file and line first, and what went wrong below. */
function isOnlyLocation(message: readonly string[]): boolean {
  return message.length === 1 && /^\S+\.(?:cuh?|h|cc|cpp)[ (:]\d+\)?$/.test(message[0] ?? "");
}

/** A line as long as a terminal is wide that stops in mid-sentence goes on in the next. */
function wasWrapped(builder: TracebackBuilder, text: string): boolean {
  const before = builder.pending.trimEnd();
  const open = before.length >= 60 && before.length <= 250 && !/[.!?]$/.test(before);
  return open && text.length <= before.length + 30 && (/[,(]$/.test(before) || /[.)`'\]]$/.test(text.trimEnd()));
}
