import { Grid, type GridListener, type Row } from "./grid.ts";
import { SKIPPED_LINES_MARKER } from "./line.ts";
import type { RedrawDeduplicator } from "./redraws.ts";

/** A jump up by this many rows, onto text, starts a repaint. Progress bars move by fewer. */
const REPAINT_JUMP = 4;
const BORDER_ROWS = 5;
const MAX_BORDERS = 8;
const MIN_TERMINAL_WIDTH = 40;
const MAX_DRIFT_ROWS = 12;

const PIECE = /[\x08\t\n\r]|[^\0-\x1f]+/g;
const VERTICAL_BORDER = /^[│├┤┼x]$/;
const HORIZONTAL_BORDER = /^[─┬┴q]{20,}$/;
const FRAME_PREFIX = /^(?:\S{1,40} )?(?= {2}File ")/;
const TMUX_STATUS = /^\[[^\]]{1,40}\] ?\d{1,3}:\S/;
const TMUX_HISTORY_POSITION = /(?:\S| {3}|:\d\d )\[\d{1,7}\/\d{1,7}\]$/;

/** The part of a row that lies in one pane. */
interface PaneLine {
  text: string;
  row: Row;
}

/** Converts a cursor-addressed screen into log lines, each emitted once. */
export class Screen implements GridListener {
  private readonly deduplicator: RedrawDeduplicator;
  private readonly emit: (lines: string[]) => void;
  readonly grid = new Grid(this);
  private lastRow = 0;
  /** The last row scrolls with the others, so it is no status line. */
  private scrollsWhole = false;
  private status = "";
  /** The screen's content may already have been emitted. */
  private repainted = true;
  /** The columns between panes that stand side by side. */
  private borders: number[] = [];
  private borderRun = { x: 0, rows: 0 };
  /** The line prefix of the stack that the emitted lines end in, if they do. */
  private stackPrefix?: string;

  constructor(deduplicator: RedrawDeduplicator, emit: (lines: string[]) => void) {
    this.deduplicator = deduplicator;
    this.emit = (lines) => {
      for (const text of lines) {
        const isInStack = text === "" || text.startsWith(`${this.stackPrefix ?? ""} `);
        this.stackPrefix = FRAME_PREFIX.exec(text)?.[0] ?? (isInStack ? this.stackPrefix : undefined);
      }
      emit(lines);
    };
  }

  write(text: string): void {
    const { grid } = this;
    for (const [piece] of text.matchAll(PIECE)) {
      // tmux, which sets a scroll region, moves straight down with a line feed. In a file it starts a line.
      if (piece === "\n" && grid.height === undefined) grid.x = 0;
      if (piece === "\n") grid.lineFeed();
      else if (piece === "\r") grid.x = 0;
      else if (piece === "\b") grid.x = Math.max(0, grid.x - 1);
      else if (piece === "\t") grid.x += 8 - (grid.x % 8);
      else if (!this.consumeBorder(piece)) this.print(piece);
    }
  }

  /** Returns the lines that have not been emitted, without changing state. */
  getPendingLines(panes = this.splitPanes()): string[] {
    const lines = panes.flatMap((pane) => this.getPendingPaneLines(pane).map(({ text }) => text));
    return this.isDiscontinuous(panes) ? [...this.getGapLines(), ...lines] : lines;
  }

  /** Emits all pending lines, before they are overwritten. */
  commit(): void {
    this.status = this.grid.rows[this.getStatusRow() ?? -1]?.text.trimEnd() || this.status;
    const panes = this.splitPanes();
    this.emit(this.getPendingLines(panes));
    for (const pane of panes) this.deduplicator.recordPane(getPaneTexts(pane));
    for (const row of this.grid.rows) row.isEmitted = true;
    this.repainted = true;
  }

  /** After a repaint with wrapped lines, an unfinished line such as a prompt stands higher here than it really does. */
  private print(text: string): void {
    const { rows, x, y } = this.grid;
    const isMisaligned = x > 0 && rows[y]?.isStale && this.grid.height !== undefined;
    const rowsAbove = isMisaligned ? rows.slice(Math.max(0, y - MAX_DRIFT_ROWS), y) : [];
    const unfinished = rowsAbove.findLast(
      (row) => !row.isStale && (row.text.length === x || row.text.length === x - 1),
    );
    if (unfinished) {
      this.grid.x = 0;
      this.grid.applyControl("K", 0, 0);
      this.grid.print(unfinished.text.padEnd(x));
      unfinished.text = "";
    }
    this.grid.print(text);
  }

  onBeforeChange(y: number): void {
    const { grid, lastRow } = this;
    if (y !== this.getStatusRow()) this.lastRow = y;
    if (y >= lastRow || (y > 0 && (lastRow - y < REPAINT_JUMP || !grid.rows[y]?.text))) return;
    this.commit();
    // Wrapped lines take fewer rows here than on the real screen, so a repaint may not cover all that was there.
    if (y === 0) for (const row of grid.rows) row.isStale = !HORIZONTAL_BORDER.test(row.text);
  }

  onBeforeScroll(top: number, count: number, bottom: number): void {
    this.scrollsWhole = bottom + 1 === this.grid.height;
    if (this.repainted) {
      if (this.isDiscontinuous(this.splitPanes())) this.emit(this.getGapLines());
      const unread = new Set(this.splitPanes().flatMap((pane) => this.getPendingPaneLines(pane).map(({ row }) => row)));
      for (const row of this.grid.rows) row.isEmitted = !unread.has(row);
      this.repainted = false;
    }
    const leaving = this.grid.rows.slice(top, top + count);
    this.emit(leaving.flatMap(({ text, isEmitted: read }) => (read || this.isStatus(text) ? [] : [text.trimEnd()])));
    // tmux scrolls once for many lines, and does not draw those that leave the screen in that scroll.
    if (count > 1 && count > this.lastRow - top) this.emit(this.getGapLines());
    if (this.lastRow >= top) this.lastRow = Math.max(top, this.lastRow - count);
  }

  /** Returns whether a repaint shows nothing of the earlier screen, so that lines between them may be missing. */
  private isDiscontinuous(panes: PaneLine[][]): boolean {
    if (!this.repainted || this.stackPrefix === undefined) return false;
    const texts = panes.map(getPaneTexts).filter((pane) => pane.length > 0);
    return texts.length > 0 && texts.every((pane) => this.deduplicator.countDuplicateLines(pane) === 0);
  }

  private getGapLines(): string[] {
    return this.stackPrefix === undefined ? [] : [`${this.stackPrefix}  ${SKIPPED_LINES_MARKER}`];
  }

  private getPendingPaneLines(pane: PaneLine[]): PaneLine[] {
    let shown = this.repainted ? this.deduplicator.countDuplicateLines(getPaneTexts(pane)) : 0;
    const first = pane.findIndex(({ text }) => text !== "" && shown-- === 0);
    const last = pane.findLastIndex(({ text }) => text !== "");
    return first < 0 ? [] : pane.slice(first, last + 1).filter(({ row }) => !row.isEmitted);
  }

  private splitPanes(): PaneLine[][] {
    const panes: PaneLine[][] = [];
    const rows = this.grid.rows.slice(0, this.getStatusRow());
    for (const [index, border] of [-1, ...this.borders].entries()) {
      panes.push([]);
      for (const row of rows) {
        const text = row.isStale ? "" : row.text.slice(border + 1, this.borders[index]).trimEnd();
        if (HORIZONTAL_BORDER.test(text)) panes.push([]);
        else if (!this.isStatus(row.text)) panes.at(-1)?.push({ text, row });
      }
    }
    return panes.filter((pane) => !showsHistory(pane));
  }

  /** A repaint can leave a copy of the status line on another row. Only its clock differs. */
  private isStatus(text: string): boolean {
    const isCopy = this.status !== "" && text.startsWith(this.status.slice(0, 4));
    return TMUX_STATUS.test(text) || (isCopy && text.trimEnd().replace(/\d/g, "") === this.status.replace(/\d/g, ""));
  }

  private getStatusRow(): number | undefined {
    return this.grid.height === undefined || this.scrollsWhole ? undefined : this.grid.height - 1;
  }

  /** tmux draws a border one character at a time down a column, and prints across it only once it is gone. */
  private consumeBorder(text: string): boolean {
    const { x, y } = this.grid;
    if (x === 0 || !VERTICAL_BORDER.test(text)) {
      this.borderRun.rows = 0;
      const crosses = (border: number): boolean => x <= border && border < x + text.length;
      const isRule = HORIZONTAL_BORDER.test(text) || y === this.getStatusRow();
      if (!isRule && this.borders.some(crosses)) this.borders = this.borders.filter((border) => !crosses(border));
      return false;
    }
    this.borderRun = { x, rows: this.borderRun.x === x ? this.borderRun.rows + 1 : 1 };
    const isNew = this.borderRun.rows >= BORDER_ROWS && !this.borders.includes(x);
    if (isNew && this.borders.length < MAX_BORDERS) this.borders = [...this.borders, x].sort((a, b) => a - b);
    if (!this.borders.includes(x)) return false;
    this.grid.x += 1;
    return true;
  }
}

/** tmux's copy mode shows old text, with its position in the top right corner. */
function showsHistory(pane: PaneLine[]): boolean {
  const top = pane.find(({ text }) => text !== "")?.text ?? "";
  return top.length >= MIN_TERMINAL_WIDTH && TMUX_HISTORY_POSITION.test(top.slice(-MIN_TERMINAL_WIDTH));
}

function getPaneTexts(pane: PaneLine[]): string[] {
  return pane.map(({ text }) => text.trim()).filter((text) => text !== "");
}
