import { getExtension, normalize, resolve } from "../workspace/paths.ts";
import {
  findProgramIndex,
  isPython,
  isShell,
  isShellScript,
  getProgramName,
  UTILITIES,
  stripWrappers,
} from "./programs.ts";
import { splitCommands, getTokenText } from "../syntax/shell-tokens.ts";

export interface CommandInfo {
  /**
   * `viewer` displays a log. `connection` runs other commands, possibly remotely. `mention` prints text that may quote
   * an error, such as a diff or source code. Only `run` and `submission` may be rerun.
   */
  kind: "run" | "viewer" | "connection" | "mention" | "submission";
  /** The logs that a viewer reads. They may be globs. Paths are absolute when the working directory is known. */
  reads: string[];
  /** The files that output is redirected to. */
  writes: string[];
  /** The subset of `writes` that is opened for appending. */
  appends: string[];
  /** It only runs package managers. */
  tooling: boolean;
  /** It keeps showing a file as it grows. */
  follows: boolean;
  background: boolean;
  /** The Python or shell script, or the module, that it names. */
  script?: string;
}

/** Longer lines are pasted data, and only their start is read. */
const MAX_COMMAND_LENGTH = 64 * 1024;

/** Classifies `command` from its text alone. */
export function describeCommand(command: string, cwd?: string): CommandInfo {
  const steps: Partial<CommandInfo>[] = [];
  let directory = cwd;
  let isPiped = false;
  const toPath = (path: string): string =>
    directory && !/^[~$]/.test(path) ? resolve(directory, path) : normalize(path);
  for (const { tokens, redirects, next } of splitCommands(command, 0, Math.min(command.length, MAX_COMMAND_LENGTH))) {
    const all = tokens.map((token) => ({ text: getTokenText(command, token) }));
    const [program = "", ...args] = stripWrappers(all).map(({ text }) => text);
    const name = getProgramName(program);
    const getRedirectTargets = (pattern: RegExp): string[] =>
      redirects.filter(({ operator }) => pattern.test(operator)).map(({ target }) => getTokenText(command, target));
    const teeFiles = /^(?:tee|tee-object|out-file)$/i.test(name) ? args.filter((arg) => !arg.startsWith("-")) : [];
    const writes = [
      ...getRedirectTargets(/>\|?$/),
      ...getRedirectTargets(/>&$/).filter((target) => !/^[\d-]$/.test(target)),
      ...teeFiles,
    ];
    const nohup = all.some(({ text }) => text === "nohup") && writes.length === 0 && next !== "|" ? ["nohup.out"] : [];
    const appends = [
      ...getRedirectTargets(/>>$/),
      ...(args.some((arg) => /^-(?:a|-?append)$/i.test(arg)) ? teeFiles : []),
      ...nohup,
    ];
    const toFiles = (paths: string[]): string[] => paths.filter((path) => !NO_FILE.test(path)).map(toPath);
    const step = describeStep(program, [...args, ...getRedirectTargets(/^<$/)], isPiped);
    steps.push({
      ...step,
      reads: step.reads?.map(toPath),
      // `echo $! > job.pid` writes no output of the program.
      writes: /^(?:echo|printf)$/.test(name) ? [] : toFiles([...writes, ...nohup]),
      appends: toFiles(appends),
      tooling: TOOLING.test([isPython(name) ? "python" : name, ...args].join(" ")),
      script: step.script && (/[./\\]/.test(step.script) && !args.includes("-m") ? toPath(step.script) : step.script),
      background: next === "&",
    });
    if (/^(?:cd|pushd|set-location)$/i.test(name) && args[0]) directory = toPath(args[0]);
    isPiped = next === "|" || next === "|&";
  }
  // The editor reports an empty line where it could not read the command.
  const fallbackKind = command.trim() === "" ? "connection" : "mention";
  const kind = PRECEDENCE.find((candidate) => steps.some((step) => step.kind === candidate)) ?? fallbackKind;
  const scripts = steps.flatMap((step) => step.script ?? []);
  return {
    kind,
    reads: steps.flatMap((step) => step.reads ?? []),
    writes: kind === "run" ? steps.flatMap((step) => step.writes ?? []) : [],
    appends: kind === "run" ? steps.flatMap((step) => step.appends ?? []) : [],
    tooling: kind === "run" && steps.every((step) => step.tooling || step.kind !== "run"),
    follows: steps.some((step) => step.follows),
    background: steps.some((step) => step.background),
    script: scripts.find((script) => /train/i.test(getProgramName(script))) ?? scripts.at(-1),
  };
}

const PRECEDENCE = ["connection", "submission", "run", "viewer"] as const;
const NO_FILE = /^(?:\/dev\/|\$null$|nul$)/i;
const TOOLING =
  /^(?:pip[\dx]?|python -m (?:pip|venv)|npm|yarn|apt|apt-get|brew|(?:uv|conda|mamba|micromamba|poetry|pixi|pdm) (?!run))\b/;
const VIEWERS = /^(?:[zb]?cat|bzcat|xzcat|tac|tail|head|z?less|more|nl|strings|type|get-content|gc|multitail|lnav)$/i;
const SEARCH_TOOLS = /^(?:[zef]?grep|rg|ag|ack|sed|awk|select-string|sls|findstr)$/i;
const TEXT_TOOLS = /^(?:git|gh|hg|svn|diff|colordiff|delta|patch|n?vim?|nano|emacs|code|man|history|pydoc3?|jq)$/;
const REMOTE_SHELLS = /^(?:ssh|mosh|autossh|tmux|screen|zellij|byobu|su|wsl|sattach|salloc|telnet)$/;
const CONTAINERS = /^(?:docker|docker-compose|podman|nerdctl|kubectl|oc|singularity|apptainer|enroot)$/;
const SOURCE =
  /^\.(?:py[ix]?|ipynb|md|rst|[ch](?:pp|c)?|cuh?|[jt]sx?|rs|go|java|(?:ba|z)?sh|ya?ml|toml|html|diff|patch)$/;

function describeStep(program: string, args: string[], isPiped: boolean): Partial<CommandInfo> {
  const name = getProgramName(program);
  const operands = args.filter((arg) => !arg.startsWith("-"));
  if (startsOtherPrograms(name, args)) return { kind: "connection" };
  if (name === "watch") {
    const [inner = "", ...rest] = operands.flatMap((arg) => arg.split(" ")).filter((arg) => !/^[\d.]*$/.test(arg));
    return { ...describeViewer(inner, rest), follows: true };
  }
  if (VIEWERS.test(name) || SEARCH_TOOLS.test(name)) return isPiped ? {} : describeViewer(name, args);
  if (name === "train-doctor" || TEXT_TOOLS.test(name) || UTILITIES.has(name) || name === "") return {};
  if (/^(?:conda|mamba|micromamba|source|\.)$/.test(name) && /(?:activate|[./]\w{0,12}rc)$/.test(operands[0] ?? ""))
    return {};
  if (isPiped && /^(?:tee-object|out-file|cut|uniq|tr|ts|xargs|column)$/i.test(name)) return {};
  if (name === "journalctl" || name === "dmesg" || (CONTAINERS.test(name) && operands.includes("logs"))) {
    return { kind: "viewer", follows: args.includes("-f") || args.includes("--follow") };
  }
  const script = findScript([program, ...args]);
  if (name === "sbatch" || name === "qsub") return { kind: "submission", script: script ?? operands.at(-1) };
  const isInteractive =
    (/^(?:(?:ba|z|da)?sh|fish|pwsh|powershell|cmd)$/.test(name) || isPython(name)) && operands.length === 0;
  const opensShell = (operands.at(-1) === "shell" || args.includes("--pty")) && !script;
  const isContainer = CONTAINERS.test(name) && (!script || !/^(?:singularity|apptainer)$/.test(name));
  if (REMOTE_SHELLS.test(name) || isContainer || (isInteractive && !isPiped) || opensShell)
    return { kind: "connection" };
  return { kind: "run", script: script ?? (isShell(name) && !args.includes("-c") ? operands[0] : undefined) };
}

/** Returns whether the program is a sweep agent, or a utility that starts a program for each input. */
function startsOtherPrograms(name: string, args: string[]): boolean {
  if (name === "wandb") return args[0] === "agent";
  const repeats = name === "xargs" || name === "watch" || (name === "find" && args.includes("-exec"));
  return repeats && args.some((arg) => isPython(getProgramName(arg)) || /^(?:torchrun|sbatch|(?:ba)?sh)$/.test(arg));
}

function describeViewer(name: string, args: string[]): Partial<CommandInfo> {
  const isSearch = SEARCH_TOOLS.test(name);
  const takesValue = isSearch
    ? /^-(?:[ABCmgte]|-(?:include|exclude|glob|type)|Pattern|Context)$/
    : /^-(?:[ncs]|Tail|TotalCount)$/;
  const operands = args.filter((arg, index) => !/^[-+]/.test(arg) && !takesValue.test(args[index - 1] ?? ""));
  const files = isSearch && !args.includes("-e") && !args.includes("-Pattern") ? operands.slice(1) : operands;
  const isRecursive =
    isSearch && (/^(?:rg|ag|ack)$/.test(name) || args.some((arg) => /^-[a-z]{0,5}r/i.test(arg) && name !== "sed"));
  const isLog = (file: string): boolean =>
    !SOURCE.test(getExtension(file)) && (!isRecursive || /log|\.(?:out|err|txt)$|slurm/i.test(file));
  const reads = files.filter(isLog);
  if (reads.length === 0 || !(isSearch || VIEWERS.test(name))) return {};
  const follows = !isSearch && args.some((arg) => /^(?:-[a-z\d]{0,5}f|--follow|-wait$|\+F$)/i.test(arg));
  return { kind: "viewer", reads, follows };
}

function findScript(words: string[]): string | undefined {
  for (let rest = words, index; (index = findProgramIndex(rest)) !== -1; rest = rest.slice(index + 1)) {
    const word = rest[index] ?? "";
    if (word.endsWith(".py") || isShellScript(word)) return word;
    if (
      word.startsWith("-") &&
      !/^(?:torch\.distributed|debugpy|pdb|cProfile|accelerate)/.test(rest[index + 1] ?? "")
    ) {
      return rest[index + 1];
    }
  }
  return undefined;
}
