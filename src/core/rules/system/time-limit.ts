import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

const OUT_OF_TIME = /DUE TO TIME LIMIT|job killed: walltime \d|TERM_RUNLIMIT: job killed|has exceeded its time limit/;
const PREEMPTED = /DUE TO (?:PREEMPTION|JOB REQUEUE)|TERM_PREEMPT: job killed/;

export const systemTimeLimitRule = defineRule({
  kind: "system.time-limit",
  name: "Time limit or preemption",
  about:
    "SLURM, PBS or LSF terminated the job at its wall time limit, or preempted it for another job. Errors that the processes print while they are being stopped are grouped under it.",
  traits: (_facts, { text }) => ({
    specificity: Specificity.Termination,
    isExternalStop: true,
    isAlwaysFatal: true,
    isRequeue: text.includes("JOB REQUEUE"),
  }),
  triggers: [
    " CANCELLED AT ",
    " CANCELLED DUE TO ",
    "job killed: walltime",
    ": job killed",
    "has exceeded its time limit",
  ],
  match({ text }) {
    if (!OUT_OF_TIME.test(text) && !PREEMPTED.test(text)) return undefined;
    return {
      preempted: PREEMPTED.test(text),
      slurm: !/PBS|TERM_|walltime/.test(text),
      job: /(?:JOB|STEP) (\d+)/.exec(text)?.[1],
    };
  },
  explain({ preempted, slurm, job }) {
    const subject = job ? `Job ${job}` : "The job";
    if (preempted) {
      return {
        title: `${subject} was preempted or requeued`,
        verdict: "The scheduler reclaimed the nodes before the run finished, so a longer limit would not help.",
        confidence: "certain",
        causes: ["A job of higher priority needed the nodes, or the job was requeued."],
        advice: [
          "Make the script resume from its latest checkpoint, since a requeued job restarts from the beginning.",
          "Use a partition or QOS that is not preemptible for runs that cannot resume.",
        ],
      };
    }
    return {
      title: `${subject} reached its time limit`,
      verdict: "The scheduler stopped the run at its wall time limit, and progress since the last checkpoint is lost.",
      confidence: "certain",
      causes: [
        "The run needs more time than was requested.",
        "If the output stops long before this line, the run hung and more time will not help.",
      ],
      advice: slurm
        ? "To save a checkpoint before the limit, first install a `SIGUSR1` handler: without one, the signal kills the process. Then add `--signal=USR1@300` and start the program with `srun`, since only job steps receive it. `--signal=B:USR1@300` signals the batch shell alone."
        : "Request more wall time, or save checkpoints and resume in a further job.",
      remedies: [{ id: slurm ? "slurm-time" : "directive-time" }],
      site: slurm ? "job-time" : undefined,
    };
  },
});
