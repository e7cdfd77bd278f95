/** The course of a training loss that shows that a run does not learn. */
export interface LossTrend {
  type: "exploding" | "zero" | "flat";
  /** The first loss, and the loss when the trend was established. */
  initial: number;
  latest: number;
}

/** Returns whether `kind` describes a run that continues but does not learn. */
export function isLearningKind(kind: string): boolean {
  return kind.startsWith("learning.");
}
