import type { ClassifiedFailure } from "./classified-failure.ts";
import { computeLineFingerprint } from "./fingerprint.ts";

/** Returns how often `root` occurred, which can be less often than it was printed. */
export function countOccurrences(root: ClassifiedFailure, duplicates: readonly ClassifiedFailure[]): number {
  const raised = duplicates.filter(({ hasTraceback }) => hasTraceback);
  if (raised.length === 0) {
    // A kernel prints its assertion once for each thread.
    return root.evidence.text.includes("thread: [") ? Math.max(1, root.ranks.size) : root.count;
  }
  const distinct = raised.filter((left, index) => !raised.slice(0, index).some((right) => haveSameStack(left, right)));
  const tracebackCount =
    sum(raised.map(({ prefixedCount }) => prefixedCount)) || sum(distinct.map(({ count }) => count));
  return tracebackCount + countPrintedRepeats(duplicates, raised, tracebackCount);
}

/** An exception that is logged and raised again, or quoted by a launcher, shows one stack with more or fewer callers. */
export function haveSameStack(left: ClassifiedFailure, right: ClassifiedFailure): boolean {
  const [shorterStack = [], longerStack = []] = [left, right]
    .map(({ chain }) => chain[0]?.frames ?? [])
    .sort((a, b) => a.length - b.length);
  // The catching frame's line can differ between reports.
  const sharedFrames = shorterStack.length > 1 ? shorterStack.slice(1) : shorterStack;
  return sharedFrames.every(({ path, line }, index) => {
    const frame = longerStack.at(index - sharedFrames.length);
    return frame?.path === path && frame.line === line;
  });
}

/** A loop that catches the error prints its message repeatedly. A single such line only precedes a traceback. */
function countPrintedRepeats(
  duplicates: readonly ClassifiedFailure[],
  raised: readonly ClassifiedFailure[],
  tracebackCount: number,
): number {
  const messages = raised.map(({ evidence }) =>
    (evidence.failure?.message ?? "").split("\n").map(computeLineFingerprint),
  );
  const firstLines = messages.map(([firstLine]) => firstLine ?? "").filter((firstLine) => firstLine !== "");
  const printedCounts = duplicates.map(({ line, count }) => {
    const text = computeLineFingerprint(line?.text ?? "");
    return count > tracebackCount && firstLines.some((firstLine) => text.includes(firstLine)) ? count : 0;
  });
  // Repeats directly after a traceback are parsed as part of its message.
  const repeatsInMessage = messages.flatMap((lines) => lines.slice(1)).filter((line) => firstLines.includes(line));
  return sum(printedCounts) + repeatsInMessage.length;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
