export const MAX_ROWS = 300;
const MAX_COLUMNS = 1000;
const MAX_ROW_LENGTH = 16 * 1024;

export interface Row {
  text: string;
  /** The row is unchanged since it was last emitted. */
  isEmitted: boolean;
  /** A repaint has begun and has not reached it. */
  isStale: boolean;
}

export interface GridListener {
  /** Called before text on a row is printed or erased. */
  onBeforeChange(y: number): void;
  /** Called before rows leave the top of the scroll region. */
  onBeforeScroll(top: number, count: number, bottom: number): void;
  /** Called before the screen is cleared. */
  commit(): void;
}

/**
 * The rows of a terminal and its cursor. The editor does not tell a terminal's width, so rows never wrap: a line
 * that the real terminal wrapped stays whole here, with blank rows after it.
 */
export class Grid {
  private readonly listener: GridListener;
  rows: Row[] = [];
  x = 0;
  y = 0;
  /** The height, once a scroll region has shown it. */
  height?: number;
  private top = 0;
  private bottom = MAX_ROWS - 1;
  private saved = { x: 0, y: 0 };

  constructor(listener: GridListener) {
    this.listener = listener;
  }

  print(text: string): void {
    const end = this.x + text.length;
    if (end <= MAX_ROW_LENGTH) this.replace(this.x, end, text).isEmitted = false;
    this.x = end;
  }

  lineFeed(): void {
    if (this.y === this.bottom) this.scrollUp(1);
    else this.moveTo(this.y + 1, this.x);
  }

  /** Applies `ESC [ first ; second final`. A missing number is 0. */
  applyControl(final: string, first: number, second: number): void {
    const { x, y } = this;
    const count = Math.min(first || 1, MAX_COLUMNS);
    if ("Hf".includes(final)) this.moveTo(count - 1, Math.min(second || 1, MAX_COLUMNS) - 1);
    else if ("AF".includes(final)) this.moveTo(y - count, final === "A" ? x : 0);
    else if ("BE".includes(final)) this.moveTo(y + count, final === "B" ? x : 0);
    else if ("CD".includes(final)) this.moveTo(y, final === "C" ? x + count : x - count);
    else if (final === "G") this.moveTo(y, count - 1);
    else if (final === "d") this.moveTo(count - 1, x);
    else if (final === "K") this.eraseLine(first);
    else if (final === "J") this.eraseDisplay(first);
    else if (final === "X") this.eraseRange(x, x + count);
    else if (final === "P") this.replace(x, x + count, "");
    else if (final === "@") this.replace(x, x, " ".repeat(count));
    else if (final === "S") this.scrollUp(count);
    else if (final === "T") this.insertRows(this.top, count);
    else if (final === "L") this.insertRows(y, count);
    else if (final === "M") this.scrollUp(count, y);
    else if (final === "r") this.setRegion(count, second);
  }

  /** Applies `ESC final`. */
  applyEscape(final: string): void {
    if (final === "7") this.saved = { x: this.x, y: this.y };
    else if (final === "8") this.moveTo(this.saved.y, this.saved.x);
    else if (final === "M" && this.y === this.top) this.insertRows(this.top, 1);
    else if (final === "M") this.moveTo(this.y - 1, this.x);
  }

  private moveTo(y: number, x: number): void {
    this.y = Math.max(0, Math.min(y, (this.height ?? MAX_ROWS) - 1));
    this.x = Math.max(0, x);
  }

  private replace(from: number, to: number, text: string): Row {
    this.listener.onBeforeChange(this.y);
    const row = this.getRow(this.y);
    row.isStale = false;
    const before = row.text.slice(0, from);
    row.text = ((text ? before.padEnd(from) : before) + text + row.text.slice(to)).slice(0, MAX_ROW_LENGTH);
    return row;
  }

  private eraseRange(from: number, to: number): void {
    const end = Math.min(to, this.rows[this.y]?.text.length ?? 0);
    this.replace(from, to, " ".repeat(Math.max(0, end - from)));
  }

  private eraseLine(mode: number): void {
    if (mode === 1) this.eraseRange(0, this.x + 1);
    else this.replace(mode === 0 ? this.x : 0, MAX_ROW_LENGTH, "");
  }

  private eraseDisplay(mode: number): void {
    if (mode === 2 || (mode === 0 && this.x + this.y === 0)) this.listener.commit();
    if (mode === 2) this.rows = [];
    if (mode !== 0) return;
    this.eraseLine(0);
    this.rows.length = this.y + 1;
  }

  private setRegion(first: number, last: number): void {
    const bottom = Math.min(last || (this.height ?? MAX_ROWS), MAX_ROWS);
    if (first >= bottom) return;
    this.top = first - 1;
    this.bottom = bottom - 1;
    // Programs narrow the region to scroll, and then set it back to the whole screen.
    if (last > 0 && first === 1) this.height = Math.max(bottom, this.height ?? 0);
    this.moveTo(0, 0);
  }

  private scrollUp(requestedCount: number, top = this.top): void {
    const count = Math.min(requestedCount, this.bottom + 1 - top);
    if (count <= 0) return;
    this.listener.onBeforeScroll(top, count, this.bottom);
    this.rows.splice(top, count);
    if (this.rows.length > this.bottom + 1 - count)
      this.rows.splice(this.bottom + 1 - count, 0, ...createBlankRows(count));
  }

  private insertRows(top: number, requestedCount: number): void {
    const count = Math.min(requestedCount, this.bottom + 1 - top);
    if (count <= 0 || top >= this.rows.length) return;
    this.rows.splice(top, 0, ...createBlankRows(count));
    this.rows.splice(this.bottom + 1, count);
  }

  private getRow(y: number): Row {
    while (this.rows.length <= y) this.rows.push(...createBlankRows(1));
    return this.rows[y] as Row;
  }
}

function createBlankRows(count: number): Row[] {
  return Array.from({ length: count }, (): Row => ({ text: "", isEmitted: true, isStale: false }));
}
