import { findContextLine, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

const LOST_PEER =
  /Connection closed by (?:remote )?peer|connectFullMesh failed|pair\.cc:\d+\] connect |gloo.{0,200}(?:Connection reset|Broken pipe|Socket (?:unexpectedly )?closed)|(?:RuntimeError|Dist\w{0,20}Error): (?:Connection reset by peer|Broken pipe|[Ff]ailed to recv)|got error: (?:Connection (?:reset|closed)|Socket closed|Broken pipe|[Ff]ailed to recv)|Rendezvous(?:Connection|Closed)Error|(?:ActorDied|RayActor|WorkerCrashed)Error|Horovod has been shut down/;
const LAUNCHER_SUMMARY =
  /ChildFailedError|ProcessExitedException|process \d+ terminated with (?:exit code|signal)|failed \(exitcode: -?\d+\) local_rank|exits with return code = |DUE TO TASK FAILURE|srun: error: .{1,200}: Exited with exit code|Child process with PID \d+ terminated with code|CalledProcessError: Command .{0,300}(?:python|torchrun|deepspeed|accelerate)/;

export const distributedPeerDiedRule = defineRule({
  kind: "distributed.peer-died",
  name: "Peer or child process exited",
  about:
    "A rank lost its connection to a peer, or a launcher reported a failed child process, and the log does not show why. When the root cause is in the log, this is grouped under it.",
  priority: -30,
  triggers: [
    "failed (exitcode: ",
    "exits with return code",
    "DUE TO TASK FAILURE",
    ": Exited with exit code ",
    "Child process with PID",
    "Horovod has been shut down",
    "Connection closed by peer",
  ],
  match({ text }) {
    if (LAUNCHER_SUMMARY.test(text)) return { summary: true };
    return LOST_PEER.test(text) ? { summary: false } : undefined;
  },
  traits: ({ summary }) => ({ specificity: summary ? Specificity.Teardown : Specificity.Symptom, isPeerExit: true }),
  explain({ summary }, context) {
    const failed = findContextLine(context, /failed \(exitcode: /);
    const [, code, rank] = /exitcode: (-?\d+)\) local_rank: (\d+)/.exec(failed?.text ?? "") ?? [];
    const actor = /Actor|WorkerCrashed/.test(context.text);
    const who = rank
      ? `Local rank ${rank} exited with status ${code}`
      : `${actor ? "A Ray worker" : "A process"} exited`;
    return {
      title: summary ? `${who}, and its error is not in this log` : "Lost the connection to a peer process",
      verdict: summary
        ? "The launcher only reports that a child failed; the child's output was redirected or was never written."
        : `${who} without an error in this log, and the next communication with it failed.`,
      confidence: "possible",
      causes: [
        ["That process raised an error that is in its own log, or called `exit`.", failed ?? quoteError(context)],
        "The OOM killer terminated it, which leaves no Python traceback.",
        !summary && !actor && "It finished early, because it had fewer batches than the others.",
      ],
      advice: [
        actor
          ? "Read that worker's file under `/tmp/ray/session_latest/logs`."
          : "Diagnose the logs of all ranks and nodes together. `torchrun --tee 3` and `@record` keep each rank's error.",
        "`dmesg -T` on its machine shows whether the kernel killed it.",
      ],
    };
  },
});
