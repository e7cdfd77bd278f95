import { findContextLine, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { Specificity } from "../traits.ts";

const NCCL_ERROR =
  /NCCL (?:[Ee]rror|failure)\b|nccl[A-Z]\w{1,30}(?:Error|Usage|Argument)\b|nccl\w{1,30} failed|NCCL communicator (?:was aborted|encountered error)|NCCL operation .{0,200}failed/;

const STATUSES: [pattern: RegExp, name: string, meaning: string][] = [
  [
    /unhandled cuda error/i,
    "CUDA error",
    "a CUDA call inside NCCL failed, often from GPU out of memory or an old driver",
  ],
  [/system ?error/i, "system error", "a socket, shared-memory or InfiniBand call inside NCCL failed"],
  [/invalid ?usage/i, "invalid usage", "the ranks called NCCL inconsistently, most often by sharing one GPU"],
  [
    /internal ?error/i,
    "internal error",
    "an internal NCCL check failed, usually on a wrong interface or mixed versions",
  ],
  [/remote ?(?:error|process)/i, "remote error", "a peer process exited, or the network to it failed"],
];

export const distributedNcclRule = defineRule({
  kind: "distributed.nccl",
  name: "NCCL error",
  about:
    "An NCCL operation failed. The status is generic; the reason is in the `Last error` detail or in a `NCCL WARN` line, which `NCCL_DEBUG` enables.",
  priority: -12,
  triggers: ["NCCL error", "NCCL Error", "NCCL failure"],
  contextTriggers: ["NCCL WARN"],
  match({ text }) {
    if (!NCCL_ERROR.test(text)) return undefined;
    const [, name = "error", meaning = "the NCCL communicator was aborted"] =
      STATUSES.find(([pattern]) => pattern.test(text)) ?? [];
    return { name, meaning, lost: name === "remote error" || text.includes("communicator was aborted") };
  },
  // A remote error or an aborted communicator indicates only that a peer exited.
  traits: ({ lost }) => ({
    specificity: lost ? Specificity.Symptom : Specificity.Opaque,
    isCommunicatorError: true,
    usesGpu: true,
  }),
  explain({ name, meaning }, context) {
    const network = findContextLine(
      context,
      /[Cc]onnect to \S{1,80} (?:failed|returned)|No route to host|interface found|socket\w{0,20}Connect/,
    );
    const infiniband = findContextLine(context, /ibv_\w{1,30} failed|NET\/IB ?: Got (?:completion|async)/);
    const peerAccess = findContextLine(context, /peer access|[Cc]uda IPC|p2p\.cc:\d+ NCCL WARN/);
    const detail = findContextLine(context, /NCCL WARN (?!Failed to open libibverbs)/);
    const known = network ?? infiniband ?? peerAccess;
    return {
      title: `NCCL failed: ${name}`,
      verdict: `Communication between ranks failed: ${meaning}.`,
      confidence: known ? "likely" : "possible",
      causes: [
        network && ["NCCL chose a network interface on which the other node cannot be reached.", network],
        infiniband && ["InfiniBand failed: a bad link, or a low `memlock` limit (`ulimit -l`).", infiniband],
        peerAccess && ["Peer-to-peer (P2P) transfers between these GPUs do not work on this machine.", peerAccess],
        !known && detail && ["The `NCCL WARN` line states the reason.", detail],
        ["Another rank failed first, or a driver, network or container error.", quoteError(context, NCCL_ERROR)],
      ],
      advice: [
        (network ?? !known) && "Across nodes, select the network interface with `NCCL_SOCKET_IFNAME`.",
        infiniband && "`NCCL_IB_DISABLE=1` shows whether InfiniBand is at fault. It is too slow to keep.",
        (peerAccess ?? !known) && "`NCCL_P2P_DISABLE=1` for one run shows whether P2P transfers are at fault.",
      ],
      remedies: [{ id: "nccl-debug" }],
      site: "process-group",
    };
  },
});
