import { createCause, quoteError } from "../evidence.ts";
import { captureGroups, createMessageMatcher } from "../message.ts";
import { defineRule } from "../rule.ts";

export const autogradInplaceRule = defineRule({
  kind: "autograd.inplace",
  name: "In-place operation on a tensor needed for backward",
  about:
    "The forward pass saved a tensor for the gradient, and something overwrote it before `backward()`: `+=`, `inplace=True`, an assignment to a slice, or an optimizer step between two backward passes.",
  triggers: ["modified by an inplace operation"],
  match: createMessageMatcher(
    /modified by an inplace operation|leaf Variable that requires grad (?:is being|has been) used in an in-place|is a view and (?:is being|its base or another view of its base has been) modified inplace|leaf variable has been moved into the graph interior|Inplace update to inference tensor/,
  ),
  explain(message, context) {
    const error = quoteError(context);
    if (!message.includes("needed for gradient")) {
      return {
        title: "In-place operation on a leaf tensor, view or inference tensor",
        verdict: "Autograd does not allow this tensor to be modified in place, and raised at the operation itself.",
        confidence: "certain",
        causes: ["The line assigns to the tensor, or uses `+=` or a method that ends in `_`."],
        advice: "Update weights under `torch.no_grad()`. To compute with them, use a `.clone()`.",
        remedies: [message.includes("leaf") && { id: "no-grad-update" }, { id: "out-of-place" }],
      };
    }
    const [shape] = captureGroups(message, /(?:Tensor|Type) (\[[\d, ]{0,80}\])/);
    const [gradFunction] = captureGroups(
      message,
      /output \d{1,4} of (?:torch::autograd::)?(\w{1,60}?)(?:Backward\d?)?,/,
    );
    const [version = "0"] = captureGroups(message, /expected version (\d{1,12})/);
    // Activations start at version 0, whereas weight initialization has already incremented the version.
    const isWeight =
      Number(version) > 0 && (gradFunction === undefined || gradFunction === "T" || gradFunction === "AsStrided");
    const step = createCause(
      "`optimizer.step()` changed a weight between the forward pass and this backward pass, as in a GAN with two losses.",
      isWeight ? error : undefined,
    );
    const write = createCause(
      `${gradFunction && !isWeight ? `The output of \`${gradFunction}\`` : "An activation"} is overwritten by \`+=\`, \`inplace=True\` or an assignment to a slice.`,
      isWeight ? undefined : error,
    );
    const hasForwardTrace = context.failure?.forwardFrames !== undefined || message.includes("backtrace further above");
    return {
      title: `A tensor${shape ? ` of shape ${shape}` : ""} was modified in place before backward`,
      verdict: "A tensor saved for gradient computation was modified after the forward pass.",
      confidence: "likely",
      causes: isWeight ? [step, write] : [write, step],
      advice: isWeight
        ? "Call every `backward()` before any `step()`, or repeat the forward pass after the step."
        : "Write `x = x + y` for `x += y`, set `inplace=False`, or `.clone()` the tensor before writing into it.",
      remedies: [
        // With `retain_graph=True`, a recurrent state leads back to the weights of the previous step.
        isWeight && { id: "detach-state" },
        gradFunction !== undefined && { id: "out-of-place", gradFunction },
        !hasForwardTrace && { id: "detect-anomaly" },
      ],
      site: "backward",
    };
  },
});
