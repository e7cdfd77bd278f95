import type { Invocation } from "../../../invocation/read-invocation.ts";
import { parseDuration } from "../../../scheduler/job.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { addUnconfirmedToAll } from "../../propose/candidates.ts";
import { proposeForInvocations } from "../../propose/invocations.ts";
import { findSlurmLimits, proposeLimit, type ParsedLimit } from "./slurm-limits.ts";
import { estimateTimeLimit, formatDuration } from "./time-estimate.ts";

export const slurmTime: RemedyProvider = {
  id: "slurm-time",
  description:
    "Sizes `--time`, of the job or of `srun`, from the progress in the log and within the partition's limit, and the other where it would follow",
  preconditions: {
    omitted: "Under LSF or PBS",
    unsafe: "The other limit cannot be changed, or the job ran with another limit",
  },
  cost: "The job may wait longer, and the partition may refuse it. It starts from the beginning unless it resumes from a checkpoint.",
  getAdvice: () => ({
    title: "Ask SLURM for more time",
    detail: "Raise `#SBATCH --time`. SLURM ends a job at its time limit, however far the training has come.",
  }),
  propose: (context) => proposeForInvocations(/^#SBATCH/m, context, (launch) => changeLimit(launch, context)),
};

async function changeLimit(launch: Invocation, context: RemedyContext): Promise<RemedyCandidate[]> {
  const { job, step } = findSlurmLimits(launch, [["--time", "-t"]], parseTime);
  const { error, symptoms } = context.incident;
  const { timeLimitSeconds, maxSeconds = Infinity } = context.query.run.job ?? {};
  const isOverridden = job && timeLimitSeconds !== undefined && Math.ceil(job.amount / 60) * 60 !== timeLimitSeconds;
  const reason = isOverridden && `The job had a limit of ${formatDuration(timeLimitSeconds)}, not this value.`;
  if (error.text.includes("Reason=PartitionTimeLimit")) {
    const maximum = maxSeconds === Infinity ? "what `sinfo` shows" : formatDuration(maxSeconds);
    const detail = `The partition allows at most ${maximum}.`;
    const lowered =
      job && job.amount > maxSeconds ? await proposeLimit(job, undefined, maxSeconds, detail, context) : [];
    const cost = "A run that needs longer must resume from a checkpoint in a further job.";
    if (lowered.length === 0) return [{ action: "Lower --time", detail, cost }];
    return addUnconfirmedToAll(
      lowered.map((candidate) => ({ ...candidate, cost })),
      reason,
    );
  }
  // Earlier commands can use up the job's time before a shorter step reaches its own limit.
  const isJobCancelled = [error, ...symptoms].some(
    ({ text }) => text.includes("*** JOB ") && text.includes("TIME LIMIT"),
  );
  const isStepLimit = step && (!job || (!isJobCancelled && step.amount < job.amount));
  const [reached, other] = isStepLimit ? [step, job] : [job, step];
  const limitSeconds = reached?.amount ?? timeLimitSeconds ?? NaN;
  if (!Number.isFinite(limitSeconds)) return [];
  const estimate = estimateTimeLimit(limitSeconds, context);
  if ("action" in estimate) return [estimate];
  const { seconds, detail } = estimate;
  if (!reached) return [{ action: `Add #SBATCH --time=${formatDuration(seconds)}`, detail }];
  return addUnconfirmedToAll(await proposeLimit(reached, other, seconds, detail, context, maxSeconds), reason);
}

/** Returns the `amount` in seconds. Zero means no limit. */
function parseTime(text: string): ParsedLimit | undefined {
  const amount = parseDuration(text);
  if (amount === undefined) return undefined;
  const format = (seconds: number): string => {
    const formatted = formatDuration(seconds, text);
    // Rounding up to a whole hour could exceed the partition's limit.
    return parseDuration(formatted) === seconds ? formatted : formatDuration(seconds);
  };
  return amount === 0 ? { amount: Infinity } : { amount, format };
}
