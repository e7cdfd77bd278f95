import { isFromArgumentFile } from "../../invocation/argument-files.ts";
import { toDashCase, type ShellWord } from "../../invocation/word.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import type { Change } from "../model/provider.ts";
import { insertText, replaceRange } from "./splice.ts";

/** Adds words to a command after one of its words, in the script or on the command line that has it. */
export async function insertWordsAfter(
  { range: place }: ShellWord,
  words: string[],
  project: AnalysisContext,
): Promise<Change> {
  if (place.file === undefined) return { words: [{ start: place.end, end: place.end, words }] };
  const text = (await project.read(place.file))?.text ?? "";
  const written = words.map((word) => (/^[\w=:,./-]+$/.test(word) ? ` ${word}` : ` '${word}'`)).join("");
  return { edits: [insertText({ path: place.file, text }, place.end, written)] };
}

/** Removes `flag` and its value from `args`. */
export async function removeFlag(
  args: ShellWord[],
  flag: string,
  project: AnalysisContext,
): Promise<Change | undefined> {
  const index = args.findLastIndex(({ text }) => toDashCase(text.split("=", 1)[0] ?? "") === toDashCase(flag));
  const [first, last] = [args[index], args[args[index]?.text.includes("=") ? index : index + 1]];
  return first && last && removeWords(first, last, project);
}

/** Removes the words from `firstWord` to `lastWord` from their script or command line. */
export async function removeWords(
  firstWord: ShellWord,
  lastWord: ShellWord,
  project: AnalysisContext,
): Promise<Change | undefined> {
  if ([firstWord, lastWord].some(isFromArgumentFile)) return undefined;
  const [first, last] = [firstWord.range, lastWord.range];
  if (first.file !== last.file || last.end < first.start) return undefined;
  if (first.file === undefined) return { words: [{ start: first.start, end: last.end, words: [] }] };
  const text = (await project.read(first.file))?.text ?? "";
  const before = text.slice(0, first.start).trimEnd();
  const start = (before.endsWith("\\") ? before.slice(0, -1).trimEnd() : before).length;
  return { edits: [replaceRange({ path: first.file, text }, start, last.end, "")] };
}
