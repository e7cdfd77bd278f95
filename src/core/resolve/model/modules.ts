import { getPythonPath } from "../../invocation/launchers.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { isUserFile } from "../../workspace/library-paths.ts";
import { getDirectoryName, isCell, resolve, findRoot } from "../../workspace/paths.ts";
import type { InvocationContext } from "./invocation-context.ts";
import { isVendoredFramework } from "./vendored-frameworks.ts";

/** Returns the user file that `importer` imports as `name`, which may start with dots. */
export async function findModuleFile(
  name: string,
  importer: string,
  run: InvocationContext,
): Promise<string | undefined> {
  const dots = /^\.*/.exec(name)?.[0].length ?? 0;
  const parts = name.slice(dots).split(".").filter(Boolean);
  const own = isCell(importer) ? run.invocation.cwd : getDirectoryName(importer);
  const directories =
    dots > 0 ? [resolve(own, "../".repeat(dots - 1) || ".")] : [...(await getModuleSearchPath(run)), own];
  for (const directory of directories) {
    const file = await findInDirectory(directory, parts, run.project);
    if (!file || (dots === 0 && file === importer)) continue;
    const isOwn = isUserFile(file, run.project) && (dots > 0 || !(await isVendoredFramework(file, run.project)));
    return isOwn ? file : undefined;
  }
  return undefined;
}

/** Python's own order comes first. The rest is where editable installs and `sys.path.insert` usually point. */
function getModuleSearchPath(run: InvocationContext): Promise<string[]> {
  return run.memoize("search path", async () => {
    const { script, invocation, project, query } = run;
    const listAncestors = (file: string): string[] => {
      const root = findRoot(project.workspace.roots, file);
      const directories: string[] = [];
      for (let directory = file; root !== undefined && directory.length > root.length;)
        directories.push((directory = getDirectoryName(directory)));
      return directories;
    };
    const first = invocation.module === undefined && script ? getDirectoryName(script) : invocation.cwd;
    const ancestors = [...listAncestors(script ?? `${invocation.cwd}/_`), invocation.cwd];
    const frames = (query.frames ?? []).flatMap(({ file }) => listAncestors(file).toReversed());
    const entry = script === undefined ? undefined : await project.read(script);
    const added = [...(entry?.text.matchAll(/^[ \t]*sys\.path\.\w+\(.*/gm) ?? [])].flatMap(([line]) => {
      const path = line
        .split(/["']/)
        .filter((_, index) => index % 2 === 1)
        .join("/");
      return ancestors.map((directory) => resolve(directory, path));
    });
    const nested = ancestors.flatMap((directory) => [`${directory}/src`, `${directory}/lib`]);
    return [...new Set([first, ...getPythonPath(invocation), ...ancestors, ...added, ...nested, ...frames])];
  });
}

async function findInDirectory(
  directory: string,
  parts: string[],
  project: AnalysisContext,
): Promise<string | undefined> {
  // Most imports are of installed packages, so one cached listing serves every lookup in `directory`.
  const names = await project.memoize(
    `names in ${directory}`,
    async () => new Set((await project.workspace.listDirectory(directory)).map(({ name }) => name)),
  );
  const [head, ...rest] = parts;
  if (head === undefined) return names.has("__init__.py") ? resolve(directory, "__init__.py") : undefined;
  const inPackage = names.has(head) ? await findInDirectory(resolve(directory, head), rest, project) : undefined;
  return inPackage ?? (rest.length === 0 && names.has(`${head}.py`) ? resolve(directory, `${head}.py`) : undefined);
}

export function joinName(packageName: string, name: string): string {
  return packageName.endsWith(".") ? packageName + name : `${packageName}.${name}`;
}
