import type { Invocation } from "../../../invocation/read-invocation.ts";
import { parseDuration } from "../../../scheduler/job.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { proposeForInvocations } from "../../propose/invocations.ts";
import { estimateTimeLimit, formatDuration } from "./time-estimate.ts";

const DIRECTIVE = /^#(?:PBS|BSUB)\s/m;
const TIME_VALUE = /(?<=\bwalltime=|^#BSUB.{0,200}\s-W {0,8})\d{1,7}(?::\d{1,2}){0,2}/g;
const MEMORY_VALUE = /(?<=\bp?v?mem=|^#BSUB.{0,200}\s-M {0,8})\d{1,12}(?![\d.])/g;

type ResizeLimit = (value: string, line: string) => { value: string; detail: string } | RemedyCandidate;

export const directiveTime: RemedyProvider = {
  id: "directive-time",
  description: "Sizes `#PBS -l walltime` or `#BSUB -W` from the progress in the log",
  preconditions: { omitted: "Under SLURM", unsafe: "The command line sets resources too" },
  cost: "The job may wait longer, and the queue may refuse it.",
  getAdvice: () => ({ title: "Request more wall time", detail: "Raise `#PBS -l walltime` or `#BSUB -W`." }),
  propose: (context) =>
    proposeDirectives(TIME_VALUE, "time", context, (value, line) => {
      // LSF's `[H:]M` has the arithmetic of SLURM's `M:S`, in minutes. PBS has `[[H:]M:]S`.
      const unit = line.startsWith("#BSUB") ? 60 : 1;
      const hasFields = value.includes(":");
      const amount = hasFields ? (parseDuration(value) ?? 0) : Number(value);
      const estimate = estimateTimeLimit(amount * unit, context);
      if ("action" in estimate) return estimate;
      const raised = estimate.seconds / unit;
      return { value: hasFields ? formatDuration(raised, value) : String(raised), detail: estimate.detail };
    }),
};

export const directiveMemory: RemedyProvider = {
  id: "directive-memory",
  description: "Doubles `#PBS -l mem`, or `#BSUB -M` with `rusage[mem]`",
  preconditions: { omitted: "Under SLURM", unsafe: "The command line sets resources too" },
  cost: "The job may wait longer, or exceed what a node has. If memory leaks, it only fails later.",
  propose: (context) =>
    proposeDirectives(MEMORY_VALUE, "memory", context, (value) => ({
      value: String(Number(value) * 2),
      detail: "The scheduler ends a job that takes more host memory than it requested.",
    })),
};

function proposeDirectives(
  pattern: RegExp,
  resource: string,
  context: RemedyContext,
  resizeLimit: ResizeLimit,
): Promise<RemedyCandidate[] | undefined> {
  const prefix = context.incident.error.text.includes("TERM_") ? "#BSUB" : "#PBS";
  return proposeForInvocations(DIRECTIVE, context, async ({ shellScripts, launchers }: Invocation) => {
    const isOverridden = launchers.some(
      ({ name, options }) => /^[bq]sub$/.test(name) && options.some(({ text }) => /^-[lWMR]/.test(text)),
    );
    for (const file of shellScripts) {
      const lines = (await context.project.read(file))?.text.split("\n") ?? [];
      const limits = lines.flatMap((text, lineIndex) =>
        [...(text.startsWith(prefix) ? text.matchAll(pattern) : [])].map(({ 0: value, index }) => ({
          value,
          resized: resizeLimit(value, text),
          start: { line: lineIndex + 1, column: index + 1 },
          end: { line: lineIndex + 1, column: index + 1 + value.length },
        })),
      );
      const [first] = limits;
      if (!first) continue;
      if ("action" in first.resized) return [first.resized];
      const edits = limits.flatMap(({ resized, start, end }) =>
        "value" in resized ? { file, start, end, text: resized.value } : [],
      );
      const action = `Raise the ${resource} limit from ${first.value} to ${first.resized.value}`;
      const reason = isOverridden && "An option on the command line may override this directive.";
      return [addUnconfirmed({ action, detail: first.resized.detail, edits }, reason)];
    }
    return [];
  });
}
