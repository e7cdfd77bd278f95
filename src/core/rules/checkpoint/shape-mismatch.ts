import { findContextLine, quoteError } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import type { SizeMismatch } from "../shape-facts.ts";
import { compareShapes, formatShape, parseShape, parseSizes } from "../tensor/shapes.ts";

const MISMATCH =
  /size mismatch for [\w.-]{1,200}: copying a param|While copying the parameter named|Trying to set a tensor of shape|Cannot load .{0,300}because \S{1,200} expected shape|set `ignore_mismatched_sizes` to `False`|Cannot assign value to variable.{0,200}Shape mismatch|\(op: 'Assign'\) with input shapes|Received incompatible tensor with shape|Assign requires shapes of both tensors to match|objects could not be loaded.{0,400}target value in \S{1,40} must match/;
const SHAPES =
  /size mismatch for ([\w.-]{1,200}): copying a param (?:with shape|of) (?:torch\.Size)?\(\[?([\d, ]{0,80})[\])].{1,60}?(?:model is|shape is) (?:torch\.Size)?\(\[?([\d, ]{0,80})/;
/** Transformers 5 prints a table before it raises. */
const REPORTED =
  /^([\w.{}, -]{1,200}?) {0,200}\| MISMATCH {0,20}\|.{0,80}ckpt: torch\.Size\(\[([\d, ]{0,80})\]\) vs model: ?torch\.Size\(\[([\d, ]{0,80})/;

export const checkpointShapeMismatchRule = defineRule({
  kind: "checkpoint.shape-mismatch",
  name: "Size mismatch in state_dict",
  about:
    "A checkpoint tensor has the expected key but a different shape than in the model. Usually it is the classification head, saved with a different number of classes. `strict=False` does not skip size mismatches.",
  priority: 1,
  triggers: ["Error(s) in loading state_dict"],
  contextTriggers: ["size mismatch for ", "size mismatch - ckpt"],
  match(context) {
    const message = getMessage(context);
    // Other ranks can print between the heading and its list.
    const isCutOff = /in loading state_dict for \w+:\s*$/.test(message.slice(0, 400));
    if (context.failure && !isCutOff)
      return MISMATCH.test(message) || MISMATCH.test(context.text) ? quoteError(context, MISMATCH) : undefined;
    return /ignor|warn/i.test(message) ? undefined : findContextLine(context, MISMATCH);
  },
  explain(error, context) {
    const row = findContextLine(context, REPORTED);
    const [name, savedText = "", builtText = ""] = captureGroups(
      `${row?.text ?? ""}${error.text} ${getMessage(context)}`,
      SHAPES,
      REPORTED,
    );
    const [saved, built] = [parseShape(savedText), parseShape(builtText)];
    const count = context.text.split("size mismatch for").length - 1;
    const [reason, advice] = describeMismatch(name ?? "", saved, built, count);
    const sizeMismatches = parseSizeMismatches(context);
    const isHeadOnly =
      sizeMismatches.length > 0 &&
      sizeMismatches.length <= MAX_HEAD_TENSORS &&
      sizeMismatches.every(isHeadTensor) &&
      !/(?:Missing|Unexpected) key/.test(context.text);
    return {
      title: name
        ? `${name} is ${formatShape(saved)} in the checkpoint, but ${formatShape(built)} in the model`
        : "A weight in the checkpoint has a different shape than in the model",
      verdict: `The model was built with different dimensions than the saved model${count > 1 ? `, in ${count} tensors` : ""}.`,
      confidence: "certain",
      causes: [[reason, error, row]],
      advice,
      remedies: [
        isHeadOnly && { id: "skip-checkpoint-head", sizeMismatches },
        { id: "checkpoint-size", sizeMismatches },
      ],
      picture: name ? compareShapes(["checkpoint", "model"], saved, built) : undefined,
      site: "checkpoint-load",
    };
  },
});

/** A head has a weight and a bias, and a detector has a few heads. */
const MAX_HEAD_TENSORS = 12;
const MAX_REQUESTED_TENSORS = 40;
const VOCABULARY_KEY = /embed_tokens|(?:word|tok(?:en)?)_emb|(?:^|\.)emb(?:ed|edding)?\.weight|wte|lm_head/;

function parseSizeMismatches({ text, contextLines }: MatchContext): SizeMismatch[] {
  const entries = text.split(/(?=size mismatch for )/).slice(1);
  const lines = entries.length > 0 ? entries : contextLines.map((line) => line.text);
  return lines.slice(0, MAX_REQUESTED_TENSORS).flatMap((line) => {
    const [key, saved, built] = captureGroups(line, SHAPES, REPORTED);
    return key ? { key, saved: parseSizes(saved), built: parseSizes(built) } : [];
  });
}

/** If only the output size of a layer differs, no other layer reads that output. */
function isHeadTensor({ key, saved, built }: SizeMismatch): boolean {
  const hasSameInputs = saved.slice(1).join() === built.slice(1).join();
  return (
    hasSameInputs &&
    saved[0] !== 0 &&
    built[0] !== 0 &&
    /\.(?:weight|bias)$/.test(key) &&
    !/emb/.test(key) &&
    !VOCABULARY_KEY.test(key)
  );
}

function describeMismatch(
  name: string,
  saved: string[],
  built: string[],
  count: number,
): [reason: string, advice: string] {
  if (saved.join() === "0") {
    return [
      "The saved tensor is empty: it was written from one shard of a ZeRO-3 or FSDP run.",
      "Gather the full weights before saving, or convert the shards with `zero_to_fp32.py`.",
    ];
  }
  if (built.join() === "0") {
    return [
      "The model's own tensor is empty: DeepSpeed ZeRO-3 had already partitioned it across ranks.",
      "Load the weights before DeepSpeed wraps the model, or use ZeRO-2.",
    ];
  }
  const rowsOnly = saved[0] !== built[0] && saved.slice(1).join() === built.slice(1).join();
  if (rowsOnly && VOCABULARY_KEY.test(name)) {
    return [
      `The vocabulary had ${saved[0]} tokens, and now has ${built[0]}.`,
      "Load the tokenizer that was saved with it, and resize the model's embeddings before loading.",
    ];
  }
  if (rowsOnly && count <= MAX_HEAD_TENSORS && /head|cls|class|fc|out|pred|score|logit|final|last|linear/i.test(name)) {
    return [
      `The head was saved with ${saved[0]} outputs and is built with ${built[0]}, so the number of classes differs.`,
      "To resume or evaluate, use the old class count. To fine-tune, delete the head's keys and load with `strict=False`, or in Transformers pass `ignore_mismatched_sizes=True`.",
    ];
  }
  return [
    "The hidden size, input size or model variant differs from that of the run that saved it.",
    "Build the model from the configuration that was saved with the checkpoint.",
  ];
}
