/**
 * Returns the lines of `current` that follow `previous`, where both are the ends of one pane's history. The last
 * `mutableCount` lines of `previous` were on the screen, so a progress bar may have rewritten them.
 */
export function findNewLines(previous: readonly string[], current: readonly string[], mutableCount: number): string[] {
  // `shift` is the number of lines that left the history. It is negative when a wider pane shows older lines.
  const shifts = [...previous.keys(), ...[...current.keys()].slice(1).map((index) => -index)];
  let best = { count: 0, end: 0 };
  for (const shift of shifts) {
    const start = Math.max(0, -shift);
    if (previous.length - shift - start <= best.count) continue;
    let end = start;
    // The first line of a capture may be the end of a wrapped line.
    const [first = "", other = ""] = [current[end], previous[end + shift]];
    if (end < current.length && (first.endsWith(other) || other.endsWith(first))) end += 1;
    while (end > start && end < current.length && current[end] === previous[end + shift]) end += 1;
    const isAnchored = end - start > 1 || first === other;
    if (isAnchored && end + shift >= previous.length - mutableCount && end - start > best.count)
      best = { count: end - start, end };
  }
  return current.slice(best.end);
}
