import type { Explanation } from "../explanation.ts";
import { defineRule } from "../rule.ts";

const STATUS_LINE =
  /^SLURM status of job (\S{1,200}): State=(\w{1,30}) Reason=(.{1,200}?) ExitCode=(\d{1,3}):(\d{1,3}) NodeList=(\S{1,999})(?: MissingDirectory=(.+))?$/;
/** SLURM reports a job that could not be launched with this signal number. */
const LAUNCH_FAILURE_SIGNAL = 53;

export const systemJobStatusRule = defineRule({
  kind: "system.job-status",
  name: "A job that failed without an error in its log",
  about:
    "SLURM reports that the job failed or can never start, and its log is missing or does not say why. It is found only when a job is diagnosed by its id.",
  priority: 50,
  traits: { isExternalStop: true, isAlwaysFatal: true },
  triggers: ["SLURM status of job "],
  match: ({ text }) => STATUS_LINE.exec(text) ?? undefined,
  explain([, id, state, reason = "", exitCode, signalText, nodeList, missingDirectory]) {
    const signal = Number(signalText);
    const describe = (title: string, verdict: string, advice: string, rest?: Partial<Explanation>): Explanation => ({
      title: `Job ${id} ${title}`,
      verdict,
      confidence: "certain",
      causes: [`SLURM reports the state \`${state}\`${reason === "None" ? "" : `, with the reason \`${reason}\``}.`],
      advice,
      ...rest,
    });
    const timeRemedy: Partial<Explanation> = { remedies: [{ id: "slurm-time" }], site: "job-time" };
    const resubmit = `Cancel it with \`scancel ${id}\`, and submit it again`;
    if (reason === "PartitionTimeLimit")
      return describe(
        "cannot start: its time limit exceeds the partition's",
        "`sbatch` accepts such a job, and it stays pending.",
        `${resubmit} with a lower \`--time\`, or to another partition.`,
        timeRemedy,
      );
    if (reason === "DependencyNeverSatisfied")
      return describe(
        "cannot start: its dependency can never be satisfied",
        "A job that it depends on ended in another state than `--dependency` requires.",
        `\`squeue -j ${id} -o %E\` names that job. ${resubmit} once that one is fixed.`,
      );
    if (state === "PENDING")
      return describe(
        "cannot start: it exceeds a limit",
        "It requests more than its partition, account or QOS allows for one job.",
        `${resubmit} with a smaller request.`,
      );
    if (state === "TIMEOUT")
      return describe(
        "reached its time limit",
        "The scheduler stopped the run at its wall time limit.",
        "Save checkpoints, so that a further job can resume.",
        timeRemedy,
      );
    if (state === "OUT_OF_MEMORY")
      return describe(
        "was killed for using too much RAM",
        "It exceeded its host memory limit. GPU memory is not involved.",
        "Each DataLoader worker can keep its own copy of the dataset.",
        { remedies: [{ id: "slurm-memory" }], site: "job-memory" },
      );
    if (state === "NODE_FAIL" || state === "BOOT_FAIL")
      return describe(
        "lost its node",
        `A node in \`${nodeList}\` failed; the training code was not at fault.`,
        "Resume from the last checkpoint. If it is the same node again, exclude it with `--exclude`.",
      );
    if (state !== "FAILED")
      return describe(
        "was stopped by the scheduler",
        "It was preempted, or could not finish before its deadline.",
        "Submit it again, and resume from the last checkpoint.",
      );
    if (missingDirectory !== undefined && (signal === LAUNCH_FAILURE_SIGNAL || exitCode === "1"))
      return describe(
        "could not create its log: the directory does not exist",
        `SLURM did not create \`${missingDirectory}\`, so the batch script never started.`,
        "Create the directory before running `sbatch`. A `mkdir` in the batch script runs too late.",
        { site: "job-output" },
      );
    if (signal === LAUNCH_FAILURE_SIGNAL)
      return describe(
        "could not be launched",
        "The node could not open the job's log or enter its working directory.",
        "Check that the `--output` and `--error` directories exist on the node, and are writable.",
        { confidence: "likely", site: "job-output" },
      );
    if (signal === 10)
      return describe(
        "was terminated by an unhandled SIGUSR1",
        "`--signal` sends it before the time limit, and it terminates a process that has no handler.",
        "Add a `trap` for `USR1` to the batch script, or remove `--signal`.",
        { site: "job-signal" },
      );
    return describe(
      signal > 0 ? `was terminated by signal ${signal}` : `exited with status ${exitCode}`,
      exitCode === "127" ? "Status 127 means that a command was not found." : "No known error was found in its log.",
      "Read the end of the log. `set -x` in the batch script and `python -u` show the last command and its output.",
      { confidence: "possible" },
    );
  },
});
