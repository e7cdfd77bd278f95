import type { Explanation } from "../explanation.ts";
import { createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

const TAPE = /non-persistent GradientTape can only be used|gradient can only be called once on non-persistent/;

export const autogradBackwardTwiceRule = defineRule({
  kind: "autograd.backward-twice",
  name: "Backward through a freed graph",
  about:
    "`backward()` frees the autograd graph's saved tensors, and a later loss still depends on part of it. `retain_graph=True`, which the message suggests, usually hides the mistake and lets memory grow.",
  triggers: ["through the graph a second time"],
  match: createMessageMatcher(/Trying to backward through the graph (?:a )?second time/, TAPE),
  explain: (message) => (TAPE.test(message) ? explainReusedTape() : explainFreedGraph()),
});

function explainReusedTape(): Explanation {
  return {
    title: "GradientTape.gradient() was called twice",
    verdict: "A non-persistent `GradientTape` releases its resources at the first `gradient` call.",
    confidence: "certain",
    causes: ["Two losses or two sets of variables share one tape."],
    advice: "Compute all gradients in one call, give each loss its own tape, or pass `persistent=True`.",
  };
}

function explainFreedGraph(): Explanation {
  return {
    title: "Trying to backward through the graph a second time",
    verdict: "The loss depends on a tensor whose graph an earlier `backward()` already freed.",
    confidence: "likely",
    causes: [
      "A tensor is reused across steps: a hidden state, a running loss, or something computed once before the loop.",
      "Two losses share one forward pass, and each calls `backward()`.",
    ],
    advice: [
      "Call `.detach()` on tensors reused across steps, or sum the losses and call `backward()` once.",
      "Use `retain_graph=True` only for two passes within one step. Across steps it keeps every graph alive.",
    ],
    remedies: [{ id: "detach-state" }],
    site: "backward",
  };
}
