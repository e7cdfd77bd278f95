import { Buffer } from "node:buffer";
import { CR, LF } from "./byte-window.ts";

const ESC = 0x1b;
const BEL = 0x07;
const MAX_PARAMETER_BYTES = 64;
/** A title or a link. One that is longer, or that reaches the end of its line, was never closed. */
const MAX_STRING_BYTES = 4096;
export const UNENDED_ESCAPE_WARNING = `A terminal escape never ended, so up to ${MAX_STRING_BYTES} bytes were left out.`;
/** Text between escapes is copied by hand up to this length, below which a native call costs more. */
const SHORT_RUN = 128;
/** The final byte of a sequence that only changes how text looks. */
const SGR = 0x6d;

export interface EscapeSink {
  /** The bytes are valid only during the call. */
  writeText(bytes: Buffer): void;
  /** Whether `applyControl` receives sequences with this final byte. Rejecting them keeps text runs long. */
  acceptsControl(final: number): boolean;
  /** A control sequence such as `ESC [ 3;1 H`, or with `parameters` undefined a plain one such as `ESC M`. */
  applyControl(final: string, parameters: string | undefined): void;
}

type State = "text" | "escape" | "intermediate" | "parameters" | "string";

/** Separates text from terminal escapes and drops NUL bytes. It keeps its state, so a chunk may end anywhere. */
export class EscapeParser {
  private readonly sink: EscapeSink;
  private state: State = "text";
  private readonly parameters = Buffer.alloc(MAX_PARAMETER_BYTES);
  private length = 0;
  private text = Buffer.alloc(0);
  private hasAborted = false;

  constructor(sink: EscapeSink) {
    this.sink = sink;
  }

  get limitWarnings(): string[] {
    return this.hasAborted ? [UNENDED_ESCAPE_WARNING] : [];
  }

  push(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const hasNul = bytes.includes(0);
    if (this.state === "text" && !hasNul && !bytes.includes(ESC)) return this.sink.writeText(bytes);
    if (this.text.length < bytes.length) this.text = Buffer.alloc(bytes.length);
    const { text } = this;
    let size = 0;
    for (let offset = 0; offset < bytes.length; offset += 1) {
      if (this.state === "text") {
        const stop = hasNul ? bytes.length : Math.min(bytes.length, offset + SHORT_RUN);
        for (let byte; offset < stop && (byte = bytes[offset] as number) !== ESC; offset += 1) {
          if (byte !== 0) text[size++] = byte;
        }
        if (offset === stop && offset < bytes.length) {
          const escape = bytes.indexOf(ESC, offset);
          const copied = bytes.copy(text, size, offset, escape < 0 ? bytes.length : escape);
          size += copied;
          offset += copied;
        }
        const sgrEnd = findSgrEnd(bytes, offset);
        if (sgrEnd >= 0) offset = sgrEnd;
        else if (offset < bytes.length) this.state = "escape";
        continue;
      }
      const byte = bytes[offset] as number;
      const before = this.state;
      const outcome = this.advance(byte);
      if (outcome === "text") text[size++] = byte;
      if (outcome !== "final" || !this.sink.acceptsControl(byte)) continue;
      if (size > 0) this.sink.writeText(text.subarray(0, size));
      size = 0;
      const parameters = before === "parameters" ? this.parameters.toString("latin1", 0, this.length) : undefined;
      this.sink.applyControl(String.fromCharCode(byte), parameters);
    }
    if (size > 0) this.sink.writeText(text.subarray(0, size));
  }

  /** Consumes one byte of an escape sequence. An invalid byte ends the sequence and counts as text. */
  private advance(byte: number): "inside" | "final" | "text" {
    if (byte === 0) return "inside";
    if (byte === ESC) return this.enterState("escape");
    if (this.state === "string") return this.advanceString(byte);
    if (byte < 0x20 || byte > 0x7e) return this.exitSequence("text");
    if (this.state === "parameters") {
      if (byte >= 0x40) return this.exitSequence(byte === SGR ? "inside" : "final");
      if (this.length === MAX_PARAMETER_BYTES) return this.abortSequence();
      this.parameters[this.length++] = byte;
      return "inside";
    }
    if (this.state === "intermediate") return this.exitSequence("inside");
    if (byte === 0x5b) return this.enterState("parameters");
    // OSC, DCS, APC, PM, and the window title of GNU screen.
    if ("]P_^k".includes(String.fromCharCode(byte))) return this.enterState("string");
    return byte < 0x30 ? this.enterState("intermediate") : this.exitSequence("final");
  }

  private advanceString(byte: number): "inside" | "text" {
    if (byte === BEL) return this.exitSequence("inside");
    this.length += 1;
    return byte === LF || byte === CR || this.length > MAX_STRING_BYTES ? this.abortSequence() : "inside";
  }

  private enterState(state: State): "inside" {
    this.state = state;
    this.length = 0;
    return "inside";
  }

  private exitSequence<Outcome extends string>(outcome: Outcome): Outcome {
    this.state = "text";
    return outcome;
  }

  private abortSequence(): "text" {
    this.hasAborted = true;
    return this.exitSequence("text");
  }
}

/** Fast path for colour sequences. Returns the offset of the last byte, or -1 if none is complete at `offset`. */
function findSgrEnd(bytes: Buffer, offset: number): number {
  if (offset + 2 >= bytes.length || bytes[offset + 1] !== 0x5b) return -1;
  const limit = Math.min(bytes.length, offset + 2 + MAX_PARAMETER_BYTES);
  for (let end = offset + 2; end < limit; end += 1) {
    const byte = bytes[end] as number;
    if (byte < 0x30 || byte > 0x3b) return byte === SGR ? end : -1;
  }
  return -1;
}
