import type { Frame } from "../log/traceback/exception.ts";
import { getDirectoryName, isAbsolute, isInside, normalize } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { findPathCandidates, type PathCandidate } from "./candidates.ts";
import { findCell, findTimedLine, isTimedCode } from "./cells.ts";
import { findLine, readLines, type LineMatch } from "./source-lines.ts";
import { isFalsePathMatch } from "./false-match.ts";

export interface ResolvedFrame extends LineMatch {
  /** One of the user's files or cells. */
  file: string;
  /** The logged path is another copy of this file. */
  elsewhere: boolean;
}

/** Resolves the `frames` of one run together, since each matched file indicates where the others are. */
export async function resolveFrames(
  frames: readonly Frame[],
  cwd: string | undefined,
  context: AnalysisContext,
): Promise<Map<Frame, ResolvedFrame>> {
  const byPath = groupByPath(frames.filter((frame) => !frame.cell));
  const files = await chooseFiles(byPath, cwd, context);
  const resolved = new Map<Frame, ResolvedFrame>();
  let magicCell: string | undefined;
  for (const frame of frames) {
    const logged = normalize(frame.path);
    const file = files.get(logged);
    if (frame.cell) {
      const cell = await findCell(frame, context);
      if (cell) resolved.set(frame, { ...cell, elsewhere: false });
      if (frame.source?.includes("run_cell_magic(")) magicCell = cell?.file;
    } else if (magicCell !== undefined && isTimedCode(frame)) {
      const line = findTimedLine(frame, await readLines(magicCell, context));
      if (line !== undefined) resolved.set(frame, { file: magicCell, line, elsewhere: false });
    } else if (file !== undefined) {
      const lineMatch = findLine(frame, await readLines(file, context));
      resolved.set(frame, { ...lineMatch, file, elsewhere: isAnotherCopy(logged, file) });
    }
  }
  return resolved;
}

const MAX_PATHS = 400;
/** Copies that tools make, which a run seldom uses. */
const GENERATED_COPY = /\/(?:build|dist|wandb|outputs|mlruns|\.ipynb_checkpoints|\.history|backup|old)\//;

function groupByPath(frames: readonly Frame[]): Map<string, Frame[]> {
  const byPath = new Map<string, Frame[]>();
  for (const frame of frames) {
    const logged = normalize(frame.path);
    if (byPath.size < MAX_PATHS && !byPath.has(logged)) byPath.set(logged, []);
    byPath.get(logged)?.push(frame);
  }
  return byPath;
}

async function chooseFiles(
  byPath: Map<string, Frame[]>,
  cwd: string | undefined,
  context: AnalysisContext,
): Promise<Map<string, string>> {
  const options = await Promise.all(
    [...byPath].map(async ([logged, frames]) => ({
      logged,
      frames,
      found: await findPathCandidates(frames, cwd, context),
    })),
  );
  const unambiguous = options.flatMap(({ found }) => (found.length === 1 ? found : []));
  const all = options.map(({ found }) => found);
  const matches = options.map(({ logged, frames, found }) => {
    const scored = found.map((candidate) => ({ candidate, score: computeSortKeys(candidate, unambiguous, all, cwd) }));
    return { logged, frames, candidate: scored.sort((a, b) => compareSortKeys(b.score, a.score))[0]?.candidate };
  });
  const files = new Map<string, string>();
  for (const match of matches) {
    if (match.candidate && !(await isFalsePathMatch(match, matches, context)))
      files.set(match.logged, match.candidate.file);
  }
  return files;
}

/** Returns the sort keys for files with equally long suffixes, most significant first. */
function computeSortKeys(
  candidate: PathCandidate,
  unambiguous: PathCandidate[],
  all: PathCandidate[][],
  cwd: string | undefined,
): number[] {
  const { file, localBase, sourceMatch, isRelativeToCwd } = candidate;
  const directory = getDirectoryName(file);
  return [
    // The line number counts last: the run's own file, edited since, must outrank an unedited copy.
    Number(sourceMatch > 0),
    Number(isRelativeToCwd),
    Number(!GENERATED_COPY.test(file)),
    all.filter((found) => found.some((other) => other.localBase === localBase)).length,
    Number(cwd !== undefined && isInside(cwd, file)),
    unambiguous.some((other) => isInside(directory, other.file)) ? directory.length : 0,
    sourceMatch,
    -file.split("/").length,
  ];
}

function compareSortKeys(a: number[], b: number[]): number {
  return a.map((value, index) => value - (b[index] ?? 0)).find((difference) => difference !== 0) ?? 0;
}

function isAnotherCopy(logged: string, file: string): boolean {
  if (logged.startsWith("~/")) return !file.endsWith(logged.slice(1));
  return isAbsolute(logged) && logged.toLowerCase() !== file.toLowerCase();
}
