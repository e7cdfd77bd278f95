import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";
import { parseSizes } from "../tensor/shapes.ts";

const WARNING =
  /UserWarning: Using a target size \(torch\.Size\(\[([\d, ]{0,80})\]\)\) that is different to the input size \(torch\.Size\(\[([\d, ]{0,80})\]/;

export const learningBroadcastTargetRule = defineRule({
  kind: "learning.broadcast-target",
  name: "Loss broadcasts its target",
  about:
    "A warning: PyTorch reports that a regression loss broadcasts its output against a target of another shape. A broadcast that leaves the loss correct, as for a batch of one or a scalar target, is ignored.",
  contextTriggers: ["Using a target size"],
  match({ text, failure }) {
    const [target, output] = captureGroups(text, WARNING).map(parseSizes);
    return !failure && target && output && repeatsOutput(output, target) ? { output, target } : undefined;
  },
  explain: (lossShapes) => ({
    title: `The loss broadcasts output [${lossShapes.output.join(", ")}] against target [${lossShapes.target.join(", ")}]`,
    verdict: "Each prediction is compared with several targets, so the model learns only their average.",
    confidence: "certain",
    causes: ["The output and the target have different shapes, which a regression loss accepts with a warning."],
    advice: "Assert that both arguments of the loss have the same shape.",
    remedies: [{ id: "target-shape", lossShapes, isBroadcast: true }],
    site: "loss",
  }),
});

/** Returns whether broadcasting pairs one element of `output` with several elements of `target`. */
function repeatsOutput(output: number[], target: number[]): boolean {
  return target.some((size, index) => size > 1 && (output.at(index - target.length) ?? 1) === 1);
}
