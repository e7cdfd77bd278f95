import { quoteError } from "../evidence.ts";
import { captureGroups, getMessage, stripPreamble, summarizeMessage } from "../message.ts";
import { defineRule } from "../rule.ts";
import { parseConflict } from "./conflict-patterns.ts";
import type { Conflict } from "./conflicts.ts";
import { requestPositionLimit } from "./index-requests.ts";
import { matchesOperatorError } from "./operator-error.ts";
import { requestShapeRemedies } from "./shape-requests.ts";

const MULTIMODAL_TOKENS = /features and (?:image|video) tokens do not match/;
/** Messages that contain no pair of shapes to compare. */
const UNPARSED_MESSAGES = [
  MULTIMODAL_TOKENS,
  /shapes cannot be multiplied|mat1 dim 1 must match mat2 dim 0|size mismatch(?:, | \(got| at )|inconsistent tensor size|Sizes of tensors must match|must match the (?:size of tensor|existing size)|is invalid for input of size|Tensors must have same number of dimensions|stack expects each tensor to be equal size|shape mismatch: |has different shape \(torch\.Size/,
  /[Ee]xpected \dD (?:\(unbatched\) )?(?:or \dD )?(?:\(batched\) )?(?:input|tensor)|Expected \d-dimensional (?:input|tensor)|Expected input to be \d-?D|input must have \d dimensions|input\.size\(-1\) must be equal to input_size|running_mean should contain \d|Given normalized_shape=|Expected weight to be a vector of size|Dimension out of range \(expected|number of dims don't match in permute|number of dimensions in the tensor input does not match/,
  /Kernel size can't be greater than actual input size|Output size is too small|Expected size for first two dimensions of batch2|batch[12] must be a 3D tensor|einsum\(\): .{0,120}(?:broadcast|does not match)|was expecting embedding dimension of|shape of the \dD attn_mask is|cannot reshape tensor of 0 elements|number of sizes provided \(\d|split_with_sizes expects|Error while processing (?:rearrange|repeat|reduce)-reduction|[Ii]nput (?:image )?(?:size|height|width) .{0,30}doesn't match model/,
  /multi-target not supported|1D target tensor expected|only batches of spatial targets supported|Expected target size|input and target (?:batch or spatial sizes|shapes) do(?:n't| not) match|Target and input must have the same number of elements|weight tensor should be defined either for all/,
  /is incompatible with (?:the )?layer|(?:Dimensions|in both shapes) must be equal, but are|Expected index \[|elements cannot be converted to Scalar|Expected key_padd\w{1,10}\.shape|Incompatible shapes|[Ll]ogits`? and `?labels`? must (?:have the same|be broadcastable)|must have the same (?:shape|rank \(ndim\))|Input to reshape is a tensor with|Error when checking (?:input|target)|Cannot feed value of shape|Negative dimension size caused by|required broadcastable shapes|Shape must be rank \d|dot_general requires contracting dimensions|ScopeParamShapeError|mismatch in its core dimension|requires inputs with matching shapes|ConcatOp : Dimension|\) not aligned: \d|input array dimensions .{0,60}must match exactly/,
];

const SHAPE_WORDS =
  /\b(?:shapes?|sizes?|dims?|dimensions?|dimensional|\d-?D|channels|broadcast\w{0,4}|a matrix|input_size)\b/i;

export const tensorShapeMismatchRule = defineRule({
  kind: "tensor.shape-mismatch",
  name: "Shape mismatch",
  about:
    "An operation got tensors with incompatible shapes: in a matrix product, a convolution's channels, a broadcast, a reshape, a concatenation or a loss. The explanation names both shapes and the mismatched dimension.",
  // Collation and checkpoint loading raise the same messages, and have their own kinds.
  priority: -5,
  triggers: [
    "shapes cannot be multiplied",
    "must match the size of tensor",
    "is invalid for input of size",
    "Sizes of tensors must match",
    "channels, but got ",
  ],
  match(context) {
    const message = getMessage(context);
    const known =
      UNPARSED_MESSAGES.some((pattern) => pattern.test(message)) || matchesOperatorError(context, SHAPE_WORDS);
    return parseConflict(message) ?? (known ? explainUnparsedMessage(message) : undefined);
  },
  explain: ({ reason, ...conflict }, context) => ({
    ...conflict,
    confidence: "certain",
    causes: [[reason, quoteError(context, /shape|size|dimension/i)]],
    remedies: [requestPositionLimit(context), ...requestShapeRemedies(getMessage(context))],
  }),
});

function explainUnparsedMessage(message: string): Conflict {
  const title = `Shape mismatch: ${summarizeMessage(stripPreamble(message.replace(/^[\w.]{1,120}: /, "")), 110)}`;
  if (/multi-target|target tensor expected|spatial targets|Expected target size/.test(message)) {
    return {
      title,
      verdict:
        "Cross-entropy expects class indices, with one dimension fewer than the output, whose dimension 1 is the classes.",
      reason: "The labels are one-hot or have an extra dimension, or the output has its classes last.",
      advice: "Use `target.squeeze(1)` or `target.argmax(1)`. For sequences, flatten the output to `[N, classes]`.",
    };
  }
  const [tokenCount, featureCount] = captureGroups(message, /tokens: (\d{1,12}), features:? (\d{1,12})/);
  if (MULTIMODAL_TOKENS.test(message)) {
    const hasExtraTokens = Number(tokenCount) > Number(featureCount);
    return {
      title,
      verdict: "`input_ids` must contain one placeholder token for each feature from the image or video encoder.",
      reason: hasExtraTokens
        ? "The prompt has placeholder tokens for an input that was not passed, or was resized after tokenization."
        : "Truncation to the maximum sequence length removed placeholder tokens, or the chat template omitted them.",
      advice: hasExtraTokens
        ? "Pass the text and its images to the processor in one call, with one placeholder for each image."
        : "Raise the maximum sequence length (`max_length`, `cutoff_len`), or lower the image resolution.",
    };
  }
  if (/Kernel size|too small|Negative dimension/.test(message)) {
    return {
      title,
      verdict: "The input to this layer is smaller than its kernel size.",
      reason: "The image or sequence is smaller than the network was designed for.",
      advice: "Pad or enlarge the input, or remove a pooling or strided layer.",
    };
  }
  return {
    title,
    verdict: "An input of this operation does not have the expected dimensions.",
    reason: "A batch or channel dimension is missing, extra or out of order, or a layer was built for another size.",
    advice:
      "Print the shapes of the operation's inputs. A bare `squeeze()` also drops the batch dimension when that is 1.",
  };
}
