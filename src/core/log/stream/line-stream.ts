import { ANCHOR_TRIGGERS } from "./anchors.ts";
import { LineNormalizer } from "./normalizer.ts";
import { Transcoder } from "./encoding.ts";
import { EscapeParser } from "./escapes.ts";
import { LinePrefilter } from "./prefilter.ts";
import type { Line, LogExcerpt, ReadLineHistory } from "./line.ts";
import { LineSampler, type SampleSink } from "./sampler.ts";
import { Terminal } from "./terminal.ts";
import { getLiteralMatcher, type Triggers, type LiteralMatcher } from "./literal-matcher.ts";

const SLICE_LENGTH = 64 * 1024;

export interface LineSink {
  push(line: Line): void;
  /** True while lines without a trigger are needed too. */
  needsEveryLine(): boolean;
  /** Undefined disables the prefilter. The matcher is rebuilt when the object's identity changes. */
  getTriggers(): Triggers | undefined;
  samples?: SampleSink;
}

/** Converts output chunks into normalized, prefiltered lines. The result is independent of chunk boundaries. */
export class LineStream {
  private readonly transcoder = new Transcoder();
  private readonly escapes: EscapeParser;
  private readonly terminal: Terminal;
  private readonly prefilter: LinePrefilter;
  private readonly normalizer: LineNormalizer;
  private triggers?: Triggers;
  private matcher?: LiteralMatcher;

  constructor(sink: LineSink) {
    this.normalizer = new LineNormalizer((line) => sink.push(line));
    this.prefilter = new LinePrefilter(this.normalizer, {
      needsEveryLine: () => sink.needsEveryLine(),
      getMatcher: () => this.getMatcher(sink.getTriggers()),
      sampler: sink.samples && new LineSampler(sink.samples),
    });
    this.terminal = new Terminal(
      (bytes) => this.prefilter.push(bytes),
      (count) => this.readRawLines(Infinity, count).map(({ text }) => text.trim()),
    );
    this.escapes = new EscapeParser(this.terminal);
  }

  get limitWarnings(): string[] {
    return [...this.escapes.limitWarnings, ...this.prefilter.limitWarnings];
  }

  push(chunk: Uint8Array | string): void {
    for (let offset = 0; offset < chunk.length; offset += SLICE_LENGTH) {
      const end = offset + SLICE_LENGTH;
      const slice = typeof chunk === "string" ? chunk.slice(offset, end) : chunk.subarray(offset, end);
      this.escapes.push(this.transcoder.push(slice));
    }
  }

  /** Returns the lines that `end` would emit now, without changing state. */
  peek(): Line[] {
    const partial = this.prefilter.getPartialLine();
    const onScreen = this.terminal.peek().map((text, index) => ({ text, logLine: partial.logLine + index }));
    return this.normalizeLines(partial.text ? [partial, ...onScreen] : onScreen, true);
  }

  end(): void {
    this.terminal.end();
    this.prefilter.end();
  }

  readonly readHistory: ReadLineHistory = (before, count, pattern, from) => {
    const lines = this.normalizeLines(this.readRawLines(before, count, pattern, from), false);
    return lines.filter(({ text }) => !pattern || text.search(pattern) >= 0).slice(-count);
  };

  private readRawLines(before: number, count: number, pattern?: RegExp, from = 0): LogExcerpt[] {
    const excerpts: LogExcerpt[] = [];
    for (const excerpt of this.prefilter.readHistory(before)) {
      if (excerpts.length >= count || excerpt.logLine < from) break;
      if (!pattern || excerpt.text.search(pattern) >= 0) excerpts.push(excerpt);
    }
    return excerpts.reverse();
  }

  private normalizeLines(rawLines: readonly LogExcerpt[], pending: boolean): Line[] {
    const lines: Line[] = [];
    const normalizer = new LineNormalizer((line) => lines.push(line), { normalizer: this.normalizer, pending });
    for (const { text, logLine } of rawLines) normalizer.push(text, logLine);
    normalizer.flush();
    return lines;
  }

  private getMatcher(triggers: Triggers | undefined): LiteralMatcher | undefined {
    if (triggers !== this.triggers) {
      this.triggers = triggers;
      this.matcher =
        triggers && getLiteralMatcher({ ...triggers, withContext: [...triggers.withContext, ...ANCHOR_TRIGGERS] });
    }
    return this.matcher;
  }
}
