import { findContextLine, quoteError } from "../evidence.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { Specificity } from "../traits.ts";
import { findFatalSignal, getSignalTriggers } from "./exit-signal.ts";

const CANCELLED =
  /\*\*\* (?:JOB|STEP) \S{1,40} ON \S{1,200} CANCELLED AT \S{1,40} (\*\*\*|DUE (?:TO|to) (?:NODE FAILURE|SIGNAL))/;
const USER_SIGNAL = /(?:tasks? [\d,-]{1,200}: |line \d{1,6}: {1,8}\d{1,8} |^)User defined signal [12]/;

const STOPS = {
  hangup: {
    title: "Terminated by SIGHUP: the terminal closed",
    verdict: "The process received SIGHUP, which is sent when an ssh connection drops or a terminal is closed.",
    cause: "The session that started the run ended. `nohup` does not protect `torchrun`, which handles SIGHUP itself.",
    advice: "Start long runs inside `tmux` or `screen`, or with `setsid`.",
  },
  terminated: {
    title: "Terminated by SIGTERM",
    verdict: "Another process sent SIGTERM; the training code did not fail.",
    cause: "A `kill` or `timeout` command, a container being stopped, a scheduler, or a failure on another node.",
    advice: "Check the scheduler's or container's events, and the other nodes' logs, at the time of the last line.",
  },
  cancelled: {
    title: "The job was cancelled",
    verdict: "SLURM reports no reason such as a time limit, which indicates `scancel`.",
    cause: "You, an administrator or a script cancelled the job.",
    advice: "`sacct -j JOBID -o State%30` shows which user cancelled it.",
  },
  user: {
    title: "Terminated by an unhandled SIGUSR1 or SIGUSR2",
    verdict: "The process has no handler for this signal, whose default action is to terminate it.",
    cause: "`#SBATCH --signal` sends it as a warning before the time limit, as LSF does with SIGUSR2.",
    advice: "Save a checkpoint in a handler, `signal.signal(signal.SIGUSR1, handler)`, or remove `--signal`.",
  },
  node: {
    title: "The job's node failed",
    verdict: "SLURM lost one of the job's machines and ended the job; the training code was not at fault.",
    cause: "The node crashed, rebooted or stopped responding to the controller.",
    advice: "Resume from the last checkpoint. If it is the same node again, exclude it with `--exclude`.",
  },
};

export const systemSignalRule = defineRule({
  kind: "system.signal",
  name: "Terminated by a signal",
  about:
    "A signal terminated a run that had not failed: a closed terminal, `kill`, a stopped container or a lost node. A plain `scancel` is a warning, and Ctrl-C is not reported.",
  priority: -20,
  triggers: [...getSignalTriggers("SIGTERM", "SIGHUP"), " death signal", " CANCELLED AT ", "User defined signal"],
  match(context) {
    const reason = CANCELLED.exec(context.text)?.[1];
    if (USER_SIGNAL.test(context.text)) return STOPS.user;
    if (reason) return reason.includes("NODE") ? STOPS.node : STOPS.cancelled;
    const name = findFatalSignal(context)?.name;
    if (name === "SIGHUP") return STOPS.hangup;
    // A terminated worker does not indicate that the whole run was terminated.
    if (name !== "SIGTERM" || context.text.includes("DataLoader worker")) return undefined;
    // SLURM terminates the other tasks of a step after one fails.
    if (findContextLine(context, /DUE TO TASK FAILURE/)) return undefined;
    return wasCancelled(context) ? STOPS.cancelled : STOPS.terminated;
  },
  traits: (stop, context) => ({
    specificity: stop === STOPS.node || stop === STOPS.user ? Specificity.Termination : Specificity.Signal,
    isExternalStop: true,
    isCancellation: stop !== STOPS.user && wasCancelled(context),
  }),
  explain: (stop, context) => ({
    title: stop.title,
    verdict: stop.verdict,
    confidence: stop === STOPS.terminated ? "possible" : "certain",
    causes: [
      [stop.cause, findContextLine(context, CANCELLED) ?? findFatalSignal(context)?.quote ?? quoteError(context)],
    ],
    advice: stop.advice,
    site: stop === STOPS.user ? "job-signal" : undefined,
  }),
});

/** Returns whether the job was cancelled deliberately, which is not a failure. */
function wasCancelled(context: MatchContext): boolean {
  const line = findContextLine(context, CANCELLED);
  return line !== undefined && !line.text.includes("NODE FAILURE");
}
