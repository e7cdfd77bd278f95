import { quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const DENIED = /GatedRepoError|gated repo|RepositoryNotFoundError|is not a valid model identifier|40[13] Client Error/;
const OFFLINE =
  /We couldn't connect to|LocalEntryNotFoundError|urlopen error|Temporary failure in name resolution|HTTPSConnectionPool\(/;

export const pythonDownloadRule = defineRule({
  kind: "python.download",
  name: "Download failed",
  about:
    "A model or dataset could not be fetched: the machine has no network access, as on many compute nodes, or the repository is gated, private or misspelled.",
  priority: -40,
  match: ({ text }) => [DENIED, OFFLINE].find((pattern) => pattern.test(text)),
  explain(pattern, context) {
    const quote = quoteError(context, pattern);
    if (pattern === DENIED) {
      return {
        title: "Model or dataset not found, or access denied",
        verdict: "The repository does not exist, or this run's credentials cannot access it.",
        confidence: "likely",
        causes: [
          ["The repository is gated or private, and the run has no token that was granted access.", quote],
          "The name is misspelled, or is a local directory that does not exist and was treated as a repository id.",
        ],
        advice: "Accept the repository's terms on its page, and give the job a token, such as through `HF_TOKEN`.",
      };
    }
    return {
      title: "Could not connect to the server",
      verdict: "A network request failed before the server responded.",
      confidence: "likely",
      causes: [["This machine is offline, or needs a proxy or a certificate that is not set up.", quote]],
      advice: "Download the files on a connected machine, then use their local path or set `HF_HUB_OFFLINE=1`.",
    };
  },
});
