import type { LogExcerpt } from "../../log/stream/line.ts";
import { createCause, findDeviceFault, findFrame, quoteError } from "../evidence.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import type { Cause } from "../result.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { requestEmbeddingRemedies, requestLabelRemedies } from "../tensor/index-requests.ts";
import { Specificity } from "../traits.ts";
import {
  ASSERTION_TRIGGERS,
  createAssertionPattern,
  DEVICE_ASSERT,
  findAssertion,
  parseCondition,
} from "./assertion.ts";
import { describeStickyFault } from "./status.ts";

const ANY_CHECK = createAssertionPattern(/failed/);

export const cudaAssertRule = defineRule({
  kind: "cuda.assert",
  name: "Device-side assert",
  about:
    "An assertion failed in a GPU kernel. The kernel prints it directly to stderr, which notebooks and loggers often miss. `TORCH_USE_CUDA_DSA`, which the message names, is a build option: setting it does nothing.",
  priority: 25,
  traits: { specificity: Specificity.Ambiguous },
  triggers: [...ASSERTION_TRIGGERS, "device-side assert triggered"],
  match(context) {
    const assertion = findAssertion(context, ANY_CHECK);
    return assertion || findDeviceFault(context, DEVICE_ASSERT) ? { assertion } : undefined;
  },
  explain({ assertion }, context) {
    const condition = assertion && parseCondition(assertion);
    return {
      title: "CUDA device-side assert triggered",
      verdict: assertion
        ? `A kernel assertion failed${condition && condition !== "false" ? `: it requires \`${condition}\`` : ""}.`
        : "The assertion message is not in this log, but this is nearly always a label or an index out of range.",
      confidence: assertion ? "likely" : "possible",
      causes: assertion ? [explainAssertion(assertion)] : listCommonCauses(context),
      advice: [
        "Run one failing batch on the CPU, where the same check raises a readable error.",
        !assertion &&
          "Look for lines with `Assertion` in the terminal, the job's error file or the notebook's kernel log.",
      ],
      ...describeStickyFault(context, ...(assertion ? [] : requestCommonRemedies(context))),
    };
  },
});

function explainAssertion(assertion: LogExcerpt): Cause {
  const text = assertion.text.includes("DynamicCast")
    ? "The check is in PyTorch's type conversion: a tensor has a dtype that this kernel cannot convert."
    : "The assertion names the kernel and the failed condition. Inspect the inputs of the operation that launches it.";
  return createCause(text, assertion);
}

/** Without the assertion, each of these is offered only where the source shows a value out of range. */
function requestCommonRemedies(context: MatchContext): RemedyRequest[] {
  return [...requestLabelRemedies(), ...requestEmbeddingRemedies(context), { id: "clamp-gather-index" }];
}

function listCommonCauses(context: MatchContext): Cause[] {
  const model = findFrame(context, /embed|\/transformers\/models\//i);
  const loss = findFrame(context, /loss|criterion|entropy/i);
  const label = createCause("A class label is negative, or not below the class count.", loss ?? quoteError(context));
  const index = createCause("A token id, position or other index is out of bounds.", model);
  return [
    ...(model && !loss ? [index, label] : [label, index]),
    createCause("NaN, or a value outside [0, 1], reached binary cross-entropy or a sampler."),
  ];
}
