import { MAX_WORDS } from "../syntax/shell-tokens.ts";
import { MAX_SOURCE_LENGTH } from "../syntax/tree-sitter.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { findFile } from "./find-path.ts";
import { createWord, type ShellWord } from "./word.ts";

const ARGUMENT_FILE_PREFIX = /^(?:@|--flagfile=)(?=.)/;
const MAX_FILES = 8;

/** Returns `args` with each argparse `@file` and absl `--flagfile=file` replaced by the arguments in that file. */
export async function expandArgumentFiles(
  args: ShellWord[],
  cwd: string,
  context: AnalysisContext,
): Promise<ShellWord[]> {
  let words = args;
  for (let index = 0, fileCount = 0; index < words.length && fileCount < MAX_FILES;) {
    const word = words[index];
    const fileWords =
      word && ARGUMENT_FILE_PREFIX.test(word.text) ? await readArgumentFile(word, cwd, context) : undefined;
    if (fileWords) words = words.toSpliced(index, 1, ...fileWords).slice(0, MAX_WORDS);
    fileCount += Number(fileWords !== undefined);
    index += Number(fileWords === undefined);
  }
  return words;
}

export function isFromArgumentFile({ parent: whole }: ShellWord): boolean {
  return ARGUMENT_FILE_PREFIX.test(whole?.text ?? "");
}

/**
 * Returns the arguments in the file that `word` names. Each has the range of `word`, so a new flag is added to the
 * command.
 */
async function readArgumentFile(
  word: ShellWord,
  cwd: string,
  context: AnalysisContext,
): Promise<ShellWord[] | undefined> {
  const path = word.text.replace(ARGUMENT_FILE_PREFIX, "");
  const file = /\.(?:ya?ml|json|toml)$/.test(path) ? undefined : await findFile(path, [cwd], context);
  const text = file === undefined ? undefined : (await context.read(file))?.text;
  if (text === undefined || text.length > MAX_SOURCE_LENGTH) return undefined;
  // argparse reads one word a line. A file with more, or with comments, is for a parser that splits its lines.
  const found = [...text.matchAll(/#.*|\S+/g)].filter(([match]) => !match.startsWith("#")).slice(0, MAX_WORDS);
  return found.map(({ 0: match, index }) => ({
    ...createWord([{ text: match, range: { file, start: index, end: index + match.length } }], word.range),
    parent: word.parent ?? word,
  }));
}
