import { findContextLine, findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";
import { parseLossReports } from "./loss-report.ts";

const ANOMALY = /Function '(\w{1,80})' returned nan values/;
const RAISED = [
  /\b(?:nan|inf|infinite|non-?finite)(?: or (?:nan|inf))?(?: values?)?(?: (?:detected|found|encountered))?(?: (?:in|during))?(?: the)?(?: train(?:ing)?)? (?:loss|grad)/i,
  /(?:loss|gradients?|grad.norm|cost)\w{0,20}(?: value)?(?: (?:is|are|was|became|becomes?|contains?|has|had)|:| ?=)(?: an?)? (?:nan\b|inf\b|infinite|not finite|non-?finite)/i,
  /\b(?:loss|gradients?)(?: \w{1,12}){1,2} to (?:nan|inf)\b|Error: NaNs? (?:or Infs? )?in |must not contain infs or NaNs/i,
  /Training has diverged|Model diverged|NanLossDuringTraining|Tensor had (?:NaN|Inf)|[Nn]an in summary histogram|from `parameters` is non-finite|[Ii]nvalid value \(nan\) encountered|Invalid loss, terminating/,
  /Input (?:\w{1,10} )?contains NaN|matrix contains invalid numeric entries|found invalid values:[\s\S]{0,200}\bnan\b|cannot convert float NaN|(?:contains?|found|detected|encountered) (?:NaN|nan)s?\b|\b(?:NaN|nan)s? (?:values? )?(?:detected|found|encountered)/,
];
const NEGATED = /\b(?:no|on|for|without) nan\b|loss(?:es)?: (?:false|0$)/i;
const HALF =
  /OVERFLOW!|[Gg]radient overflow|[Ff]p16 [Gg]rad|loss.scale|16bit Automatic|Using (?:native )?16bit|float16|Half/;

export const numericsNanRule = defineRule({
  kind: "numerics.nan",
  name: "Loss or gradient is NaN",
  about:
    "The loss or the gradients became NaN or infinite, whether that raised an error or was only printed. A printed NaN counts after three reports in a row or as the last value, and is withdrawn if the loss recovers.",
  priority: -2,
  triggers: [
    ", stopping training",
    "non-finite loss",
    "Invalid loss, terminating",
    "Model diverged",
    "NaN loss",
    "NaN detected in loss",
  ],
  contextTriggers: ["OVERFLOW!", "radient overflow", "16bit Automatic", "Using 16bit", "Using native 16bit"],
  match({ text, failure }) {
    const operation = ANOMALY.exec(text)?.[1];
    const label = parseLossReports(text).find(({ value }) => !Number.isFinite(value))?.label;
    const asserted =
      failure?.type === "AssertionError" && /is(?:nan|finite)\(/.test(failure.frames.at(-1)?.source ?? "");
    const hasNanMessage =
      (failure !== undefined || !NEGATED.test(text)) && RAISED.some((pattern) => pattern.test(text));
    return operation || label || asserted || hasNanMessage ? { operation, label } : undefined;
  },
  explain({ operation, label }, context) {
    const half = findContextLine(context, HALF) ?? findFrame(context, /amp\/|fp16|scaler\./);
    const quote = quoteError(context);
    const subject = label ?? (/loss/i.test(context.text) ? "loss" : undefined);
    return {
      title: operation
        ? `${operation} produced NaN gradients`
        : `${subject ? `The ${subject}` : "A value in training"} is NaN or infinite`,
      verdict: operation
        ? "Anomaly detection found NaN in this operation's gradient, although its forward output may be finite."
        : "Once NaN or infinity propagates to the weights, all later steps and checkpoints are invalid.",
      confidence: operation ? "certain" : half ? "likely" : "possible",
      causes: [
        operation && [describeOperationCause(operation), quote],
        half && ["Values overflowed float16, whose maximum is 65,504.", half],
        !operation && ["The learning rate is too high, or gradient clipping is disabled.", quote],
        "A batch contains NaN, or a `log`, `sqrt` or division received zero, as in a mean over no valid labels.",
      ],
      advice: [
        !context.failure && "Resume from a checkpoint that was saved before the first NaN.",
        "A loss that diverges gradually indicates the learning rate; a sudden NaN indicates a batch or an operation.",
      ],
      remedies: operation
        ? []
        : [{ id: "full-precision", onlyIfFound: !half }, { id: "bf16", onlyIfFound: !half }, { id: "detect-anomaly" }],
      site: "loss",
    };
  },
});

function describeOperationCause(operation: string): string {
  if (/^(?:Sqrt|Pow|Norm|LinalgVectorNorm|Std)/.test(operation))
    return "The gradient of a square root is infinite at 0: add a small epsilon to its input.";
  if (/^(?:Log(?!Softmax)|Div|Reciprocal)/.test(operation))
    return "A logarithm or division received 0: clamp its input.";
  if (/^A(?:cos|sin|tan2)/.test(operation)) return "Its input is at the edge of its domain: clamp it just inside.";
  return "One of its inputs was already infinite or NaN, so check the values that flow into this line.";
}
