const MAX_PANE_COUNT = 12;
const MIN_ENCLOSED_LINE_COUNT = 3;

/** Records the latest panes, so that redrawn text is not emitted twice. */
export class RedrawDeduplicator {
  private panes: string[][] = [];

  /** Returns how many leading `lines` were already shown. `lines` must contain no blank line. */
  countDuplicateLines(lines: readonly string[]): number {
    return Math.max(0, ...this.panes.map((pane) => countOverlap(pane, lines) || countEnclosed(pane, lines)));
  }

  recordPane(lines: string[]): void {
    if (lines.length === 0 || this.panes.some((pane) => countOverlap(pane, lines) === lines.length)) return;
    // A pane that has only grown or scrolled replaces its earlier version.
    const others = this.panes.filter((pane) => countOverlap(pane, lines) === 0);
    this.panes = [lines, ...others.slice(0, MAX_PANE_COUNT - 1)];
  }
}

/** Counts the lines that start `current` and end `earlier`, whose last line may have changed since. */
function countOverlap(earlier: readonly string[], current: readonly string[]): number {
  const first = current[0] ?? "";
  for (let start = earlier.indexOf(first); start >= 0; start = earlier.indexOf(first, start + 1)) {
    let count = 1;
    while (count < current.length && current[count] === earlier[start + count]) count += 1;
    if (count === current.length || start + count >= earlier.length - 1) return count;
  }
  return 0;
}

/** A pane that was made taller shows older lines above the ones that it had. */
function countEnclosed(earlier: readonly string[], current: readonly string[]): number {
  const start = current.indexOf(earlier[0] ?? "");
  const count = start < 0 ? 0 : countOverlap(earlier, current.slice(start));
  return count >= Math.max(MIN_ENCLOSED_LINE_COUNT, earlier.length - 1) ? start + count : 0;
}
