import type { Frame } from "../log/traceback/exception.ts";
import { getBaseName, isAbsolute, isInside, normalize, resolve, findRoot } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { findLine, readLines } from "./source-lines.ts";
import { isLibraryPath, isUserFile } from "../workspace/library-paths.ts";

/** A local file that may correspond to a logged path. */
export interface PathCandidate {
  file: string;
  /** The number of trailing segments that both paths share. Infinite for an exact or mapped path. */
  suffixLength: number;
  /** Each path without the common suffix. Files of one project have the same pair. */
  loggedBase: string;
  localBase: string;
  /** 2: the quoted source is on the logged line. 1: it is elsewhere in the file. 0: it is not, or none was quoted. */
  sourceMatch: number;
  /** The logged path resolves to `file` from the run's working directory. */
  isRelativeToCwd: boolean;
}

const MAX_SUFFIX_LENGTH = 12;
const MAX_CANDIDATES = 40;

/** Returns the user's files that share the longest suffix with the path of `frames`. */
export async function findPathCandidates(
  frames: Frame[],
  cwd: string | undefined,
  context: AnalysisContext,
): Promise<PathCandidate[]> {
  const logged = normalize(frames[0]?.path ?? "");
  const describeFiles = (files: string[]): Promise<PathCandidate[]> =>
    Promise.all(
      filterLongestSuffix(files, logged, context).map((file) => describeFile(file, logged, frames, cwd, context)),
    );
  const named = await findMappedFile(logged, context);
  if (named !== undefined) return (await describeFiles([named])).map((found) => ({ ...found, suffixLength: Infinity }));
  if (isLibraryPath(logged)) return [];
  const likely = await describeFiles(await filterExisting(getLikelyPaths(logged, cwd, context), context));
  const unquoted = frames.every((frame) => frame.source === undefined);
  if (likely.some((found) => found.sourceMatch === 2 || (found.isRelativeToCwd && unquoted))) return likely;
  const listed = (await indexFilesByName(context)).get(normalizeName(getBaseName(logged))) ?? [];
  return describeFiles([...likely.map((found) => found.file), ...listed]);
}

/** Returns the file that `logged` names directly or through `pathMappings`. */
async function findMappedFile(logged: string, context: AnalysisContext): Promise<string | undefined> {
  const { roots } = context.workspace;
  const mapped = Object.entries(context.config.pathMappings)
    .map(([from, to]) => ({ from: normalize(from), to }))
    .filter(({ from }) => isInside(from, logged))
    .sort((a, b) => b.from.length - a.from.length)
    .flatMap(({ from, to }) => roots.map((root) => resolve(root, `${to || "."}/${logged.slice(from.length)}`)));
  return (await filterExisting(isAbsolute(logged) ? [...mapped, logged] : mapped, context))[0];
}

function getLikelyPaths(logged: string, cwd: string | undefined, context: AnalysisContext): string[] {
  const bases = [...(cwd === undefined ? [] : [cwd]), ...context.workspace.roots];
  const names = splitPath(logged).slice(-MAX_SUFFIX_LENGTH);
  const suffixes = names.map((_, index) => names.slice(index).join("/"));
  return bases.flatMap((base) => [logged, ...suffixes].map((suffix) => resolve(base, suffix)));
}

async function filterExisting(paths: string[], context: AnalysisContext): Promise<string[]> {
  const inside = [...new Set(paths)].filter((path) => findRoot(context.workspace.roots, path) !== undefined);
  const found = await Promise.all(inside.map((path) => context.exists(path)));
  return inside.filter((_, index) => found[index]);
}

function indexFilesByName(context: AnalysisContext): Promise<Map<string, string[]>> {
  return context.memoize("files by name", async () => {
    const byName = new Map<string, string[]>();
    for (const file of await context.listFiles()) {
      const key = normalizeName(file.slice(file.lastIndexOf("/") + 1));
      const sameNameFiles = byName.get(key);
      if (sameNameFiles) sameNameFiles.push(file);
      else byName.set(key, [file]);
    }
    return byName;
  });
}

/** Windows ignores case, and Markdown turns `__init__.py` into `init.py`. */
function normalizeName(name: string): string {
  return name === "__init__.py" ? "init.py" : name.normalize().toLowerCase();
}

function splitPath(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".." && !name.endsWith(":"));
}

function countCommonSuffix(logged: string, file: string): number {
  const [a, b] = [splitPath(logged).reverse(), splitPath(file).reverse()];
  const differs = a.findIndex((name, index) => normalizeName(name) !== normalizeName(b[index] ?? ""));
  return differs === -1 ? a.length : differs;
}

function filterLongestSuffix(files: string[], logged: string, context: AnalysisContext): string[] {
  const userFiles = [...new Set(files)].filter((file) => isUserFile(file, context));
  const suffixes = userFiles.map((file) => countCommonSuffix(logged, file));
  const longest = suffixes.reduce((a, b) => Math.max(a, b), 0);
  const isBest = (file: string): boolean => countCommonSuffix(logged, file) === longest;
  // If the best match is in a configured library path, a user file with the same name must not replace it.
  if (files.some((file) => countCommonSuffix(logged, file) > longest && !isLibraryPath(file))) return [];
  return userFiles.filter(isBest).slice(0, MAX_CANDIDATES);
}

async function describeFile(
  file: string,
  logged: string,
  frames: Frame[],
  cwd: string | undefined,
  context: AnalysisContext,
): Promise<PathCandidate> {
  const lines = await readLines(file, context);
  const sourceChanges = frames
    .filter((frame) => frame.source && lines.length > 0)
    .map((frame) => findLine(frame, lines).drift);
  const suffixLength = countCommonSuffix(logged, file);
  const stripSuffix = (path: string): string => path.split("/").slice(0, -suffixLength).join("/");
  return {
    file,
    suffixLength,
    loggedBase: stripSuffix(logged),
    localBase: stripSuffix(file),
    sourceMatch: sourceChanges.includes(undefined) ? 2 : sourceChanges.includes("moved") ? 1 : 0,
    isRelativeToCwd: cwd !== undefined && !isAbsolute(logged) && resolve(cwd, logged) === file,
  };
}
