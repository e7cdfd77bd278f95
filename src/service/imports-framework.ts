import { FRAMEWORK_MODULE } from "../core/frameworks/index.ts";
import type { AnalysisContext } from "../core/workspace/analysis-context.ts";
import { getDirectoryName, isCell, resolve } from "../core/workspace/paths.ts";

const MAX_FILES = 24;
const MAX_IMPORTS = 40;
const IMPORT = /^[ \t]{0,40}(?:from ([\w.]{1,200}) import|import (\w[\w., ]{0,200}))/gm;

/**
 * Returns whether one of `paths`, or a project module that they import, imports a machine-learning framework.
 * It only distinguishes training from other scripts, so it matches lines and loads no parser.
 */
export async function importsFramework(paths: (string | undefined)[], project: AnalysisContext): Promise<boolean> {
  const queue = new Set(paths.filter((path) => path !== undefined));
  const [entry] = queue;
  let readCount = 0;
  for (const path of queue) {
    const text = (await project.read(path))?.text;
    if (text === undefined) continue;
    const modules = parseImports(text);
    if (modules.some((name) => FRAMEWORK_MODULE.test(name))) return true;
    // Cells are in memory already, and a notebook may import in its last one.
    if (!isCell(path) && (readCount += 1) >= MAX_FILES) break;
    for (const name of modules.slice(0, MAX_IMPORTS)) {
      const stem = resolve(
        getDirectoryName(name.startsWith(".") ? path : (entry ?? path)),
        name.replace(/^\./, "").replaceAll(".", "/"),
      );
      queue.add(`${stem}.py`).add(`${stem}/__init__.py`);
    }
  }
  return false;
}

function parseImports(text: string): string[] {
  return [...text.matchAll(IMPORT)].flatMap(
    ([, from, list = ""]) => from ?? list.split(",").flatMap((name) => name.trim().split(" ", 1)),
  );
}
