import { isAbsolute, normalize, resolve } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";

const MAX_SUFFIX_COUNT = 8;

/**
 * Returns the workspace file for `path`. A path from another machine, or one that starts with an unknown variable, is
 * matched by its longest suffix.
 */
export async function findFile(
  path: string,
  directories: readonly string[],
  context: AnalysisContext,
): Promise<string | undefined> {
  for (const candidate of getCandidatePaths(path, directories, context))
    if (await context.exists(candidate)) return candidate;
  return undefined;
}

export async function findDirectory(path: string, cwd: string, context: AnalysisContext): Promise<string | undefined> {
  for (const candidate of getCandidatePaths(path, [cwd], context)) {
    if ((await context.workspace.listDirectory(candidate)).length > 0) return candidate;
  }
  return undefined;
}

function getCandidatePaths(path: string, directories: readonly string[], context: AnalysisContext): Set<string> {
  const isForeign = isAbsolute(path) || /[$~`]/.test(path);
  const bases = isForeign ? [...directories, ...context.workspace.roots] : directories;
  const segments = normalize(path)
    .split("/")
    .slice(isForeign ? 1 : 0)
    .slice(-MAX_SUFFIX_COUNT);
  const suffixes = isForeign ? segments.map((_, index) => segments.slice(index).join("/")) : [];
  return new Set([path, ...suffixes].flatMap((suffix) => bases.map((directory) => resolve(directory, suffix))));
}
