import { isPythonSource } from "../syntax/parse.ts";
import { parseShell } from "../syntax/shell.ts";
import { MAX_SOURCE_LENGTH } from "../syntax/tree-sitter.ts";
import { getDirectoryName } from "../workspace/paths.ts";
import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { expandArgumentFiles } from "./argument-files.ts";
import { walkStatements, runWithStatusMask, type Body } from "./control-flow.ts";
import { parseCopyCommand, type FileCopy } from "./copies.ts";
import { findFile, findDirectory } from "./find-path.ts";
import { exportJobVariables } from "./job-variables.ts";
import { getMakeSteps } from "./make.ts";
import { findProgramIndex, isAssignment, isShell, getProgramName, UTILITIES } from "./programs.ts";
import { getSbatchDirectives, runKaldiParseOptions } from "./script-options.ts";
import { getEnvironment, type ShellState } from "./shell-state.ts";
import type { Invocation } from "./invocation.ts";
import { applyShellOptions, findStatusMask, isInformational } from "./status-mask.ts";
import { splitCommands } from "../syntax/shell-tokens.ts";
import { countGpus, findModule, stripLaunchers } from "./launchers.ts";
import { getOptionValue, sliceWord, createWord, type ShellWord } from "./word.ts";

const MAX_COMMANDS = 2000;
const MAX_DEPTH = 16;
const MAX_MAKE_COUNT = 8;
const MAX_COPIES = 100;
const NO_RANGE = { start: 0, end: 0 };

interface Shell {
  context: AnalysisContext;
  state: ShellState;
  functions: Map<string, Body>;
  /** What every program that this shell starts inherits. */
  inherited: Pick<Invocation, "launchers" | "shellScripts" | "sbatch" | "job">;
  depth: number;
  results: { invocations: Invocation[]; commandCount: number; makeCount: number; copies: FileCopy[] };
}

/** Statically interprets the command and its scripts. Returns the programs that they start. */
export async function interpretCommand(run: RunContext, context: AnalysisContext): Promise<Invocation[]> {
  const env = new Map(Object.entries(run.env ?? {}).map(([name, text]) => [name, createWord([{ text }], NO_RANGE)]));
  const results = { invocations: [], commandCount: 0, makeCount: 0, copies: [] };
  const shell = createChildShell({ ...createEmptyInvocation(run, context), env }, { context, results, depth: -1 });
  const text = run.command ?? "";
  // In a notebook a command starts with `!` or `%run`.
  const { statements } = parseShell(text.slice(0, MAX_SOURCE_LENGTH), /^\s*(?:!|%run\b)/.exec(text)?.[0].length);
  await runTree({ source: { text }, statements }, shell);
  return shell.results.invocations;
}

/** Returns an invocation in the run's working directory that names no program. */
export function createEmptyInvocation(run: RunContext, { workspace }: AnalysisContext): Invocation {
  const cwd = run.cwd ?? workspace.roots[0] ?? "/";
  return { args: [], cwd, env: new Map(), launchers: [], shellScripts: [], sbatch: [] };
}

async function runCommand(words: ShellWord[], shell: Shell): Promise<void> {
  const { state, context } = shell;
  if (shell.depth > MAX_DEPTH) return;
  const [first, ...rest] = words;
  const name = first?.text ?? "";
  const texts = rest.map(({ text }) => text);
  const body = shell.functions.get(name);
  if (words.every(({ text }) => isAssignment(text))) words.forEach((word) => assignVariable(word, state, false));
  else if (/^(?:export|declare|typeset|local|readonly)$/.test(name))
    rest.forEach((word) => assignVariable(word, state, name === "export"));
  else if (/^(?:cd|pushd|set-location)$/i.test(name))
    state.cwd = (await findDirectory(rest.at(-1)?.text ?? ".", state.cwd, context)) ?? state.cwd;
  else if (name === "set") applyShellOptions(texts, state);
  else if (name === "exit") state.mayHaveExited ||= rest[0]?.text === "0";
  else if (name === "shift") state.positional.splice(1, Number(rest[0]?.text ?? 1));
  else if (name === "eval") await runEval(rest, shell);
  else if (body)
    await runTree(body, { ...shell, state: { ...state, positional: [...state.positional.slice(0, 1), ...rest] } });
  else await startProgram(words, shell);
}

function runEval(words: ShellWord[], shell: Shell): Promise<void> {
  const isCompound = splitCommands(words.map(({ text }) => text).join(" ")).some(({ next }) => next !== "");
  const run = (): Promise<void> => runCommand(words.flatMap(resplitWord), shell);
  return runWithStatusMask(isCompound ? "overwritten" : undefined, shell.state, run);
}

function assignVariable(word: ShellWord, state: ShellState, isExport: boolean): void {
  const [head = "", name = "", append] = /^(\w+)(\+)?=?/.exec(word.text) ?? [];
  if (isExport) state.exported.add(name);
  if (!head.endsWith("=")) return;
  const earlier = (append && state.variables.get(name)?.[0]?.segments) || [];
  const segments = sliceWord(word, head.length).segments.map((segment) =>
    state.isUncertain ? { ...segment, isUncertain: true } : segment,
  );
  state.variables.set(name, [createWord([...earlier, ...segments], word.range)]);
}

/** Splits a command that was passed as one string into words. */
function resplitWord(word: ShellWord): ShellWord[] {
  return splitCommands(word.text).flatMap(({ tokens }) =>
    tokens.map(({ parts }) => {
      const segments = parts.flatMap((part) => sliceWord(word, part.start, part.end).segments);
      return createWord(segments, (segments.length === 1 ? segments[0]?.range : undefined) ?? word.range);
    }),
  );
}

async function startProgram(command: ShellWord[], shell: Shell): Promise<void> {
  const { state, context, inherited: outer } = shell;
  const program = command.find(({ text }) => !isAssignment(text));
  const invocation: Invocation = {
    ...outer,
    launchers: [...outer.launchers],
    args: [],
    cwd: state.cwd,
    env: getEnvironment(state),
    program,
    copies: shell.results.copies,
    statusMask: isInformational(command.map(({ text }) => text))
      ? "informational"
      : (state.statusMask ?? (state.mayHaveExited ? "conditional" : undefined)),
  };
  const [executable, ...args] = stripLaunchers(command, invocation);
  const name = getProgramName(executable?.text ?? "");
  if ((name === "cp" || name === "rsync") && !state.isUncertain)
    shell.results.copies = [...shell.results.copies, ...parseCopyCommand(args, invocation.cwd)].slice(-MAX_COPIES);
  if (!executable || UTILITIES.has(name)) return;
  if (/^(?:sbatch|bsub|qsub)$/.test(name)) exportJobVariables(args, invocation.env);
  if (name === "sbatch") return submitJob(executable, args, invocation, shell);
  if (name === "bsub" || name === "qsub") {
    const index = findProgramIndex(args.map(({ text }) => text));
    invocation.launchers.push({ name, word: executable, options: args.slice(0, Math.max(0, index)) });
    return index === -1 ? undefined : startProgram(args.slice(index), createChildShell(invocation, shell));
  }
  if (name === "make" || name === "gmake") return runMake(args, invocation, shell);
  if (isShell(name)) return runShell(name, args, invocation, shell);
  const file = await findExecutable(executable, invocation, context);
  const text = file && (await context.read(file))?.text;
  if (file && text && !isPythonSource(file, text)) return runFile(file, args, invocation, shell);
  invocation.args = await expandArgumentFiles(args, invocation.cwd, context);
  shell.results.invocations.push({
    ...invocation,
    isUncertain: state.isUncertain,
    script: file,
    executable,
    gpuCount: countGpus(invocation),
  });
}

async function runMake(words: ShellWord[], invocation: Invocation, shell: Shell): Promise<void> {
  if ((shell.results.makeCount += 1) > MAX_MAKE_COUNT) return;
  for (const { lines, cwd, env, ignoresErrors } of await getMakeSteps(words, invocation, shell.context)) {
    const statusMask = invocation.statusMask ?? (ignoresErrors ? "overwritten" : undefined);
    const recipeShell = createChildShell({ ...invocation, cwd, env, statusMask }, shell);
    for (const source of lines) await runTree({ source, statements: parseShell(source.text).statements }, recipeShell);
  }
}

/** Searches the working directory, then the calling script's directory, then the workspace roots. */
async function findExecutable(
  { text }: ShellWord,
  invocation: Invocation,
  context: AnalysisContext,
): Promise<string | undefined> {
  const { cwd, shellScripts, module } = invocation;
  if (module !== undefined) return findModule(invocation, context);
  if (!/[./\\]/.test(text)) return undefined;
  return findFile(text, [cwd, ...shellScripts.slice(-1).map(getDirectoryName), ...context.workspace.roots], context);
}

async function runShell(name: string, words: ShellWord[], invocation: Invocation, shell: Shell): Promise<void> {
  const operandIndex = words.findIndex(
    ({ text }, index) => !/^[-+]/.test(text) && !/^-\w*o$/.test(words[index - 1]?.text ?? ""),
  );
  const [script, ...args] = operandIndex === -1 ? [] : words.slice(operandIndex);
  if (!script) return;
  if (getProgramName(script.text) === "parse_options.sh") return runKaldiParseOptions(shell.state);
  const options = words.slice(0, operandIndex).map(({ text }) => text);
  if (/^-\w*c$/.test(options.at(-1) ?? ""))
    return runString(script, createChildShell(invocation, shell, args, options));
  const file = await findFile(script.text, [invocation.cwd, ...shell.context.workspace.roots], shell.context);
  if (!file) return;
  if (name !== "source" && name !== ".") return runFile(file, args, invocation, shell, options);
  const tree = await readScript(file, shell.context);
  const inherited = { ...shell.inherited, shellScripts: [...invocation.shellScripts, file] };
  if (tree) await runTree(tree, { ...shell, inherited });
}

async function runString(word: ShellWord, shell: Shell): Promise<void> {
  const commands = splitCommands(word.text).map((command) => ({ ...command, type: "command" as const }));
  for (const [index, { tokens }] of commands.entries()) {
    const words = resplitWord(sliceWord(word, tokens[0]?.start ?? 0, tokens.at(-1)?.end));
    const statusMask = findStatusMask(commands, index, word.text, shell.state);
    await runWithStatusMask(statusMask, shell.state, () => runCommand(words, shell));
  }
}

async function submitJob(sbatch: ShellWord, words: ShellWord[], invocation: Invocation, shell: Shell): Promise<void> {
  const files = await Promise.all(words.map(({ text }) => findFile(text, [invocation.cwd], shell.context)));
  const isRedirect = (index: number): boolean => /^(?:-[oei]|--(?:output|error|input))$/.test(words[index]?.text ?? "");
  const operandIndex = files.findIndex((file, index) => file && !isRedirect(index - 1));
  const [file, options] = [files[operandIndex], operandIndex === -1 ? words : words.slice(0, operandIndex)];
  invocation.launchers.push({ name: "sbatch", word: sbatch, options });
  invocation.sbatch = options;
  invocation.job = { script: file, cwd: invocation.cwd };
  invocation.env.set("SLURM_SUBMIT_DIR", createWord([{ text: invocation.cwd }], sbatch.range));
  const before = shell.results.invocations.length;
  const wrapped = getOptionValue(options, "--wrap");
  if (wrapped) await runString(wrapped, createChildShell(invocation, shell));
  else if (file) await runFile(file, words.slice(operandIndex + 1), invocation, shell);
  // The job's options matter even when no program could be found in it.
  if (shell.results.invocations.length === before) shell.results.invocations.push(invocation);
}

/** `options` are those of the shell that was given `file`. Without them, its shebang line applies. */
async function runFile(
  file: string,
  args: ShellWord[],
  invocation: Invocation,
  shell: Shell,
  options?: string[],
): Promise<void> {
  const tree = await readScript(file, shell.context);
  if (!tree) return;
  invocation.shellScripts = [...invocation.shellScripts, file];
  if (invocation.shellScripts.length === 1 || invocation.job?.script === file)
    invocation.sbatch = [...getSbatchDirectives(tree.source, shell.state), ...invocation.sbatch];
  const positional = [createWord([{ text: file }], NO_RANGE), ...args];
  const shellOptions = options ?? /^#!.*/.exec(tree.source.text)?.[0].split(" ");
  await runTree(tree, createChildShell(invocation, shell, positional, shellOptions));
}

function createChildShell(
  invocation: Invocation,
  parent: Pick<Shell, "context" | "results" | "depth"> & Partial<Shell>,
  positional: ShellWord[] = [],
  options: string[] = [],
): Shell {
  const { launchers, shellScripts, sbatch, job, env, cwd, statusMask } = invocation;
  const variables = new Map([...env].map(([name, word]) => [name, [word]]));
  const isUncertain = parent.state?.isUncertain ?? false;
  const state = { cwd, variables, exported: new Set(env.keys()), positional, isUncertain, statusMask };
  applyShellOptions(options, state);
  const inherited = { launchers, shellScripts, sbatch, job };
  return { ...parent, state, functions: new Map(), inherited, depth: parent.depth + 1 };
}

function runTree({ source, statements }: Body, outer: Shell): Promise<void> {
  const shell = { ...outer, depth: outer.depth + 1 };
  const consumeBudget = (): boolean => shell.depth <= MAX_DEPTH && (shell.results.commandCount += 1) <= MAX_COMMANDS;
  return walkStatements(statements, { ...shell, source, consumeBudget, run: (words) => runCommand(words, shell) });
}

function readScript(file: string, context: AnalysisContext): Promise<Body | undefined> {
  return context.memoize(`parse shell ${file}`, async () => {
    const text = (await context.read(file))?.text;
    if (text === undefined || text.length > MAX_SOURCE_LENGTH) return undefined;
    return { source: { file, text }, statements: parseShell(text).statements };
  });
}
