import { Buffer } from "node:buffer";
import { CR, LF } from "./byte-window.ts";

const MAX_SKIPPED_COLUMNS = 400;
/** No terminal is narrower, so a move to this column or beyond, just after a line break, is a move to the edge. */
const MIN_TERMINAL_WIDTH = 40;

/** Translates the cursor moves of scrolling output into line breaks and spaces. */
export class CursorMoveTranslator {
  private readonly emit: (bytes: Uint8Array) => void;
  private defersBreaks = false;
  /** The trailing `\r\n`, deferred because it may be a soft wrap. */
  private pendingBreak = "";
  private atLineStart = true;
  private skipsCharacter = false;
  /** The row of the last move, while no line break has come since. */
  private row?: number;

  constructor(emit: (bytes: Uint8Array) => void) {
    this.emit = emit;
  }

  /** The stream has shown that it moves the cursor. */
  expectMoves(): void {
    this.defersBreaks = true;
  }

  writeText(bytes: Buffer): void {
    if (!this.defersBreaks) return this.write(bytes);
    let text = bytes;
    if (this.skipsCharacter && text.length > 0) {
      this.skipsCharacter = false;
      if ((text[0] as number) < 0x80) text = text.subarray(1);
    }
    if (this.pendingBreak) text = Buffer.concat([Buffer.from(this.pendingBreak), text]);
    const last = text.length - 1;
    this.pendingBreak = text[last] === CR ? "\r" : text[last] === LF && text[last - 1] === CR ? "\r\n" : "";
    this.write(text.subarray(0, text.length - this.pendingBreak.length));
  }

  /** Applies `ESC [ first ; second final`. A missing number is 0. */
  applyMove(final: string, first: number, second: number): void {
    if (final === "H" || final === "f") this.moveTo(first, second);
    else if (final === "C") this.insert(" ".repeat(Math.min(first || 1, MAX_SKIPPED_COLUMNS)));
    else if ("ABEFG".includes(final)) this.insert("\r");
  }

  flush(): void {
    this.insert("");
  }

  endLine(): void {
    this.flush();
    if (!this.atLineStart) this.insert("\n");
  }

  private moveTo(row: number, column: number): void {
    this.defersBreaks = true;
    if (this.pendingBreak === "\r\n" && column >= MIN_TERMINAL_WIDTH) {
      // ConPTY wraps on the bottom row by scrolling, going back to the last cell and printing that cell again.
      this.pendingBreak = "";
      this.skipsCharacter = true;
      return;
    }
    this.flush();
    const rowsDown = row - (this.row ?? row - 1);
    if (rowsDown <= 0) this.insert("\r");
    else this.endLine();
    if (rowsDown > 1) this.insert("\n");
    this.insert(" ".repeat(Math.min(Math.max(column, 1) - 1, MAX_SKIPPED_COLUMNS)));
    this.row = row;
  }

  private insert(text: string): void {
    const bytes = Buffer.from(this.pendingBreak + text);
    this.pendingBreak = "";
    this.write(bytes);
  }

  private write(bytes: Buffer): void {
    if (bytes.length === 0) return;
    this.atLineStart = bytes[bytes.length - 1] === LF;
    if (this.row !== undefined && bytes.includes(LF)) this.row = undefined;
    this.emit(bytes);
  }
}
