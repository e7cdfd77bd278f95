import type { LossTrend } from "../rules/learning/loss-trend.ts";
import type { LossSample } from "./loss-samples.ts";
import { isLearningRateSearch } from "./nan-incident.ts";

export interface DetectedTrend extends LossTrend {
  /** The samples up to the one that established the trend, so that later output does not change the incident. */
  samples: LossSample[];
  /** Healthy runs show it too, so it is reported only with a cause in the source. */
  requiresCause: boolean;
}

const MIN_ZERO_COUNT = 3;
const MIN_FLAT_COUNT = 5;
/** A loss is flat while it stays above this fraction of its initial mean. */
const FLAT_RATIO = 0.85;
const MAX_INITIAL_COUNT = 20;
const EXPLOSION_FACTOR = 100;
/** A very small first loss is not a reliable scale. */
const MIN_BASELINE = 0.1;
/** An explosion must hold for `MIN_HIGH_COUNT` of `WINDOW_SIZE` consecutive samples. */
const WINDOW_SIZE = 10;
const MIN_HIGH_COUNT = 8;
const CUMULATIVE_TEST_COUNT = 40;

/** Returns the trend of one loss's `series` if it shows that the run does not learn. */
export function detectLossTrend(series: LossSample[]): DetectedTrend | undefined {
  // A loss that can be negative has no scale, and `NanDetector` reports non-finite values.
  const samples = series.filter(({ value }) => Number.isFinite(value));
  if (samples.some(({ value }) => value < 0)) return undefined;
  const firstPositiveIndex = samples.findIndex(({ value }) => value > 0);
  if (firstPositiveIndex === -1) return detectZeroLoss(samples);
  // Leading zeros are placeholders.
  const measured = samples.slice(firstPositiveIndex);
  return isCumulative(measured) ? undefined : (detectExplosion(measured) ?? detectFlatLoss(measured));
}

/** Only a loss that is 0 from the first report qualifies, since a converged loss can be rounded to 0. */
function detectZeroLoss(samples: LossSample[]): DetectedTrend | undefined {
  if (samples.length < MIN_ZERO_COUNT || samples.some(({ gradientNorm }) => gradientNorm)) return undefined;
  const first = samples.slice(0, MIN_ZERO_COUNT);
  const requiresCause = first.some(({ gradientNorm }) => gradientNorm !== 0);
  return { type: "zero", initial: 0, latest: 0, samples: first, requiresCause };
}

function detectExplosion(samples: LossSample[]): DetectedTrend | undefined {
  const values = samples.map(({ value }) => value);
  const [initial = 0] = values;
  const baseline = Math.max(MIN_BASELINE, ...values.slice(0, WINDOW_SIZE / 2).filter((value) => value <= 10 * initial));
  const getWindow = (end: number): number[] => values.slice(Math.max(0, end - WINDOW_SIZE), end);
  const isHigh = (end: number): boolean =>
    getWindow(end).filter((value) => value >= EXPLOSION_FACTOR * baseline).length >= MIN_HIGH_COUNT;
  const end = values.findIndex((_, index) => isHigh(index + 1)) + 1;
  if (end === 0) return undefined;
  const latest = computeMedian(getWindow(end));
  // A diverged loss is very noisy, so the window for a recovery grows with the run.
  const current = values.slice(-Math.max(WINDOW_SIZE, (values.length - end) >> 1));
  // A spike that decays, or a second training stage with a larger loss, is learning.
  const isRecovering =
    computeMedian(current) < latest / 2 || computeRisingFraction(current.slice(-MIN_HIGH_COUNT).toReversed()) === 1;
  const established = samples.slice(0, end);
  if (isRecovering || isLearningRateSearch(established.map(({ text }) => text))) return undefined;
  return { type: "exploding", initial, latest, samples: established, requiresCause: false };
}

function detectFlatLoss(samples: LossSample[]): DetectedTrend | undefined {
  const values = samples.map(({ value }) => value);
  if (values.length < MIN_FLAT_COUNT) return undefined;
  const initialMean = computeMean(values.slice(0, Math.min(MAX_INITIAL_COUNT, Math.ceil(values.length / 3))));
  if (computeMean(values.slice(values.length >> 1)) < FLAT_RATIO * initialMean) return undefined;
  const first = samples.slice(0, MIN_FLAT_COUNT);
  return {
    type: "flat",
    initial: values[0] ?? 0,
    latest: first.at(-1)?.value ?? 0,
    samples: first,
    requiresCause: true,
  };
}

/** A running sum that is never divided by the step count rises steadily, and at most linearly. */
function isCumulative(samples: LossSample[]): boolean {
  const values = samples.slice(0, CUMULATIVE_TEST_COUNT).map(({ value }) => value);
  const [first = 0, middle = 0, last = 0] = [values[0], values[values.length >> 1], values.at(-1)];
  return computeRisingFraction(values) >= 0.85 && last - middle <= 2 * (middle - first);
}

function computeRisingFraction(values: number[]): number {
  return values.filter((value, index) => value > (values[index - 1] ?? Infinity)).length / (values.length - 1);
}

function computeMean(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

function computeMedian(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}
