import type { Frame } from "../log/traceback/exception.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { findLine, readLines, type LineMatch } from "./source-lines.ts";

/**
 * Returns the notebook cell of `frame`. Execution counts change on a rerun and reset with each kernel, so the quoted
 * source takes precedence.
 */
export async function findCell(
  frame: Frame,
  context: AnalysisContext,
): Promise<(LineMatch & { file: string }) | undefined> {
  const count = frame.cell?.executionCount;
  const found = await Promise.all(
    context.workspace.cells.map(async (cell) => {
      const lines = await readLines(cell.path, context);
      // Top-level code has many names in a notebook.
      const match = findLine({ ...frame, name: frame.name?.startsWith("<") ? undefined : frame.name }, lines);
      const matchesCount = count !== undefined && cell.executionCount === count;
      const matchesSource = frame.source !== undefined && lines.length > 0 && match.drift !== "changed";
      const score = (matchesSource ? 4 : 0) + (matchesCount ? 2 : 0) + (matchesSource && !match.drift ? 1 : 0);
      // IPython drops a cell's magic and leading blank lines, which shifts lines without any edit.
      const isShifted =
        matchesCount &&
        (match.drift === "moved" || frame.source?.includes("run_cell_magic(") === true) &&
        /^(?:%%|\s*$)/.test(lines[0] ?? "");
      return { score, file: cell.path, line: match.line, drift: isShifted ? undefined : match.drift };
    }),
  );
  const [best] = found.sort((a, b) => b.score - a.score);
  return best && best.score > 0 ? { file: best.file, line: best.line, drift: best.drift } : undefined;
}

/** `%%time` and `%%timeit` compile the body of their cell under these names. */
export function isTimedCode({ path }: Frame): boolean {
  return /^<(?:timed (?:exec|eval)|magic-timeit)>$/.test(path);
}

/** Returns the line of a timed `frame` in the `lines` of its cell. IPython counts from the body's first line of text. */
export function findTimedLine(frame: Frame, lines: readonly string[]): number | undefined {
  const magicIndex = lines.findIndex((text) => text.startsWith("%%time"));
  const line = lines.findIndex((text, index) => index > magicIndex && text.trim() !== "") + frame.line;
  return magicIndex >= 0 && frame.line > 0 && line <= lines.length ? line : undefined;
}
