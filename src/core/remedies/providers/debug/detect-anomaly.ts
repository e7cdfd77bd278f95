import { findCalls } from "../../../resolve/call-sites.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { Edit } from "../../../text/text.ts";
import { setArgument } from "../../edit/arguments.ts";
import { insertAfterImports } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyCandidate } from "../../model/provider.ts";
import { DEBUG_COMMENT } from "./debug-variable.ts";
import { findEntryModule } from "../../analysis/entry.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { detectFramework } from "../../analysis/framework.ts";
import { findLightningTrainer } from "../../analysis/lightning.ts";
import { addUnconfirmed, proposeEdits } from "../../propose/candidates.ts";

const CALL = "torch.autograd.set_detect_anomaly(True)";
const DETAIL = "The next failure in the backward pass then also shows the forward line that made the bad value.";
const OTHER_FRAMEWORK_ADVICE = {
  jax: "Run with `JAX_DEBUG_NANS=True`, which raises at the operation that makes it.",
  tensorflow:
    "Call `tf.debugging.enable_check_numerics()` before the model is built. It raises at the operation that makes it.",
};

export const detectAnomaly: RemedyProvider = {
  id: "detect-anomaly",
  description:
    "Calls `torch.autograd.set_detect_anomaly(True)`, or sets Lightning's argument. TensorFlow and JAX get advice",
  preconditions: { omitted: "It is on", unsafe: "With loss scaling" },
  diagnostic: true,
  cost: "It fixes nothing and can make each step several times slower. It also stops at the overflows that loss scaling would skip.",
  getAdvice: () => ({
    title: "Turn on anomaly detection",
    detail: `Call \`${CALL}\` before training, or give Lightning's \`Trainer\` the argument \`detect_anomaly=True\`. ${DETAIL}`,
  }),
  async propose(context) {
    const { incident, query, project } = context;
    const framework = await detectFramework(context);
    if (framework && framework !== "torch")
      return [{ action: "Stop at the first bad value", detail: OTHER_FRAMEWORK_ADVICE[framework] }];
    const calls = await findCalls(["set_detect_anomaly", "detect_anomaly"], query, project);
    const modes = calls.map((call) => findArgument(call, "mode", 0)?.text ?? "True");
    if (modes.includes("True") || incident.stacks.some(({ label }) => label === "Forward call")) return undefined;
    const scalers = await findCalls(["GradScaler"], query, project);
    const reason = scalers.length > 0 && "The run uses loss scaling, so it may stop at an overflow that is harmless.";
    const proposeDetection = (edits?: Edit[]): RemedyCandidate[] =>
      proposeEdits("Turn on anomaly detection", DETAIL, edits).map((found) => addUnconfirmed(found, reason));
    if (calls[0]) return proposeDetection(setArgument(calls[0], "mode", "True", 0));
    // Lightning sets the mode itself around its loops.
    const trainer = await findLightningTrainer(context);
    if (trainer && findArgument(trainer, "detect_anomaly")?.text === "True") return undefined;
    if (trainer) return proposeDetection(setArgument(trainer, "detect_anomaly", "True"));
    const root = !framework || hasMatchingFrame(context, /lightning/) ? undefined : await findEntryModule(context);
    return proposeDetection(root && [insertAfterImports(root, [`${CALL}  ${DEBUG_COMMENT}`], "torch")]);
  },
};
