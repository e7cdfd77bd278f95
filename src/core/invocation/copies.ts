import { getBaseName, getDirectoryName, isInside, resolve } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { isFullyExpanded } from "./expand.ts";
import type { ShellWord } from "./word.ts";

/** Files that a script copies anew each time, before it starts the program. */
export interface FileCopy {
  from: string;
  to: string;
}

const MAX_SOURCES = 20;
/** Options that preserve an edited destination file. */
const KEEPS_EDITS = /^(?:-[a-z]{0,8}[inut]|--(?:update|no-clobber|ignore-existing|target))/i;

/** Returns the copies made by `cp` or `rsync` with the arguments `words`. */
export function parseCopyCommand(words: ShellWord[], cwd: string): FileCopy[] {
  const operands = words.filter(({ text }) => !text.startsWith("-"));
  const target = operands.pop();
  if (!target || !isFullyExpanded(target) || words.some(({ text }) => KEEPS_EDITS.test(text))) return [];
  return operands
    .slice(0, MAX_SOURCES)
    .map(({ text }) => ({ from: resolve(cwd, text), to: resolve(cwd, target.text) }));
}

/** Returns the file that overwrites `file` on a rerun. */
export async function findCopySource(
  file: string,
  copies: readonly FileCopy[],
  context: AnalysisContext,
): Promise<string | undefined> {
  for (const { from, to } of copies.filter((copy) => isInside(copy.to, file)).toReversed()) {
    const rest = file.slice(to.length);
    const [head = "", tail] = getBaseName(from).split("*");
    const name = rest.split("/")[1] ?? "";
    const isMember = tail === undefined ? name === head : name.startsWith(head) && name.endsWith(tail);
    const original = isMember ? getDirectoryName(from) + rest : from + rest;
    if (original !== file && (await context.exists(original))) return original;
  }
  return undefined;
}
