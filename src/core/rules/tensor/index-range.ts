import type { Explanation } from "../explanation.ts";
import { captureGroups, createMessageMatcher } from "../message.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { LONG_INPUT_WARNING, requestEmbeddingRemedies, requestLabelRemedies } from "./index-requests.ts";
import { isRaisedByOperator } from "./operator-error.ts";

const matchIndexMessage = createMessageMatcher(
  /Target -?\d{1,20} is out of bounds|cur_target >= 0 && cur_target < n_classes|Class values must be (?:smaller than num_classes|non-negative)|Received a label value of/,
  /index out of range(?: in self|: Tried to access| at )|[Ii]ndex -?\d{1,20} is out of (?:bounds|range) for (?:dim|axis)|index -?\d{1,20} out of range for tensor|indices\[[\d,]{1,40}\] = -?\d{1,20} is not in \[|not in the valid range \[|exceeds dimension size|tried to access index|target out of range|selected index k out of range|Index \d{1,20} of input takes value|Invalid index in (?:gather|scatter)|Found indices in 'edge_index' that are larger|Encountered an index error\. Please ensure/,
);
const matchOutOfBounds = createMessageMatcher(
  /^RuntimeError: (?!.{0,40}[Dd]imension out of range).{0,200}\b(?:[Ii]ndex|[Ii]ndices|[Ll]abels?|[Tt]argets?)\b.{1,80}out of (?:bounds?|range)/,
);

export const tensorIndexRangeRule = defineRule({
  kind: "tensor.index-range",
  name: "Index or label out of range",
  about:
    "A label, token id or index is out of bounds. This is the CPU form of what a GPU reports as a device-side assert.",
  priority: -3,
  triggers: ["index out of range in self"],
  contextTriggers: [LONG_INPUT_WARNING],
  match: (context) =>
    matchIndexMessage(context) ?? (isRaisedByOperator(context) ? matchOutOfBounds(context) : undefined),
  explain: (message, context) => ({ ...describeIndexError(message, context), confidence: "certain" }),
});

function describeIndexError(message: string, context: MatchContext): Omit<Explanation, "confidence"> {
  const [label] = captureGroups(message, /(?:Target|label value of) (-?\d{1,20})/);
  if (label !== undefined || /n_classes|Class values/.test(message)) {
    const marker = label === "255" || label?.startsWith("-");
    return {
      title: `${label ? `Label ${label}` : "A label"} is out of range for the model's classes`,
      verdict: "A model with N outputs takes labels from 0 to N - 1 only.",
      causes: [
        marker
          ? `${label} is usually an ignore index, but the loss treats it as a class.`
          : "The last layer is too small for the dataset, or the labels count from 1.",
      ],
      advice: marker
        ? `Pass \`ignore_index=${label}\` to the loss, or map that value to a real class.`
        : `Give the last layer ${label ? `at least ${Number(label) + 1}` : "more"} outputs, or renumber the labels from 0.`,
      remedies: requestLabelRemedies(label === undefined ? undefined : Number(label)),
    };
  }
  if (/in self|of input takes value|Tried to access|is not in \[/.test(message)) {
    return {
      title: "Embedding index out of range",
      verdict: "An index is negative or not below `num_embeddings`.",
      causes: ["The vocabulary is larger than the embedding, or the sequence is longer than the position embeddings."],
      advice: "Compare the smallest and largest id with the embedding's size, and truncate long inputs.",
      remedies: requestEmbeddingRemedies(context),
    };
  }
  const [index, dimension, size] = captureGroups(
    message,
    /ndex (-?\d{1,20}) is out of bounds for (?:dimension|axis) (\d{1,3}) with size (\d{1,20})/,
  );
  return {
    title: index
      ? `Index ${index} is out of bounds for dimension ${dimension}, of size ${size}`
      : "An index is out of bounds",
    verdict:
      size === "0"
        ? "The array is empty in that dimension."
        : "The index is outside the valid range of that dimension.",
    causes: [
      index !== undefined && index === size
        ? "The index equals the size, so it is off by one, or the array was never populated."
        : "The index was computed for a larger array, such as a full batch or another number of classes.",
    ],
    advice: "Print the array's shape and the index just before the failing line.",
    remedies: [index?.startsWith("-") && { id: "clamp-gather-index", label: Number(index) }],
  };
}
