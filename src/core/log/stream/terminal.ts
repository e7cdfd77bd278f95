import { Buffer } from "node:buffer";
import { LF } from "./byte-window.ts";
import type { EscapeSink } from "./escapes.ts";
import { MAX_ROWS } from "./grid.ts";
import { CursorMoveTranslator } from "./cursor-moves.ts";
import { RedrawDeduplicator } from "./redraws.ts";
import { Screen } from "./screen.ts";

/** Full-screen programs print no longer line. */
const MAX_RUN_BYTES = 8 * 1024;
/** No repaint is taller, so after this many lines with no move of the cursor the text is simply scrolling. */
const MAX_REPAINT_ROWS = 120;
const ALTERNATE_SCREEN = /^\?(?:1049|1047|47)$/;
const ALWAYS_ACCEPTED = new Set(Buffer.from("ABCEFGHfhlr"));

/**
 * Forwards scrolling output, and emulates a screen only while one is drawn: by tmux or GNU screen, or from the top left
 * corner, as when ConPTY repaints.
 */
export class Terminal implements EscapeSink {
  private readonly emit: (bytes: Uint8Array) => void;
  private readonly readLatestLines: (count: number) => string[];
  private readonly translator: CursorMoveTranslator;
  private readonly deduplicator = new RedrawDeduplicator();
  private screen?: Screen;
  /** The alternate screen or a scroll region is active. */
  private fullScreen = false;
  /**
   * Screen bytes as a binary string, buffered up to a line end or a control so that chunk boundaries have no effect.
   */
  private run = "";
  private linesSinceMove = 0;

  constructor(emit: (bytes: Uint8Array) => void, readLatestLines: (count: number) => string[]) {
    this.emit = emit;
    this.readLatestLines = readLatestLines;
    this.translator = new CursorMoveTranslator(emit);
  }

  writeText(bytes: Buffer): void {
    let offset = 0;
    while (this.screen && offset < bytes.length) {
      const end = Math.min(bytes.indexOf(LF, offset) + 1 || bytes.length, offset + MAX_RUN_BYTES - this.run.length);
      this.run += bytes.toString("latin1", offset, end);
      if (bytes[end - 1] === LF) {
        this.linesSinceMove += 1;
        this.writeRun();
      }
      if (this.linesSinceMove > MAX_REPAINT_ROWS || this.run.length === MAX_RUN_BYTES) this.resumePlain();
      offset = end;
    }
    if (offset < bytes.length) this.translator.writeText(offset === 0 ? bytes : bytes.subarray(offset));
  }

  acceptsControl(final: number): boolean {
    return this.screen !== undefined || ALWAYS_ACCEPTED.has(final);
  }

  applyControl(final: string, parameters: string | undefined): void {
    this.writeRun();
    if (parameters === undefined) return this.screen?.grid.applyEscape(final);
    if (!/^[\d;]*$/.test(parameters)) return this.setMode(final, parameters);
    const [first = 0, second = 0] = parameters.split(";", 2).map(Number);
    const isMove = final === "H" || final === "f";
    if (isMove) this.linesSinceMove = 0;
    if (!this.screen && final === "r" && second > 0) this.openScreen(true);
    else if (!this.screen && isMove && first <= 1 && second <= 1) this.openScreen(false);
    // The main screen's height is unknown, so a move back up may mean that it has scrolled.
    else if (this.screen && !this.fullScreen && isMove && first > 1 && first - 1 < this.screen.grid.y)
      this.closeScreen();
    if (this.screen) this.screen.grid.applyControl(final, first, second);
    else this.translator.applyMove(final, first, second);
  }

  /** Returns the screen's pending lines, without changing state. */
  peek(): string[] {
    return [
      ...(this.screen?.getPendingLines() ?? []),
      ...this.decodeRun()
        .split("\r")
        .filter((text) => text.trim() !== ""),
    ];
  }

  end(): void {
    this.closeScreen();
    this.translator.flush();
  }

  private setMode(final: string, parameters: string): void {
    if (parameters === "?25") this.translator.expectMoves();
    if (!ALTERNATE_SCREEN.test(parameters) || !"hl".includes(final)) return;
    this.closeScreen();
    if (final === "h") this.openScreen(true);
  }

  private openScreen(fullScreen: boolean): void {
    this.translator.endLine();
    this.deduplicator.recordPane(this.readLatestLines(MAX_ROWS).filter((text) => text !== ""));
    this.fullScreen = fullScreen;
    this.linesSinceMove = 0;
    this.screen = new Screen(this.deduplicator, (lines) => {
      if (lines.length > 0) this.emit(Buffer.from(`${lines.join("\n")}\n`));
    });
  }

  /** Closes the screen, and continues the current line as scrolling output. */
  private resumePlain(): void {
    const line = Buffer.from(this.run, "latin1");
    this.run = "";
    this.closeScreen();
    this.translator.writeText(line);
  }

  private closeScreen(): void {
    this.writeRun();
    this.screen?.commit();
    this.screen = undefined;
  }

  private decodeRun(): string {
    return Buffer.from(this.run, "latin1").toString();
  }

  private writeRun(): void {
    if (this.run === "") return;
    this.screen?.write(this.decodeRun());
    this.run = "";
  }
}
