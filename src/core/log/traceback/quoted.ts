import type { Line } from "../stream/line.ts";
import { addBounded, getIndentWidth, createChain, type TracebackBuilder, type ChainState } from "./builder.ts";
import { parseFrameLine } from "./frame-line.ts";
import { python, readStackLine } from "./formats/python.ts";
import { expectsMore, isInOpenBlock } from "./message.ts";

/** TensorFlow prints the frames of a traced function with no header. */
export function announcesTracedFrames({ message, nested }: TracebackBuilder): boolean {
  return nested.length === 0 && /in (?:user|converted) code:$/.test(message.at(-1) ?? "");
}

/** Whether a traceback that starts here is part of the message, as a worker's is in the exception that re-raises it. */
export function isQuoted(builder: TracebackBuilder, next: TracebackBuilder, line: Line): boolean {
  if (next.format !== python || next.ending !== "raised") return false;
  if (line.text.includes("Original Traceback")) return awaitsOriginal(builder);
  if (builder.stage !== "message") return false;
  if (!next.hasHeader) return /ray::\S+ \(pid=\d/.test(builder.message[0] ?? "");
  return (
    expectsMore(builder) ||
    (builder.blankLineCount === 0 && isInOpenBlock(builder)) ||
    line.text.includes("TorchScript")
  );
}

/** PyTorch re-raises a worker's or replica's exception as "Caught …", followed by the original. */
export function awaitsOriginal({ nested, message }: TracebackBuilder): boolean {
  return nested.length === 0 && message.some((text) => /Caught \w+ /.test(text));
}

/** Routes the following lines to `inner` until it ends. */
export function startNestedChain(chain: ChainState, inner: TracebackBuilder): void {
  const builder = chain.current;
  addBounded(builder, builder.nested, createChain(inner, chain.depth + 1));
  builder.quoting = "traceback";
  const rank = builder.message.findLast((text) => /^\s*rank +: \d/.test(text));
  if (rank) inner.rank = Number(/\d+/.exec(rank)?.[0]);
  // TorchScript quotes several lines around the one that failed, so the first is not the frame's own.
  inner.isInterleaved = builder.message.some((text) => text.includes("TorchScript"));
  if (!isInOpenBlock(builder)) builder.stage = "closed";
}

const FORWARD_CALL =
  /^\s*(?:from user code|Original traceback|(?:Error detected in \w+\. )?Traceback of forward call that caused the error):\s*$/;
const DEFINITION = /defined at(?: \(most recent call last\))?:\s*$|^\s*Original stack trace for /;

/** Reads frames that are no traceback: Dynamo's account of the user's code, and where TensorFlow defined an op. */
export function readQuotedStack(builder: TracebackBuilder, line: Line): boolean {
  const { text } = line;
  if (FORWARD_CALL.test(text) || DEFINITION.test(text)) {
    builder.quoting = FORWARD_CALL.test(text) ? "forward call" : "definition";
    builder.forwardFrames = [];
    builder.pending = "";
    return true;
  }
  if (builder.quoting !== "forward call" && builder.quoting !== "definition") return false;
  const isSource =
    builder.forwardFrames.length > 0 && (builder.blankLineCount === 0 || getIndentWidth(text) > builder.indent);
  if ((isSource || parseFrameLine(text, 0)) && readStackLine(builder, line, builder.forwardFrames) === "consumed")
    return true;
  if (builder.quoting === "definition") builder.forwardFrames = [];
  Object.assign(builder, { quoting: undefined, indent: 0 });
  return false;
}
