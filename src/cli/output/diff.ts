import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { getRelativePath } from "../../core/workspace/paths.ts";
import type { FileChange } from "../../node/write-changes.ts";
import { TextFormatter } from "./style.ts";
import { formatDiffLine } from "./text.ts";
import { writeLines, writeOutput } from "./write.ts";

export function formatUnifiedDiff(changes: readonly FileChange[], roots: readonly string[]): string {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patches = changes.map(({ path, before, after }) => {
    const name = getRelativePath(roots, path);
    return createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, options);
  });
  return patches.join("");
}

/** A piped diff is written unchanged, so that `patch` and `git apply` accept it. */
export function printDiff(stream: NodeJS.WriteStream, diff: string): Promise<void> {
  if (!stream.isTTY) return writeOutput(stream, diff);
  const formatter = new TextFormatter(stream);
  const lines = diff.split(/\r?\n/).map((line) => formatDiffLine(line, formatter));
  return writeLines(stream, lines);
}
