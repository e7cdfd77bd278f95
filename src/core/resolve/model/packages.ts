import { getDirectoryName, isInside, findRoot } from "../../workspace/paths.ts";
import type { InvocationContext } from "./invocation-context.ts";

const MAX_PACKAGES = 8;

/** Returns the `__init__.py` files that `python -m` runs before the entry script, outermost first. */
export async function listParentPackages(run: InvocationContext): Promise<string[]> {
  const { script, project } = run;
  const root = script === undefined ? undefined : findRoot(project.workspace.roots, script);
  if (script === undefined || root === undefined) return [];
  const files: string[] = [];
  let directory = getDirectoryName(script);
  for (
    let remainingCount = Math.min(MAX_PACKAGES, await getPackageDepth(script, run));
    remainingCount > 0 && isInside(root, directory);
    remainingCount -= 1
  ) {
    if (await project.exists(`${directory}/__init__.py`)) files.unshift(`${directory}/__init__.py`);
    else if (run.invocation.module === undefined) break;
    directory = getDirectoryName(directory);
  }
  return files;
}

/** Returns the maximum package depth of `script`. With no command, a relative import or `runpy` indicates a module. */
async function getPackageDepth(
  script: string,
  { invocation, isInferred, query, project }: InvocationContext,
): Promise<number> {
  if (invocation.module !== undefined)
    return invocation.module.split(".").length - Number(!script.endsWith("/__main__.py"));
  if (!isInferred || invocation.executable) return 0;
  const logContains = (text: string): boolean => query.logLines?.some((line) => line.includes(text)) ?? false;
  // A debugger is started as a module too, and then runs the script by its path.
  const isModule = logContains("_run_module_as_main") && !logContains("run_path");
  return isModule || /^from \./m.test((await project.read(script))?.text ?? "") ? MAX_PACKAGES : 0;
}
