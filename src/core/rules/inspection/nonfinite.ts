import type { ProbeRecord } from "../../log/observations/probe-record.ts";
import type { RuleResult } from "../result.ts";
import { describeModule, quoteRecord } from "./describe.ts";

const OPERATION_CAUSES: [RegExp, string][] = [
  [/^log(?:2|10|1p)?$/, "A logarithm received 0 or a negative number: clamp its input, or use `log_softmax`."],
  [
    /sqrt|pow|^(?:linalg_\w*)?norm$|^std$|^cdist$/,
    "A root has an infinite gradient at 0 and no value below it: add a small epsilon to its input.",
  ],
  [/div_{0,2}$(?<!kl_div)|^reciprocal$/, "A divisor is 0: add a small epsilon to it."],
  [/^a(?:cos|sin|tan)/, "The input is at or beyond the edge of the function's domain: clamp it just inside."],
  [/^exp$/, "The exponential overflowed: subtract the maximum first, or use `logsumexp`."],
  [/softmax|attention/, "A row has only masked positions, or its scores overflowed."],
  [
    /^(?:cross_entropy|nll_loss|mean)$/,
    "The mean is over no elements, as when every label is ignored, or its input is infinite.",
  ],
];

/** Returns `reading` with the first value that the probe found to be NaN or infinite. */
export function explainNonfinite(reading: RuleResult, record: ProbeRecord<"nonfinite">, dtype?: string): RuleResult {
  const { source, operation, module } = record;
  const subject = `\`${operation}\`${module ? ` in ${describeModule(module)}` : ""}`;
  const noun = { input: "input", parameter: "weights", output: "output", gradient: "gradient" }[source];
  const finding = `The first NaN or infinity is in the ${noun} of ${subject}, in step ${record.step + 1}`;
  const cause =
    {
      input: "The batch already contains it, so the cause is in the data or its preprocessing.",
      parameter: "An update or a checkpoint put it in the weights.",
      output: undefined,
      gradient: undefined,
    }[source] ?? OPERATION_CAUSES.find(([pattern]) => pattern.test(operation))?.[1];
  const overflow =
    dtype === "float16"
      ? "The values overflowed float16, whose maximum is 65,504."
      : "The values grew until they overflowed, as with a learning rate that is too high, or an operation just before produced it.";
  return {
    ...reading,
    title: finding.replaceAll("`", ""),
    verdict:
      "Inspection checked the layers, losses and unstable operations of each step, in the order in which they ran.",
    confidence: cause ? "certain" : "likely",
    causes: [{ text: cause ?? overflow, evidence: [quoteRecord(record, finding)] }],
    // Another precision does not repair the data, and the operation is known already.
    remedies: reading.remedies.filter(({ id }) => id !== "detect-anomaly" && source !== "input"),
  };
}
