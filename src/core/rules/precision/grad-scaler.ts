import { findFrame } from "../evidence.ts";
import type { Explanation } from "../explanation.ts";
import { getMessage } from "../message.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { Specificity } from "../traits.ts";

type Misuse = Omit<Explanation, "confidence"> & { pattern: RegExp };

/** Apex has no minimum loss scale: it keeps halving the scale while the run continues without updates. */
const VANISHED = /reducing loss scale to (?:0\.0\b|[\d.]{1,24}e-[1-9]\d)/;

const COLLAPSED: Misuse = {
  pattern: new RegExp(`loss scale already at minimum|Minimum loss scale reached|${VANISHED.source}`),
  title: "The float16 loss scale fell to its minimum",
  verdict: "The gradients overflowed at every step, even at the minimum loss scale.",
  causes: [
    "The model's values exceed the float16 maximum of 65,504, as models trained in bfloat16 often do.",
    "Training has diverged, or a bad sample makes the loss NaN.",
  ],
  advice: "If it also fails in bfloat16 or float32, lower the learning rate and check the data.",
  remedies: [
    { id: "bf16", failingDtype: "float16" },
    { id: "full-precision", failingDtype: "float16" },
  ],
};

const MISUSES: Misuse[] = [
  COLLAPSED,
  {
    pattern: /Attempting to unscale FP16 gradients/,
    title: "GradScaler cannot train float16 parameters",
    verdict: "Mixed precision keeps the trainable weights in float32, and these have been cast to half.",
    causes: [
      "The model was loaded as float16, or `.half()` was called on it. Transformers 5 keeps a checkpoint's dtype unless `from_pretrained` is given another.",
    ],
    advice:
      "Load it in float32 and let autocast do the casting. With LoRA, cast only the trainable parameters to float32.",
    remedies: [
      { id: "full-precision", failingDtype: "float16", weightDtype: "float16" },
      { id: "bf16", failingDtype: "float16", weightDtype: "float16", onlyIfFound: true },
    ],
  },
  {
    pattern: /_unscale_?(?:cuda)?" not implemented for 'BFloat16'/,
    title: "GradScaler cannot unscale bfloat16 gradients",
    verdict: "The model is in bfloat16, which needs no loss scaling, but float16 training is enabled.",
    causes: ["`fp16` or a `GradScaler` is used with weights that were loaded as bfloat16."],
    advice: "Train with `bf16` and no scaler.",
    remedies: [
      { id: "bf16", weightDtype: "bfloat16", onlyIfFound: true },
      { id: "full-precision", weightDtype: "bfloat16" },
    ],
  },
  {
    pattern: /No inf checks were recorded/,
    title: "The optimizer's parameters got no gradients",
    verdict: "GradScaler recorded no inf checks, because the gradients are missing.",
    causes: [
      "The optimizer was built before the model was moved or wrapped, so it references different tensors.",
      "Its parameters are frozen, or do not contribute to the loss.",
    ],
    advice: "After `backward()`, check that some parameter in `optimizer.param_groups` has a `grad`.",
  },
  {
    pattern:
      /unscale_\(\) (?:has already been called|is being called after)|step\(\) has already been called since the last update|Attempted \w{1,20} but _scale is None/,
    title: "GradScaler's calls are out of order",
    verdict: "Each step must call `scale(loss).backward()`, at most one `unscale_`, then `step` and `update`.",
    causes: ["With accumulation, clipping or `step` runs per batch instead of per update, or `update` is skipped."],
    advice: "Put `unscale_`, clipping, `step` and `update` together in the branch that updates the weights.",
  },
];

export const precisionGradScalerRule = defineRule({
  kind: "precision.grad-scaler",
  name: "Loss scaling failed",
  about:
    "Float16 training scales the loss so that small gradients do not underflow. This covers a loss scale that reached its minimum after repeated overflows, and a `GradScaler` used with half-precision weights, with no gradients or out of order. A few skipped steps are normal.",
  priority: 5,
  triggers: [
    "loss scale already at minimum",
    "Minimum loss scale reached",
    "Attempting to unscale FP16",
    "reducing loss scale to ",
  ],
  match(context) {
    const message = getMessage(context);
    const misuse = isZeroScaleDivision(context) ? COLLAPSED : MISUSES.find(({ pattern }) => pattern.test(message));
    return misuse && { ...misuse, vanished: VANISHED.test(message) };
  },
  // Where the log also shows the loss turning NaN, that is the better explanation.
  traits: ({ vanished }) => (vanished ? { specificity: Specificity.Symptom } : {}),
  explain: ({ title, verdict, causes, advice, remedies }) => ({
    title,
    verdict,
    confidence: "likely",
    causes,
    advice,
    remedies,
  }),
});

/** Once Apex's scale has underflowed to zero, unscaling divides by it. */
function isZeroScaleDivision(context: MatchContext): boolean {
  return (
    context.failure?.type === "ZeroDivisionError" &&
    findFrame(context, /apex\/amp\/(?:scaler|_process_optimizer)\.py/) !== undefined
  );
}
