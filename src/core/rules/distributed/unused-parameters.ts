import { truncateText } from "../../text/text.ts";
import { quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const UNFINISHED = /Expected to have finished reduction|has parameters that were not used in producing/;
const LISTED = /(?:Parameters|Parameter indices) which did not receive grad for rank \d+: (.+)/;

export const distributedUnusedParametersRule = defineRule({
  kind: "distributed.unused-parameters",
  name: "Unused parameters in DDP",
  about:
    "DistributedDataParallel waits for a gradient for every parameter. Some got none in the previous step, so the error appears at the next forward call.",
  triggers: ["Expected to have finished reduction"],
  match({ text }) {
    if (!UNFINISHED.test(text)) return undefined;
    return {
      listed: LISTED.exec(text)?.[1]?.trim(),
      searching: /find_unused_parameters=True`? is enabled|already enabled/.test(text),
      staticGraph: text.includes("static_graph set to True"),
    };
  },
  explain({ listed, searching, staticGraph }, context) {
    const named = listed !== undefined && /[a-z]/i.test(listed);
    const which = listed ? ` (${named ? "" : "indices "}\`${truncateText(listed, 120)}\`)` : "";
    return {
      title: "DDP has unused parameters that received no gradient",
      verdict: searching
        ? "`find_unused_parameters` is already enabled, so an output of `forward` must be missing from the loss."
        : `Part of the model${which} did not contribute to the previous step's loss, so DDP could not finish the gradient reduction.`,
      confidence: "certain",
      causes: [
        staticGraph && "`static_graph=True` is set, but the parameters in use change from step to step.",
        ["A head or branch is skipped, or its output is left out of the loss.", quoteError(context, LISTED)],
        "A step ran `forward` but no `backward`, as when a bad batch is skipped.",
      ],
      advice: [
        "If those parameters are never trained, freeze them with `requires_grad_(False)` before wrapping the model.",
        !named && "`TORCH_DISTRIBUTED_DEBUG=DETAIL` prints their names.",
      ],
      remedies: searching || staticGraph ? [] : [{ id: "find-unused-parameters" }],
      site: "ddp-wrap",
    };
  },
});
