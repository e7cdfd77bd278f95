import { getBaseName, resolve } from "../workspace/paths.ts";
import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { readInvocation } from "./read-invocation.ts";
import { getOptionValue, type ShellWord } from "./word.ts";

/** Returns the log paths of an `sbatch` job. `%j`, `%A` and `%a` stay unexpanded, since only Slurm knows them. */
export async function getJobLogPatterns(run: RunContext, context: AnalysisContext): Promise<string[]> {
  const { sbatch, job } = await readInvocation(run, context);
  if (!job) return [];
  const getOption = (long: string, short: string): string | undefined => getOptionValue(sbatch, long, short)?.text;
  const name = getOption("--job-name", "-J") ?? getBaseName(job.script ?? "wrap");
  const directory = resolve(job.cwd, getOption("--chdir", "-D") ?? ".");
  const patterns = listLogPatterns(sbatch, getOption("--array", "-a") !== undefined);
  return patterns.map((pattern) => resolve(directory, pattern.split("%x").join(name)));
}

/** Returns the `--output` and `--error` patterns in `options`, or their default. */
export function listLogPatterns(options: ShellWord[], isArray: boolean): string[] {
  const output = getOptionValue(options, "--output", "-o")?.text ?? (isArray ? "slurm-%A_%a.out" : "slurm-%j.out");
  return [...new Set([output, getOptionValue(options, "--error", "-e")?.text ?? output])];
}
