import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { readInvocation } from "./read-invocation.ts";

const REASONS: [RegExp, string][] = [
  [
    /\bpython[\d.]{0,5}(?:\.exe)?(?: -[a-zA-Z]{1,8}){0,4}? -[bBOPqsu]{0,4}[IES]/,
    "Python's flags `-I`, `-E` and `-S` skip it. Remove the flag for this run",
  ],
  [
    /(?:^|[\s;&|(])(?:ssh|docker|podman|kubectl|apptainer|singularity) /,
    "the program runs on another host or in a container, which does not inherit `PYTHONPATH`. Run `train-doctor run --inspect` there",
  ],
  [
    /(?:^|[\s;&|(])(?:sudo |env -i |unset PYTHONPATH|module purge)|--export[= ](?!ALL)/,
    "the environment is reset before Python starts. Put `train-doctor run --inspect --` directly before the program",
  ],
];
const DEFAULT_REASON =
  "the program did not import PyTorch, its standard error was redirected, or a wrapper changed `PYTHONPATH`";

/** Returns why a run that was started with the probe printed no record, as far as its command and script show. */
export async function explainMissingProbe(run: RunContext, project: AnalysisContext): Promise<string> {
  const file = (await readInvocation(run, project)).program?.range?.file;
  const script = file === undefined ? "" : ((await project.read(file))?.text ?? "");
  const lines = [run.command ?? "", ...script.split("\n").filter((line) => !/^\s*#(?!SBATCH)/.test(line))];
  const replacesPath = lines.some((line) => line.includes("PYTHONPATH=") && !/\$\{?PYTHONPATH/.test(line));
  const reason =
    REASONS.find(([pattern]) => lines.some((line) => pattern.test(line)))?.[1] ??
    (replacesPath
      ? "the command or its script replaces `PYTHONPATH`. Append `:$PYTHONPATH` to that value"
      : DEFAULT_REASON);
  return `The inspection probe reported nothing: ${reason}.`;
}
