import { findFile } from "../../invocation/find-path.ts";
import { readInvocations } from "../../invocation/read-invocation.ts";
import { listMakeTargets } from "../../invocation/make.ts";
import { isShellScript } from "../../invocation/programs.ts";
import type { Invocation } from "../../invocation/invocation.ts";
import { getBaseName, getDirectoryName, isCell, resolve, findRoot } from "../../workspace/paths.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { isGeneratedCopy } from "./generated-copies.ts";
import { createRecordedWords, filterMatchingLaunches, readRecordedArguments } from "./recorded-arguments.ts";
import type { RunQuery } from "./definition.ts";

/** One candidate invocation of the program, with its cache. */
export interface InvocationContext {
  project: AnalysisContext;
  query: RunQuery;
  invocation: Invocation;
  /** The entry script. */
  script?: string;
  /** No evidence shows the arguments, so `invocation` is inferred from the workspace. */
  isInferred: boolean;
  /** The configuration file that an unknown command is assumed to have passed. */
  assumedConfig?: string;
  /** Computes a value once for this run. */
  memoize<T>(key: string, compute: () => T): T;
}

const MAX_INVOCATION_COUNT = 6;
const MAX_RANKED_COUNT = 50;
const MAX_SCRIPT_COUNT = 200;

/** Returns the invocations in the command of `query`, or without one those in the workspace, most likely first. */
export function listInvocationContexts(query: RunQuery, project: AnalysisContext): Promise<InvocationContext[]> {
  const key = JSON.stringify([query.run, query.script, query.frames, query.observations]);
  return project.memoize(`runs ${key}`, async () => {
    const outermost = query.frames?.find(({ file }) => !isCell(file))?.file;
    const logged = query.script ?? (project.workspace.cells.length > 0 ? undefined : outermost);
    const invocations = await readCommandInvocations(query, project, logged);
    // A command such as `just train` or `ssh host` does not show how the script was started.
    const shown = invocations.filter(
      (invocation) =>
        invocation.script !== undefined || logged === undefined || invocation.args.some(isParameterArgument),
    );
    const recorded = await readRecordedArguments(query, project, logged);
    const isEchoed = query.observations?.some(({ kind, value }) => kind === "command" && value === query.run.command);
    // The values of an echoed command are defined in the shell script that contains it.
    const isShown = shown.length > 0 && !isEchoed;
    const candidates = isShown ? shown : await findWorkspaceInvocations(query, project, logged);
    const matching = recorded ? filterMatchingLaunches(candidates, recorded) : [];
    const createRuns = (selected: Invocation[], isInferred: boolean): InvocationContext[] =>
      selected
        .slice(0, MAX_INVOCATION_COUNT)
        .map((invocation) =>
          createInvocationContext(query, project, invocation, invocation.script ?? logged, isInferred),
        );
    if (matching.length > 0) return createRuns(sortByLikelihood(matching, query), !isShown && !!recorded?.omitsFlags);
    if (isShown || (shown.length > 0 && recorded?.command !== undefined))
      return createRuns(sortByLikelihood(shown, query), false);
    const bare = createBareInvocation(query, project, logged);
    if (recorded)
      return createRuns([{ ...bare, args: createRecordedWords(recorded, candidates) }], recorded.omitsFlags);
    return createRuns(
      [...sortByLikelihood(candidates, query).slice(0, MAX_INVOCATION_COUNT - 1), bare],
      logged !== undefined,
    );
  });
}

/** Returns the most likely invocation. */
export async function getInvocationContext(query: RunQuery, project: AnalysisContext): Promise<InvocationContext> {
  return (await listInvocationContexts(query, project))[0] as InvocationContext;
}

export function assumeConfigFile(run: InvocationContext, assumedConfig: string): InvocationContext {
  return { ...createInvocationContext(run.query, run.project, run.invocation, run.script, true), assumedConfig };
}

/** Parses the run's command. An unknown working directory is the one from which the command executes `script`. */
async function readCommandInvocations(
  { run }: RunQuery,
  project: AnalysisContext,
  script: string | undefined,
): Promise<Invocation[]> {
  const root = run.cwd === undefined && run.command && script ? findRoot(project.workspace.roots, script) : undefined;
  for (let cwd = script ?? ""; root !== undefined && cwd.length > root.length;) {
    cwd = getDirectoryName(cwd);
    const invocations = await readInvocations({ ...run, cwd }, project, script);
    if (invocations.some((invocation) => executesScript(invocation, script))) return invocations;
  }
  return readInvocations(run, project, script);
}

function executesScript(invocation: Invocation, script: string | undefined): boolean {
  return invocation.script === script && resolve(invocation.cwd, invocation.executable?.text ?? "") === script;
}

/** Returns the log's excerpt, and the paths that the run printed before it. */
export function getLogText({ logLines = [], observations = [] }: RunQuery): string {
  return [...logLines, ...observations.map(({ value }) => value)].join("\n");
}

/** Run names and paths from a script's flags tend to be printed in its log. */
function sortByLikelihood(invocations: Invocation[], query: RunQuery): Invocation[] {
  const log = getLogText(query);
  const countLogMatches = ({ args, shellScripts }: Invocation): number =>
    [...args.map(({ text }) => text), ...shellScripts.map(getBaseName)].filter(
      (text) => /^[^-].{5}/.test(text) && log.includes(text),
    ).length;
  const scored = invocations
    .slice(0, MAX_RANKED_COUNT)
    .map((invocation) => ({ invocation, clues: countLogMatches(invocation) }));
  return scored.sort((a, b) => b.clues - a.clues).map(({ invocation }) => invocation);
}

function isParameterArgument({ text }: { text: string }): boolean {
  return /^--|=|\.(?:ya?ml|json|toml|py)$/.test(text);
}

function createInvocationContext(
  query: RunQuery,
  project: AnalysisContext,
  invocation: Invocation,
  script: string | undefined,
  isInferred: boolean,
): InvocationContext {
  const cache = new Map<string, unknown>();
  const memoize = <T>(key: string, compute: () => T): T => {
    project.signal?.throwIfAborted();
    if (!cache.has(key)) cache.set(key, compute());
    return cache.get(key) as T;
  };
  return { project, query, invocation, script, isInferred, memoize };
}

function createBareInvocation(query: RunQuery, project: AnalysisContext, script: string | undefined): Invocation {
  const { roots, cells } = project.workspace;
  const notebookDirectory = cells[0] && getDirectoryName(cells[0].notebook);
  const cwd = query.run.cwd ?? notebookDirectory ?? (script && findRoot(roots, script)) ?? roots[0] ?? "/";
  return { script, args: [], cwd, env: new Map(), launchers: [], shellScripts: [], sbatch: [] };
}

async function findWorkspaceInvocations(
  query: RunQuery,
  project: AnalysisContext,
  script?: string,
): Promise<Invocation[]> {
  if (script === undefined) return [];
  return [...(await searchShellScripts(script, project)), ...(await searchMakefile(script, query, project))];
}

async function searchShellScripts(script: string, project: AnalysisContext): Promise<Invocation[]> {
  const countSharedSegments = (path: string): number =>
    path.split("/").findIndex((part, index) => part !== script.split("/")[index]);
  const shellScripts = (await project.listFiles())
    .filter((path) => isShellScript(path) && !isGeneratedCopy(path, project))
    .sort((a, b) => countSharedSegments(b) - countSharedSegments(a))
    .slice(0, MAX_SCRIPT_COUNT);
  const stem = getBaseName(script).replace(/\.py$/, "");
  const texts = await Promise.all(shellScripts.map((path) => project.read(path)));
  const found: Invocation[] = [];
  for (const path of shellScripts
    .filter((_, index) => texts[index]?.text.includes(stem))
    .slice(0, 2 * MAX_INVOCATION_COUNT)) {
    found.push(...(await readScriptInvocations(path, script, project)));
  }
  return found;
}

/**
 * Assumes that the shell script `path` runs in the directory of `script`, unless it refers to `script` from the
 * workspace root.
 */
async function readScriptInvocations(path: string, script: string, project: AnalysisContext): Promise<Invocation[]> {
  const readFromDirectory = async (cwd: string | undefined): Promise<Invocation[]> =>
    (await readInvocations({ command: `bash '${path}'`, cwd }, project, script)).filter((one) => one.script === script);
  const root = findRoot(project.workspace.roots, path);
  const directories = [getDirectoryName(path), getDirectoryName(getDirectoryName(path)), getDirectoryName(script)];
  const siblingScript = await findFile(getBaseName(script), directories, project);
  const cwd = siblingScript ? getDirectoryName(siblingScript) : root;
  const localInvocations = await readFromDirectory(cwd);
  if (cwd === root || localInvocations.some((invocation) => executesScript(invocation, script)))
    return localInvocations;
  const rootInvocations = await readFromDirectory(root);
  return rootInvocations.some((invocation) => executesScript(invocation, script)) ? rootInvocations : localInvocations;
}

async function searchMakefile(script: string, { run }: RunQuery, project: AnalysisContext): Promise<Invocation[]> {
  const cwd = findRoot(project.workspace.roots, script);
  // Where the command names a target, the others did not run.
  if (cwd === undefined || /^make\b/.test(run.command ?? "")) return [];
  const stem = getBaseName(script).replace(/\.py$/, "");
  const targets = (await listMakeTargets(cwd, project))
    .filter(({ recipe }) => recipe.includes(stem))
    .slice(0, MAX_INVOCATION_COUNT);
  const found = await Promise.all(
    targets.map(({ name }) => readInvocations({ command: `make ${name}`, cwd }, project, script)),
  );
  return found.flat().filter((invocation) => invocation.script === script);
}
