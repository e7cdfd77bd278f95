import { VENDORED_PACKAGE } from "../../frameworks/index.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { getBaseName, getDirectoryName, findRoot } from "../../workspace/paths.ts";

/** A project may call a small package of its own `lightning` or `transformers`. */
const MIN_SUBPACKAGES = 5;

/**
 * Returns whether `path` is in a vendored framework. Its thousands of files are slow to read, and the user's script and
 * configuration override their defaults.
 */
export async function isVendoredFramework(path: string, project: AnalysisContext): Promise<boolean> {
  const { roots } = project.workspace;
  for (
    let directory = getDirectoryName(path);
    findRoot(roots, directory) !== undefined && !roots.includes(directory);
    directory = getDirectoryName(directory)
  ) {
    if (VENDORED_PACKAGE.test(getBaseName(directory)) && (await isLargePackage(directory, project))) return true;
  }
  return false;
}

function isLargePackage(directory: string, project: AnalysisContext): Promise<boolean> {
  return project.memoize(`large package ${directory}`, async () => {
    const entries = await project.workspace.listDirectory(directory);
    return (
      entries.some(({ name }) => name === "__init__.py") &&
      entries.filter(({ isDirectory }) => isDirectory).length >= MIN_SUBPACKAGES
    );
  });
}
