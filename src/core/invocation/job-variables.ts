import { getOptionValue, sliceWord, type ShellWord } from "./word.ts";

/** Adds to `env` the variables that `sbatch --export`, `bsub -env` or `qsub -v` passes to the job. */
export function exportJobVariables(words: readonly ShellWord[], env: Map<string, ShellWord>): void {
  const list = getOptionValue(words, "--export", "-env", "-v");
  if (!list) return;
  for (const { 0: assignment, 1: head = "", 2: name = "", index } of list.text.matchAll(/((?:^|,) ?(\w+)=)[^,]*/g)) {
    env.set(name, sliceWord(list, index + head.length, index + assignment.length));
  }
}
