import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const ADDRESS_IN_USE =
  /address already in use|EADDRINUSE|Only one usage of each socket address|on port `\d{1,5}`, but another process|errno: (?:10048|98)\b/i;

export const distributedPortInUseRule = defineRule({
  kind: "distributed.port-in-use",
  name: "Rendezvous port in use",
  about:
    "Rank 0 or the launcher could not bind the rendezvous port (`MASTER_PORT`), because another run or a stale process is listening on it.",
  match(context) {
    const { text } = context;
    if (!ADDRESS_IN_USE.test(text) && !/server socket has failed to listen(?![\s\S]{0,600}(?:errno|code): )/.test(text))
      return undefined;
    // A web server or a debugger that cannot bind raises a plain OSError.
    const isRendezvous =
      /server socket|distributed communication|RuntimeError|Dist\w{0,20}Error/.test(text) ||
      findFrame(context, /distributed|deepspeed/);
    if (!isRendezvous) return undefined;
    const port = /(?:port: |port `|\]:|\.\d{1,3}:)(\d{2,5})\b/.exec(text)?.[1];
    return { port: port === undefined ? undefined : Number(port) };
  },
  explain: ({ port }, context) => ({
    title: `${port ? `Port ${port}` : "The rendezvous port"} is already in use`,
    verdict:
      port === 29500
        ? "Another process listens on PyTorch's default rendezvous port, which every run uses unless `MASTER_PORT` is set."
        : "Another process is listening on the rendezvous port, so the process group could not initialize.",
    confidence: "certain",
    causes: [
      ["Another run on this machine uses this port, even with other GPUs.", quoteError(context, ADDRESS_IN_USE)],
      "Processes of an earlier run are still running.",
    ],
    advice: `\`lsof -i :${port ?? "PORT"}\` shows which process is listening on it.`,
    remedies: [{ id: "change-port", port }],
    site: "process-group",
  }),
});
