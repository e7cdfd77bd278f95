import { resolve } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { findFile } from "./find-path.ts";
import { findProgramIndex, isAssignment, isPython, LAUNCHERS, getProgramName, stripWrappers } from "./programs.ts";
import type { Invocation } from "./invocation.ts";
import { getOptionValue, sliceWord, type ShellWord } from "./word.ts";

const MODULE_LAUNCHERS = new Map(
  Object.entries({
    "torch.distributed.run": "torchrun",
    "torch.distributed.launch": "torchrun",
    "accelerate.commands.launch": "accelerate",
    "deepspeed.launcher.runner": "deepspeed",
    "paddle.distributed.launch": "paddle",
    debugpy: "debugpy",
    pdb: "pdb",
    ipdb: "pdb",
    cProfile: "cProfile",
  }),
);

/**
 * Strips leading assignments, wrappers, launchers and the interpreter from `command`, and records them in `invocation`.
 * Returns the rest, starting with the script, module or program. It is empty when nothing is started.
 */
export function stripLaunchers(command: ShellWord[], invocation: Invocation): ShellWord[] {
  let words = command;
  for (let before; before !== words;) {
    before = words;
    const unwrapped = stripWrappers(words);
    for (const word of words.slice(0, words.length - unwrapped.length).filter(({ text }) => isAssignment(text))) {
      const equals = word.text.indexOf("=");
      invocation.env.set(word.text.slice(0, equals), sliceWord(word, equals + 1));
    }
    const [first, ...rest] = unwrapped;
    if (!first) return [];
    const name = getProgramName(first.text);
    // An interpreter in a variable, as in `$PYTHON train.py`, is known by what follows it.
    const isUnknown = first.text.startsWith("$") && !/\.\w+$/.test(first.text) && rest.length > 0;
    if (first.text === "-m" || first.text === "--module") words = stripModule(rest, invocation);
    else if (isPython(name)) words = stripInterpreter(rest);
    else if (LAUNCHERS.has(name) || isUnknown) words = stripLauncher(name, first, rest, invocation);
    else return unwrapped;
    if (invocation.module !== undefined) return words;
  }
  return words;
}

function stripModule([module, ...rest]: ShellWord[], invocation: Invocation): ShellWord[] {
  if (!module) return [];
  const launcher = MODULE_LAUNCHERS.get(module.text);
  if (launcher) return stripLauncher(launcher, module, rest, invocation);
  invocation.module = module.text;
  return [module, ...rest];
}

function stripInterpreter(words: ShellWord[]): ShellWord[] {
  const operandIndex = words.findIndex(
    ({ text }, index) =>
      /^-[cm]$/.test(text) || !(text.startsWith("-") || /^-[WX]$/.test(words[index - 1]?.text ?? "")),
  );
  return operandIndex === -1 || words[operandIndex]?.text === "-c" ? [] : words.slice(operandIndex);
}

function stripLauncher(name: string, first: ShellWord, words: ShellWord[], invocation: Invocation): ShellWord[] {
  const hasVerb = /^(?:launch|run|exec)$/.test(words[0]?.text ?? "");
  const rest = hasVerb ? words.slice(1) : words;
  const found = findProgramIndex(rest.map(({ text }) => text));
  const isInstalled = hasVerb || name === "srun";
  const operandIndex = found === -1 && isInstalled ? rest.findIndex((_, index) => isOperand(rest, index)) : found;
  if (operandIndex === -1) return [];
  const options = rest.slice(0, operandIndex);
  invocation.launchers.push({ name, word: (hasVerb ? words[0] : undefined) ?? first, options });
  const directory = getOptionValue(options, "--directory", "--cwd", "--chdir");
  if (directory) invocation.cwd = resolve(invocation.cwd, directory.text);
  // In `torchrun -m --nnodes 1 package.train` the flag is not adjacent to the module.
  if (!/^(?:-m|--module)$/.test(rest[operandIndex]?.text ?? "")) return rest.slice(operandIndex);
  const module = rest.findIndex(
    (word, index) =>
      index > operandIndex && (index === operandIndex + 1 ? !word.text.startsWith("-") : isOperand(rest, index)),
  );
  options.push(...rest.slice(operandIndex + 1, Math.max(module, 0)));
  return module === -1 ? [] : stripModule(rest.slice(module), invocation);
}

function isOperand(words: ShellWord[], operandIndex: number): boolean {
  return !words[operandIndex]?.text.startsWith("-") && !/^-[^=]+$/.test(words[operandIndex - 1]?.text ?? "");
}

export function findModule(invocation: Invocation, context: AnalysisContext): Promise<string | undefined> {
  const path = invocation.module?.replaceAll(".", "/") ?? "";
  const directories = [invocation.cwd, ...getPythonPath(invocation), resolve(invocation.cwd, "src")];
  return findFile(`${path}.py`, directories, context).then(
    (file) => file ?? findFile(`${path}/__main__.py`, directories, context),
  );
}

export function getPythonPath({ env, cwd }: Invocation): string[] {
  const entries = env.get("PYTHONPATH")?.text.split(/;|(?<!^\w):/) ?? [];
  return entries.filter((entry) => entry && !entry.includes("$")).map((entry) => resolve(cwd, entry));
}

const PROCESS_OPTIONS = ["--nproc-per-node", "--nproc", "--num-processes", "--num-gpus", "-np"];

/** Returns the total GPU count, if the command shows it. */
export function countGpus({ launchers, args, env, sbatch }: Invocation): number | undefined {
  const options = launchers.flatMap((launcher) => launcher.options);
  const getNumber = (words: ShellWord[], ...names: string[]): number | undefined =>
    Number(getOptionValue(words, ...names)?.text) || undefined;
  const countListedDevices = (word: ShellWord | undefined): number | undefined =>
    word && /^(?:[\w.-]+:)?\d[\d,]*$/.test(word.text) ? word.text.split(",").length : undefined;
  const listed = getOptionValue(args, "--gpus", "--devices", "--device", "--gpu-ids");
  const perNode =
    getNumber(options, ...PROCESS_OPTIONS) ??
    countListedDevices(getOptionValue(options, "--include", "--gpu-ids")) ??
    getNumber(args, "--num-gpus") ??
    (listed?.text.includes(",") ? countListedDevices(listed) : undefined) ??
    countListedDevices(env.get("CUDA_VISIBLE_DEVICES")) ??
    (Number(getOptionValue(sbatch, "--gres", "--gpus-per-node", "--gpus")?.text.split(":").at(-1)) || undefined);
  const nodes = getNumber(options, "--nnodes", "--num-nodes") ?? getNumber(args, "--num-machines") ?? 1;
  return perNode && perNode * nodes;
}
