import { createUnionPattern, createPrefixPattern } from "../../text/patterns.ts";

/** Returns whether `text` is a logger line, a progress bar, a prompt, a metric or a native error. */
export function isOtherOutput(text: string): boolean {
  const start = text.trimStart().slice(0, START_LENGTH);
  return STARTS.test(start) || MARKS.test(start);
}

/** Returns whether `text` is a progress bar with no trailing text. */
export function isProgressBar(text: string): boolean {
  return text.includes("%|") && text.trimEnd().endsWith("]");
}

const START_LENGTH = 240;

const STARTS = createPrefixPattern([
  /\[?\d{2,4}[-/.]\d\d[-/. ]\d\d/,
  /\[?\d\d:\d\d:\d\d/,
  /\[?[IWEF](?:\d{3,4} | \w+\.c)/,
  /\[?(?:INFO|DEBUG|WARN(?:ING)?|ERROR|CRITICAL|FATAL)\b/,
  /(?:wandb|srun|sbatch|slurmstepd[\w-]*|mpirun|make|bash|sh|zsh|fish|Warning)(?:\[\d+\])?: /,
  /Killed|Terminated|Aborted|Segmentation fault|Bus error|Illegal instruction|Floating point exception/,
  /Process finished with|Primary job|THCudaCheck|pdsh@|##\[|In \[\d*\]|>>> |\^C/,
  /(?:\([^()]{1,60}\) ?)?(?:\[?[\w.-]{1,64}@[\w.-]{1,64}[: ]|PS [A-Z/]|[A-Z]:\\[^>]*>|[$%❯➜] )/,
  /\{['"]\w*(?:loss|epoch|step)/,
  /(?:[Ee]poch|EPOCH|[Ss]tep|[Ii]ter(?:ation)?|[Bb]atch)[ :=[]{1,8}\d/,
  /[Rr]etry|[Ff]alling back|[Ss]kipping|[Rr]estarting|[Rr]esuming|[Rr]educing|[Tt]rying again/,
]);

const MARKS = createUnionPattern([
  /\d%\||\dit\/s|\ds\/it|━━/,
  /\b[Ll]oss[ :=]{1,3}(?:\d|nan)/,
  /:\d+: \w*Warning: /,
  /: line \d+: /,
  /\] Assertion `/,
  / NCCL (?:INFO|WARN) /,
  / exited with (?:exit )?code \d+$/,
  /\[(?:INFO|WARNING|ERROR)\]| - (?:INFO|WARNING|ERROR) - /,
  /\b(?:[Rr]etrying|[Ff]alling back) /,
]);
