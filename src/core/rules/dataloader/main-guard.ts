import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const BOOTSTRAPPING = /An attempt has been made to start a new process|finished its bootstrapping phase/;

export const dataloaderMainGuardRule = defineRule({
  kind: "dataloader.main-guard",
  name: "Script has no main guard",
  about:
    'Workers that are spawned, as on Windows, macOS and from Python 3.14 on Linux, import the script again. Without `if __name__ == "__main__":` each one runs the training code again.',
  triggers: ["An attempt has been made to start a new process"],
  match: ({ text }) => (BOOTSTRAPPING.test(text) ? {} : undefined),
  explain(_facts, context) {
    const loader = findFrame(context, /data\/dataloader\.py/);
    const topLevel = findFrame(context, /^(?!<).{1,400} in <module>/);
    return {
      title: "Missing main guard: worker processes re-executed the script",
      verdict:
        "Each spawned worker imports the script and tries to start workers before it has finished bootstrapping.",
      confidence: "certain",
      causes: [
        ["The training code is at module level, outside a main guard.", topLevel, quoteError(context, BOOTSTRAPPING)],
      ],
      advice: "`freeze_support()`, which the message mentions, is needed only in a frozen executable.",
      remedies: [{ id: "main-guard" }, { id: "no-workers", onlyIfFound: !loader }],
      site: "train-loader",
    };
  },
});
