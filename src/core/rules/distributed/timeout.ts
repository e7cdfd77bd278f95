import { createCause, findContextLine, findFrame, quoteError } from "../evidence.ts";
import type { Explanation } from "../explanation.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { Specificity } from "../traits.ts";

const COLLECTIVE =
  /aught collective operation timeout|Timed out waiting \d+ms for|watchdog got stuck for|milliseconds before timing out|failed to pass monitoredBarrier|due to a collective timeout|Heartbeat monitor timed out|timed out in blocking wait|NCCL communicator was aborted.{0,400}tim(?:ed |e)out/;
const RENDEZVOUS =
  /waiting for clients\. \d|client socket has (?:timed out|failed to connect.{0,400}timed out)|Timed out initializing process group|RendezvousTimeoutError|(?:Error: |got error: )(?:Socket Timeout|[Ww]ait timeout|connect\(\) timed out)|DistStoreError: .{0,200}tim(?:ed |e)out/;

export const distributedTimeoutRule = defineRule({
  kind: "distributed.timeout",
  name: "Collective or rendezvous timeout",
  about:
    "A collective operation or the rendezvous timed out. The ranks that report it were waiting: investigate the rank that reports nothing. A longer timeout helps only when that rank is slow, not when it has exited or is desynchronized.",
  priority: -11,
  traits: { specificity: Specificity.Symptom, isHang: true },
  triggers: [
    "collective operation timeout",
    "watchdog got stuck for",
    "due to a collective timeout",
    "Heartbeat monitor timed out",
    "Timed out waiting ",
    "waiting for clients. ",
  ],
  match({ text }) {
    if (COLLECTIVE.test(text)) return { explain: explainCollective };
    return RENDEZVOUS.test(text) ? { explain: explainRendezvous } : undefined;
  },
  explain: ({ explain }, context) => explain(context, parseTimeoutSeconds(context.text)),
});

function parseTimeoutSeconds(text: string): number | undefined {
  const milliseconds = /(?:Timeout\(ms\)=|(?:waiting|after|in) (?=\d{1,12} ?ms))(\d+)/.exec(text)?.[1];
  const seconds = /(?:after|for) (\d{1,9}) ?s/.exec(text)?.[1];
  if (milliseconds) return Math.round(Number(milliseconds) / 1000);
  return seconds ? Number(seconds) : undefined;
}

function formatElapsed(seconds: number | undefined): string {
  if (seconds === undefined) return "";
  return seconds < 120 ? ` after ${seconds} s` : ` after ${Math.round(seconds / 60)} min`;
}

function explainCollective(context: MatchContext, timeoutSeconds: number | undefined): Explanation {
  const operation = /OpType=(\w+)/.exec(context.text)?.[1];
  const sequence = /SeqNum=(\d+)/.exec(context.text)?.[1];
  const first = sequence !== undefined && Number(sequence) <= 1;
  const other = operation && findContextLine(context, new RegExp(`SeqNum=${sequence}, OpType=(?!${operation},)`));
  const isGenerating =
    findFrame(context, /generation\/utils\.py/) && findFrame(context, /runtime\/zero\/|distributed\/fsdp\//);
  const quote = quoteError(context, COLLECTIVE);
  return {
    title: `${operation ? `Collective ${operation}` : "A collective operation"} timed out${formatElapsed(timeoutSeconds)}`,
    verdict: first
      ? "The first collective did not complete, so a rank was still initializing or the GPUs cannot communicate."
      : "At least one rank did not enter this collective. The ranks that report the timeout were waiting for it.",
    confidence: other ? "likely" : "possible",
    causes: [
      other && ["The ranks are desynchronized: they called mismatched collectives at the same sequence number.", other],
      isGenerating && [
        "Sharded parameters are gathered in each step of `generate()`, and the ranks stopped at different steps. Pass `synced_gpus=True`.",
        isGenerating,
      ],
      ["One rank is delayed by work that only it does, such as checkpointing, evaluation or preprocessing.", quote],
      first
        ? "Peer-to-peer transfers between the GPUs, or the network between the nodes, do not work."
        : "Ranks take different code paths, such as unequal numbers of batches or a skipped step.",
    ],
    advice: [
      "While it hangs, `py-spy dump --pid PID` on each rank shows which one is outside the collective.",
      first && "Try `NCCL_P2P_DISABLE=1` once: if the run then starts, look at the machine's ACS or IOMMU settings.",
    ],
    remedies: [
      !other && !isGenerating && { id: "longer-timeout", timeoutSeconds },
      /nccl/i.test(context.text) && { id: "nccl-debug" },
    ],
    site: "process-group",
  };
}

function explainRendezvous(context: MatchContext, timeoutSeconds: number | undefined): Explanation {
  const [, joined, expected] = /\. (\d+)\/(\d+) clients joined/.exec(context.text) ?? [];
  const lateRank = /ncclUniqueId|store based barrier/.test(context.text);
  const slow = createCause("A rank was still loading or preparing data when the others timed out.");
  return {
    title: joined ? `Only ${joined} of ${expected} processes joined the group` : "Rendezvous timed out",
    verdict: `The rendezvous timed out${formatElapsed(timeoutSeconds)}, because not every process connected to the master's store.`,
    confidence: "likely",
    causes: [
      lateRank && slow,
      ["A node never started, or fewer processes run than `WORLD_SIZE`.", quoteError(context, RENDEZVOUS)],
      "`MASTER_ADDR` and `MASTER_PORT` differ between nodes, or a firewall blocks that port.",
    ],
    advice: "Compare `--nnodes`, `--node_rank` and the master's address on every node, and read each node's log.",
    remedies: lateRank ? [{ id: "longer-timeout", timeoutSeconds }] : [],
    site: "process-group",
  };
}
