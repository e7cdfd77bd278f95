import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode, Source } from "../../syntax/syntax-node.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { isUserFile } from "../../workspace/library-paths.ts";
import type { RunQuery } from "./definition.ts";
import { getInvocationContext, type InvocationContext } from "./invocation-context.ts";
import { findModuleFile, joinName } from "./modules.ts";
import { listParentPackages } from "./packages.ts";
import { isVendoredFramework } from "./vendored-frameworks.ts";

const MAX_FILES = 150;
const MAX_IMPORTS = 1000;
/** One search parses at most this many files, and this much text beyond its first file. */
const MAX_PARSED_FILES = 8;
const MAX_PARSED_LENGTH = 100 * 1024;

/** Returns the user files and cells that contain `text`: the entry script, the frames' files, then their imports. */
export async function findPathsContaining(
  text: string | RegExp,
  query: RunQuery,
  project: AnalysisContext,
): Promise<string[]> {
  return (await findFilesContaining(text, await getInvocationContext(query, project))).map(({ path }) => path);
}

/** Parses the files that contain `text`. The text search avoids parsing a vendored framework. */
export async function parseFilesContaining(text: string | RegExp, run: InvocationContext): Promise<SyntaxNode[]> {
  const trees: SyntaxNode[] = [];
  let length = 0;
  for (const file of await findFilesContaining(text, run)) {
    if (trees.length > 0 && length + file.text.length > MAX_PARSED_LENGTH) continue;
    if (trees.length >= MAX_PARSED_FILES + run.project.workspace.cells.length) break;
    if (trees.length > 0) length += file.text.length;
    const tree = await parsePython(file.path, run.project);
    if (tree) trees.push(tree);
  }
  return trees;
}

export function findFilesContaining(text: string | RegExp, run: InvocationContext): Promise<readonly Source[]> {
  return run.memoize(`mentions ${typeof text} ${String(text)}`, async () =>
    (await readRunFiles(run)).files.filter((file) =>
      typeof text === "string" ? file.text.includes(text) : text.test(file.text),
    ),
  );
}

/** Returns the failing cell and the cells that ran before it, in execution order. */
export function listExecutedCells({ project, invocation }: InvocationContext): string[] {
  const { cells } = project.workspace;
  const ran = cells.find((cell) => cell.ran);
  if (!ran || invocation.script !== undefined) return [];
  const isCounted = cells.some((cell) => cell !== ran && cell.executionCount !== undefined);
  const earlier = cells.filter(
    (cell) => cell !== ran && (isCounted ? cell.executionCount !== undefined : cell.index < ran.index),
  );
  const executed = earlier.filter(
    (cell) => cell.index < ran.index || (cell.executionCount ?? 0) < (ran.executionCount ?? Infinity),
  );
  return [...executed.sort((a, b) => (a.executionCount ?? a.index) - (b.executionCount ?? b.index)), ran].map(
    (cell) => cell.path,
  );
}

/** Returns whether a limit excluded one of the run's files, or one that `parseFilesContaining(text)` would parse. */
export async function exceedsFileLimits(run: InvocationContext, text?: RegExp): Promise<boolean> {
  if ((await readRunFiles(run)).isTruncated) return true;
  return !!text && (await parseFilesContaining(text, run)).length < (await findFilesContaining(text, run)).length;
}

async function readRunFiles(run: InvocationContext): Promise<{ files: Source[]; isTruncated: boolean }> {
  const { project, script, query } = run;
  const starts = [
    ...listExecutedCells(run).toReversed(),
    ...(script ? [script] : []),
    ...(query.frames ?? []).map(({ file }) => file),
    ...(await run.memoize("packages", () => listParentPackages(run))),
  ];
  return project.memoize(`run files ${starts.join(" ")}`, async () => {
    const seen = new Set(starts);
    let remainingImportCount = MAX_IMPORTS;
    const files: Source[] = [];
    for (let level = [...seen]; level.length > 0;) {
      const read = (await Promise.all(level.map((path) => readUserFile(path, run)))).flat();
      files.push(...read);
      const statements = read.flatMap(({ path, text }) => [...text.matchAll(IMPORT)].map((match) => ({ path, match })));
      const followed = statements.slice(0, files.length < MAX_FILES ? remainingImportCount : 0);
      remainingImportCount -= followed.length;
      const imported = await Promise.all(followed.map(({ path, match }) => resolveImportedFiles(match, path, run)));
      const unseen = [...new Set(imported.flat())].filter((path) => !seen.has(path));
      // `MAX_FILES` may exclude files, so likely configuration modules come first.
      level = unseen
        .sort((a, b) => Number(isLikelyConfigPath(b)) - Number(isLikelyConfigPath(a)))
        .slice(0, MAX_FILES - files.length);
      for (const path of level) seen.add(path);
    }
    return { files, isTruncated: files.length >= MAX_FILES || remainingImportCount === 0 };
  });
}

function isLikelyConfigPath(path: string): boolean {
  return /(?:conf|opt|arg|param|setting|const|default|data|load|train)[^/]*(?:\/[^/]+)?$/i.test(path.slice(-60));
}

async function readUserFile(path: string, { project, script }: InvocationContext): Promise<Source[]> {
  const isOwn = isUserFile(path, project) && (path === script || !(await isVendoredFramework(path, project)));
  const file = isOwn ? await project.read(path) : undefined;
  return file ? [{ path, text: file.text }] : [];
}

const IMPORT = /^[ \t]*(?:from ([\w.]+) import[ \t]*(\([^()]*\)|[\w, *]+)|import ([\w., ]+))/gm;

async function resolveImportedFiles(
  [, from, names, plain]: RegExpMatchArray,
  importer: string,
  run: InvocationContext,
): Promise<string[]> {
  const parseNames = (list = ""): string[] =>
    list.split(",", MAX_FILES).flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
  const find = async (modules: string[]): Promise<string[]> =>
    (await Promise.all(modules.map((name) => findModuleFile(name, importer, run)))).filter(
      (file) => file !== undefined,
    );
  if (from === undefined) return find(parseNames(plain));
  const own = await find([from]);
  if (own[0] !== undefined && !own[0].endsWith("/__init__.py")) return own;
  return [...own, ...(await find(parseNames(names).map((name) => joinName(from, name))))];
}
