import type { Invocation } from "../../../invocation/read-invocation.ts";
import { parseMemorySize } from "../../../scheduler/job.ts";
import { formatBytes } from "../../../text/bytes.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { findSlurmLimits, proposeLimit, type ParsedLimit } from "./slurm-limits.ts";
import { proposeForInvocations } from "../../propose/invocations.ts";
import { addUnconfirmedToAll } from "../../propose/candidates.ts";

const DETAIL = "SLURM ends a job that takes more host memory than it asked for.";
/** The job was killed at its peak, so it needs more than that. */
const PEAK_MARGIN = 2;

export const slurmMemory: RemedyProvider = {
  id: "slurm-memory",
  description:
    "Sizes `--mem`, `--mem-per-cpu` or `--mem-per-gpu`, of the job or of `srun`, from the measured peak, and the other where it would follow",
  preconditions: {
    omitted: "Under LSF or PBS",
    unsafe: "The log does not name the memory limit, or `sbatch` and `srun` use different options",
  },
  cost: "The job may wait longer, or exceed what a node has. If memory leaks, it only fails later.",
  getAdvice: () => ({ title: "Ask SLURM for more memory", detail: `Raise \`#SBATCH --mem\`. ${DETAIL}` }),
  propose: (context) => proposeForInvocations(/^#SBATCH/m, context, (launch) => raiseLimit(launch, context)),
};

async function raiseLimit(launch: Invocation, context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const { job, step } = findSlurmLimits(launch, [["--mem"], ["--mem-per-cpu"], ["--mem-per-gpu"]], parseMemory);
  // A step cannot have more memory than its job, so its own limit is reached first.
  const [reached, other] = step && step.amount !== Infinity ? [step, job] : [job ?? step];
  if (reached?.amount === Infinity) return undefined;
  const reason = context.request.onlyIfFound && "The log does not show that the job reached its memory limit.";
  if (!reached) return [];
  const { error, symptoms } = context.incident;
  const logged = [error, ...symptoms]
    .map(({ text }) => /memory limit \((\d{1,18}) > (\d{1,18})\)/.exec(text))
    .find(Boolean);
  const { peakMemoryBytes = Number(logged?.[1] ?? 0), maxMemoryBytes = Infinity } = context.query.run.job ?? {};
  // The number of CPUs or GPUs that multiplies the other options is unknown.
  const isPerNode = reached.option === "--mem";
  const limitBytes = isPerNode ? reached.amount : Number(logged?.[2] ?? Infinity);
  const peak = peakMemoryBytes > 0 ? ` Its measured peak was ${formatBytes(peakMemoryBytes)}.` : "";
  if (Math.max(reached.amount, peakMemoryBytes) >= maxMemoryBytes) {
    const detail = `The partition's largest node has ${formatBytes(maxMemoryBytes)}.${peak}`;
    return [{ action: "Use less host memory, or another partition", detail }];
  }
  const { memoryLimitBytes = job?.amount } = context.query.run.job ?? {};
  const overrideReason =
    job && memoryLimitBytes !== job.amount && "The job ran with another memory limit than this value.";
  const target = Math.min(maxMemoryBytes, reached.amount * PEAK_MARGIN * Math.max(1, peakMemoryBytes / limitBytes));
  return addUnconfirmedToAll(
    await proposeLimit(reached, other, target, DETAIL + peak, context, maxMemoryBytes),
    reason,
    overrideReason,
  );
}

/** Returns the `amount` in bytes. Zero asks for all of the node's memory. */
function parseMemory(text: string): ParsedLimit | undefined {
  const amount = parseMemorySize(text);
  if (amount === undefined) return undefined;
  const unit = text.replace(/^[\d.]+/, "");
  // Rounding down keeps the value within the node's memory.
  const format = (bytes: number): string => {
    const count = Math.floor(bytes / (parseMemorySize(`1${unit}`) ?? 1));
    return count > Number.parseFloat(text) ? `${count}${unit}` : `${Math.floor(bytes / 1024 ** 2)}M`;
  };
  return amount === 0 ? { amount: Infinity } : { amount, format };
}
