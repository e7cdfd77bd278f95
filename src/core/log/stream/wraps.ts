import { FINAL_LINE_START, BLOCK_START } from "./anchors.ts";
import type { Line } from "./line.ts";
import type { StrippedLine } from "./prefixes.ts";

const MIN_TERMINAL_WIDTH = 40;
const MAX_TERMINAL_WIDTH = 400;
const MAX_JOINED_LENGTH = 64 * 1024;
const MAX_FRAME_LENGTH = 1600;
const COMMON_WIDTHS = new Set([80, 100, 120, 132, 160]);
const RECENT_LINES = 8;

const FRAME_START = /^[\s|>]{0,12}File(?: "| ?$)/;
const WHOLE_FRAME = /^[\s|>]{0,12}File "[^"]*", line \d+(?:,? in \S.*)?$/;
const NAMED_FRAME = /", line \d+,? in [\w<][\w<>]*$/;
const NEW_LINE_START = /^[\s|>]{0,12}(?:File "|frame #\d|During handling|The above exception)|^\s*$|^\[rank\d/;
/** Indented text, a program's name, or a prompt. */
const STANDALONE_LINE = /^\s{2}|^\S{1,40}:(?: (?!\[\d)|$)|^\S{1,60}@/;
const STARTS_AT_ANCHOR = new RegExp(`^(?:${BLOCK_START.source}|${FINAL_LINE_START.source})`);

interface Width {
  columns: number;
  /** The text was wrapped first and got its prefixes later, as in a quoted paste. */
  prefixed: boolean;
}

/** Rejoins lines that a terminal broke at its width. The width is learned from a broken frame, or by recurring. */
export class Unwrapper {
  private readonly emit: (line: Line) => void;
  private pendingLine?: StrippedLine;
  /** The length of the pending line's last row, including prefixes. */
  private rowLength = 0;
  private width?: Width;
  private recent: number[] = [];

  constructor(emit: (line: Line) => void) {
    this.emit = emit;
  }

  get hasPendingLine(): boolean {
    return this.pendingLine !== undefined;
  }

  mayWrapAt(length: number): boolean {
    return isCommonWidth(length) || length === this.width?.columns || length + 1 === this.width?.columns;
  }

  push(next: StrippedLine): void {
    const length = next.prefixLength + next.text.length;
    if (this.width && next.prefixLength + next.text.trimEnd().length > this.width.columns + 1) this.width = undefined;
    const joined = this.pendingLine && this.join(this.pendingLine, next);
    if (joined === undefined) this.flush();
    this.pendingLine = this.pendingLine && joined !== undefined ? { ...this.pendingLine, text: joined } : next;
    this.rowLength = length;
    const mayContinue = this.mayContinue(this.pendingLine.text, next);
    if (this.recent.push(length) > RECENT_LINES) this.recent.shift();
    if (!mayContinue) this.flush();
  }

  flush(): void {
    if (!this.pendingLine) return;
    const { text, number, processKey, rank } = this.pendingLine;
    this.pendingLine = undefined;
    this.emit({ text: text.trimEnd(), number, processKey, rank });
  }

  fork(emit: (line: Line) => void): Unwrapper {
    return Object.assign(new Unwrapper(emit), this, { emit, recent: [...this.recent] });
  }

  private mayContinue(text: string, row: StrippedLine): boolean {
    const { rowLength, width } = this;
    if (rowLength > MAX_TERMINAL_WIDTH || text.length > MAX_JOINED_LENGTH) return false;
    if (isFrame(text)) return rowLength >= MIN_TERMINAL_WIDTH || !WHOLE_FRAME.test(text);
    if (rowLength < MIN_TERMINAL_WIDTH) return false;
    const fills = width
      ? rowLength >= width.columns - 1
      : this.recent.every((length) => length <= rowLength) &&
        (isCommonWidth(rowLength) ||
          isCommonWidth(row.text.length) ||
          this.recent.includes(rowLength) ||
          isUnclosed(row.text));
    return fills && !isFullWidthLine(row.text);
  }

  private join(pendingLine: StrippedLine, next: StrippedLine): string | undefined {
    const prefixed = next.prefixLength > 0;
    if (next.number === pendingLine.number || (prefixed && next.processKey !== pendingLine.processKey))
      return undefined;
    if (NEW_LINE_START.test(next.text)) return undefined;
    if (isFrame(pendingLine.text)) return this.joinFrame(pendingLine.text, next);
    if (this.isLonger(next) || STARTS_AT_ANCHOR.test(next.text)) return undefined;
    if (!this.width) return joinWithoutWidth(pendingLine.text, next.text, this.rowLength);
    if (prefixed !== this.width.prefixed || /^ {4,}[\^~]/.test(next.text)) return undefined;
    if (this.rowLength >= this.width.columns) return pendingLine.text + next.text;
    // A row that is one short lost the space at its end when it was copied.
    return /^[a-z]/.test(next.text) ? `${pendingLine.text} ${next.text}` : undefined;
  }

  private joinFrame(text: string, next: StrippedLine): string | undefined {
    if (!mayContinueFrame(text, next.text)) return undefined;
    const isShort = this.rowLength + 1 === this.width?.columns && !text.endsWith(" ");
    const lostSpace = /^\S/.test(next.text) && (isShort || /(?:File|",|", line|\d,|\d,? in)$/.test(text.slice(-10)));
    const joined = lostSpace ? `${text} ${next.text}` : text + next.text;
    const fillsRow = next.prefixLength + next.text.length >= this.rowLength - 1 && !this.isLonger(next);
    // PowerShell and mail programs wrap between words, so their rows are of any length and show no width.
    const betweenWords = (lostSpace || text.endsWith(" ")) && /^(?:"|line\b|\d|in\b)/.test(next.text);
    const isWhole = WHOLE_FRAME.test(joined.trimEnd()) && (!this.isLonger(next) || lostSpace || text.endsWith(" "));
    if (!fillsRow && !betweenWords && !isWhole) return undefined;
    if (this.rowLength >= MIN_TERMINAL_WIDTH && !this.isLonger(next)) {
      this.width = { columns: this.rowLength + (lostSpace ? 1 : 0), prefixed: next.prefixLength > 0 };
    }
    return joined;
  }

  private isLonger(next: StrippedLine): boolean {
    return next.prefixLength + next.text.trimEnd().length > this.rowLength + 1;
  }
}

/** A box, a rule, a progress bar and a padded row fill the width without being wrapped. */
function isFullWidthLine(text: string): boolean {
  return /[│╮╯─|]$|[=*-]{3}| {2}$/.test(text.slice(-3)) || (text.endsWith("]") && /it\/s|s\/it/.test(text));
}

function isFrame(text: string): boolean {
  return text.length <= MAX_FRAME_LENGTH && FRAME_START.test(text);
}

/** A frame that may be complete continues only with frame syntax, never with its source line. */
function mayContinueFrame(frame: string, next: string): boolean {
  // Markdown takes `<module>` for a tag, and leaves a frame that ends in "in".
  if (/\d,? in ?$/.test(frame.slice(-10))) return /^ ?<?\w{1,200}>?\s?$|^ ?<$/.test(next);
  if (!WHOLE_FRAME.test(frame.trimEnd())) return true;
  if (!NAMED_FRAME.test(frame.slice(-200))) return /^\d*(?:, i|,\s?$| ?in \w+$)/.test(next);
  // Under a frame that kept its indentation, source is indented too, so a bare word is the rest of its name.
  return frame.startsWith(" ") && /^[a-z\d_]*>?\s?$/.test(next);
}

/** Without a known width, joins only at a break inside a word, a sentence or a pair of brackets. */
function joinWithoutWidth(first: string, second: string, rowLength: number): string | undefined {
  if (first.slice(0, 3) === second.slice(0, 3) || STANDALONE_LINE.test(second)) return undefined;
  const boundary = `${first.slice(-2)}\n${second.slice(0, 2)}`;
  if (COMMON_WIDTHS.has(rowLength + 1) && /[\w,:]\n[a-z\d]/.test(boundary)) return `${first} ${second}`;
  const isInside = /[a-z,]\n[a-z]|[A-Z_]\n[A-Z_]{2}|[A-Z]{2}\n[A-Z] |[\w,:] \n\w|\S\n \w/.test(boundary);
  return isInside || (isUnclosed(first) && /^[^([]*[)\]`]/.test(second)) ? first + second : undefined;
}

/** A row that lost the space at its end is one short. */
function isCommonWidth(length: number): boolean {
  return COMMON_WIDTHS.has(length) || COMMON_WIDTHS.has(length + 1);
}

function isUnclosed(text: string): boolean {
  let offset = text.length - 1;
  while (offset >= 0 && !isBracket(text.charCodeAt(offset))) offset -= 1;
  return text[offset] === "(" || text[offset] === "[" || (text.includes("`") && text.split("`").length % 2 === 0);
}

function isBracket(code: number): boolean {
  return code === 0x28 || code === 0x29 || code === 0x5b || code === 0x5d;
}
