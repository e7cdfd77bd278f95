import type { LogExcerpt } from "../log/stream/line.ts";
import type { SampleSink } from "../log/stream/sampler.ts";
import { parseLossReports } from "../rules/numerics/loss-report.ts";
import { toExcerpt } from "./context-lines.ts";
import { isQuotedLoss } from "./nan-detector.ts";
import { isSearchResult } from "./progress-markers.ts";

/** The losses of reinforcement learning, adversarial training and searches do not have to decrease. */
const NON_STATIONARY =
  /reward|episod|epsilon|(?<![a-z])(?:returns?|policy|actor|critic|trial|sweep|gan|td|q|[dg](?=_loss))(?![a-z])|loss_[dg]\b|discriminator/i;

/** A sampled line with a training loss. */
export interface LossSample extends LogExcerpt {
  label: string;
  value: number;
  gradientNorm?: number;
}

/** Parses the training losses in the lines of a `LineSampler`, which bounds their number. */
export class LossSampleCollector implements SampleSink {
  /** Matches `loss` and `Loss`. */
  readonly literal = "oss";
  private readonly samples: LossSample[] = [];
  private readonly nonStationaryLines: number[] = [];

  push({ text, logLine }: LogExcerpt): void {
    const reports = parseLossReports(text);
    if (reports.length === 0 || isQuotedLoss(text)) return;
    const total = reports.find(({ role }) => role === "total");
    if (NON_STATIONARY.test(text) || isSearchResult(text)) this.nonStationaryLines.push(logLine);
    else if (total) {
      const excerpt = toExcerpt({ text: text.replace(/\p{Cc}/gu, " ").trim(), number: logLine, processKey: "" });
      const gradientNorm = reports.find(({ role }) => role === "gradient")?.value;
      this.samples.push({ ...excerpt, label: total.label, value: total.value, gradientNorm });
    }
  }

  /** Returns the samples of the most frequent label in [`firstLine`, `endLine`), or none if it need not decrease. */
  selectSeries(firstLine: number, endLine: number): LossSample[] {
    const isInRange = (logLine: number): boolean => firstLine <= logLine && logLine < endLine;
    if (this.nonStationaryLines.some(isInRange)) return [];
    const seriesByLabel = new Map<string, LossSample[]>();
    for (const sample of this.samples.filter(({ logLine }) => isInRange(logLine))) {
      const series = seriesByLabel.get(sample.label) ?? [];
      seriesByLabel.set(sample.label, series);
      // A progress bar repeats its loss in each redraw.
      if (series.at(-1)?.logLine !== sample.logLine || series.at(-1)?.value !== sample.value) series.push(sample);
    }
    return [...seriesByLabel.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  }
}
