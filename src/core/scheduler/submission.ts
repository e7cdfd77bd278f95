import { listLogPatterns } from "../invocation/job-logs.ts";
import { quoteWord } from "../invocation/quote.ts";
import { getSbatchDirectives, splitShortOptions } from "../invocation/script-options.ts";
import { createWord, getOptionValue, type ShellWord } from "../invocation/word.ts";
import { getRelativePath, resolve } from "../workspace/paths.ts";
import type { SlurmJob } from "./job.ts";

/** Returns the words of the command that submitted `job`. SLURM records them without their quotes. */
export function getSubmitWords({ submitLine, scriptCommand, workingDirectory = "/" }: SlurmJob): string[] | undefined {
  const line = submitLine ?? (scriptCommand && `sbatch ${getRelativePath([workingDirectory], scriptCommand)}`);
  if (!line) return undefined;
  const [, head = line, wrapped] = /^(.{1,4096}? --wrap)[ =](.*)$/.exec(line) ?? [];
  return [...head.split(" ").filter(Boolean), ...(wrapped === undefined ? [] : [wrapped])];
}

/** Returns the directives of `scriptText`, followed by the command's own options, which take precedence. */
export function listJobOptions(job: SlurmJob, scriptText = ""): ShellWord[] {
  const state = { cwd: "/", variables: new Map(), exported: new Set<string>(), positional: [], isUncertain: false };
  const words = getSubmitWords(job) ?? [];
  const options = words.slice(0, findScriptIndex(words)).map((text) => createWord([{ text }], { start: 0, end: 0 }));
  return [...getSbatchDirectives({ text: scriptText }, state), ...splitShortOptions(options)];
}

/** Returns the absolute path of the batch script, if the job has one. */
export function getScriptPath(job: SlurmJob): string | undefined {
  const words = getSubmitWords(job) ?? [];
  const name = job.scriptCommand?.split(" ")[0] ?? words[findScriptIndex(words)];
  return name && resolve(job.workingDirectory ?? "/", name);
}

/** Returns the paths of standard output and standard error. Placeholders are expanded in directories too. */
export function getLogPaths(job: SlurmJob, options: ShellWord[]): string[] {
  const [arrayId, taskId] = job.id.split("_");
  const values: Record<string, string | undefined> = {
    "%": "%",
    A: arrayId,
    a: taskId,
    j: job.rawId,
    J: job.rawId,
    N: /^[^,[]*(?:\[\d+)?/.exec(job.nodeList ?? "")?.[0].replace("[", ""),
    n: "0",
    s: "batch",
    t: "0",
    u: job.user,
    x: job.name,
  };
  const expandPlaceholder = (text: string, width: string, letter: string): string => {
    const value = values[letter] ?? text;
    return /^\d+$/.test(value) ? value.padStart(Number(width), "0") : value;
  };
  const patterns = job.logPatterns?.length ? job.logPatterns : listLogPatterns(options, taskId !== undefined);
  const paths = patterns.map((pattern) => pattern.replace(/%(\d{0,2})([a-z%])/gi, expandPlaceholder));
  return [...new Set(paths.map((path) => resolve(job.workingDirectory ?? "/", path)))];
}

/** Returns the command that submits `job` again. With `taskIds`, it submits only those tasks of the array. */
export function formatSubmitCommand(job: SlurmJob, options: ShellWord[], taskIds: string[] = []): string | undefined {
  const words = getSubmitWords(job);
  if (!words || taskIds.length === 0) return words?.map(quoteWord).join(" ");
  const scriptIndex = findScriptIndex(words);
  const isArrayOption = (word: string, index: number): boolean =>
    index < scriptIndex && (/^(?:-a|--array)/.test(word) || /^(?:-a|--array)$/.test(words[index - 1] ?? ""));
  const [program = "sbatch", ...rest] = words.filter((word, index) => !isArrayOption(word, index));
  const throttle = /%\d+$/.exec(getOptionValue(options, "--array", "-a")?.text ?? "")?.[0] ?? "";
  return [program, `--array=${taskIds.join(",")}${throttle}`, ...rest].map(quoteWord).join(" ");
}

/** The options of `sbatch` that take no separate value. */
const FLAG =
  /^(?:-[hHkOQsvW]+|--(?:parsable|hold|wait|quiet|verbose|exclusive|(?:no-)?requeue|no-kill|overcommit|oversubscribe|contiguous|spread-job|use-min-nodes|get-user-env|ignore-pbs|nice|reboot))$/;

/** Returns the index of the first operand, or the length of `words` if there is none. */
function findScriptIndex(words: string[]): number {
  let index = 1;
  for (let word = words[index]; word?.startsWith("-"); word = words[index])
    index += /^(?:-[a-z]|--[\w-]+)$/i.test(word) && !FLAG.test(word) ? 2 : 1;
  return Math.min(index, words.length);
}
