import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const TWICE = /Expected to mark a variable ready only once|has been marked as ready twice/;

export const distributedMarkedTwiceRule = defineRule({
  kind: "distributed.marked-twice",
  name: "DDP marked a parameter ready twice",
  about:
    "One parameter's gradient reached DistributedDataParallel twice in one step. Reentrant activation checkpointing is the usual reason, and `find_unused_parameters=True` triggers it.",
  triggers: ["Expected to mark a variable ready only once"],
  match: ({ text }) => (TWICE.test(text) ? { name: /with name (\S{1,200}) +has been/.exec(text)?.[1] } : undefined),
  explain({ name }, context) {
    const checkpoint = findFrame(context, /utils\/checkpoint\.py|autograd\/function\.py:\d+ in apply/);
    const subject = name ? `\`${name}\`` : "a parameter";
    return {
      title: "DDP marked a parameter as ready twice",
      verdict: checkpoint
        ? `Reentrant checkpointing runs a nested backward pass, which marked ${subject} as ready a second time.`
        : `Two backward passes in one step both reached ${subject}, and DDP reduces each only once.`,
      confidence: checkpoint ? "certain" : "likely",
      causes: [
        ["Reentrant checkpointing, with `find_unused_parameters=True` or a module that runs twice.", checkpoint],
        ["The parameter is also used outside the wrapped model's `forward`.", quoteError(context, /ready twice/)],
      ],
      advice: [
        "Turn `find_unused_parameters` off if it is on.",
        "If every step uses the same parameters, `static_graph=True` on the DDP wrapper also allows this.",
      ],
      remedies: [{ id: "non-reentrant-checkpoint" }],
      site: "ddp-wrap",
    };
  },
});
