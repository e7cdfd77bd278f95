import { findFrame } from "../evidence.ts";
import type { Explanation } from "../explanation.ts";
import { captureGroups, getMessage } from "../message.ts";
import { defineRule } from "../rule.ts";

type Diagnosis = Pick<Explanation, "title" | "verdict" | "advice" | "remedies"> & { cause: string };

/** `explain` receives the capture groups of `patterns`. With `frame`, the traceback must have a matching frame. */
const TRAINER_ERRORS: [patterns: RegExp[], explain: (groups: string[]) => Diagnosis, frame?: RegExp][] = [
  [
    [
      /conditioned on metric `?([^\s`]{1,100})`? which is not available\.(.{0,2000})/,
      /\(monitor='([^'`]{1,100})'\)` could not find the monitored key(.{0,2000})/,
      /`metric_for_best_model` training argument is set to '([^'`]{1,100})'(.{0,2000})/,
    ],
    ([name = "", remainder = ""]) => ({
      title: `The monitored metric ${name} is not logged`,
      verdict: `A callback, scheduler or checkpoint selection reads \`${name}\`, and the run has no such metric.`,
      cause: "The metric is logged under another name, or the validation loop that logs it did not run.",
      advice: "Monitor one of the metrics that the error lists, or log this one during validation.",
      remedies: [{ id: "rename-metric", unknownName: name, knownNames: parseMetricNames(remainder) }],
    }),
  ],
  [
    [
      /Asking to pad but the (tokenizer) does not have a padding token/,
      /batch sizes > 1 if no padding token is (defined)/,
    ],
    ([subject]) => ({
      title: subject === "tokenizer" ? "The tokenizer has no pad token" : "The model has no pad_token_id",
      verdict: "A batch of sequences with different lengths needs a padding token.",
      cause: "Decoder models such as GPT-2 and Llama are pretrained without padding.",
      advice: "Set `tokenizer.pad_token = tokenizer.eos_token`, and for a classifier `model.config.pad_token_id` too.",
      remedies: [{ id: "pad-token" }],
    }),
  ],
  [
    [
      /Target modules (.{1,500}) not found in the base model/,
      /(No modules) were targeted for adaptation/,
      /Please specify `(target_modules)`/,
    ],
    () => ({
      title: "target_modules matches no layer of the model",
      verdict: "PEFT found no layer to add an adapter to.",
      cause: "The names are missing, or are those of another architecture.",
      advice: "`print(model)` shows the names of the layers.",
      remedies: [{ id: "lora-targets" }],
    }),
  ],
  [
    [/The model did not return a (loss) from the inputs/],
    () => ({
      title: "The batches have no labels, so the model returned no loss",
      verdict: "`Trainer` needs the model to compute the loss, which it does only when it receives `labels`.",
      cause: "The target column has another name, so `Trainer` removed it, or the collator adds no labels.",
      advice:
        "Name the target column `labels`. For a causal language model, use `DataCollatorForLanguageModeling(mlm=False)`.",
      remedies: [{ id: "label-column" }],
    }),
  ],
  [
    [
      /No (columns) in the dataset match the model's forward/,
      /The (batch) received was empty/,
      /You should supply an (encoding) or a list of encodings/,
      /You (?:must|have to) specify (?:exactly one of|either) (input_ids) or inputs_embeds/,
    ],
    () => ({
      title: "The batch has no model inputs",
      verdict: "The samples reached the collator or the model without `input_ids` or another input column.",
      cause:
        "The dataset was not tokenized, and `Trainer` removes the columns that the model's `forward` does not accept.",
      advice: "Tokenize with `dataset.map`. If a collator or transform does it, pass `remove_unused_columns=False`.",
      remedies: [{ id: "keep-columns" }],
    }),
    /transformers\/trainer\.py/,
  ],
  [
    [/requires the save and eval (strategy) to match/],
    () => ({
      title: "load_best_model_at_end needs equal save and eval strategies",
      verdict: "The best checkpoint can be chosen only if each checkpoint has an evaluation.",
      cause: "`eval_strategy` and `save_strategy` differ. Their defaults are `no` and `steps`.",
      advice: "Set both to the same value, and pass an `eval_dataset`.",
      remedies: [{ id: "match-strategies" }],
    }),
  ],
  [
    [/No valid (checkpoint) found in output directory/],
    () => ({
      title: "No checkpoint to resume from",
      verdict: "`resume_from_checkpoint=True` requires a `checkpoint-N` directory in `output_dir`.",
      cause: "This is the first run, or `output_dir` differs from that of the earlier run.",
      advice: "Check `output_dir`, or pass the path of the checkpoint.",
      remedies: [{ id: "optional-resume" }],
    }),
  ],
];

export const pythonTrainerConfigRule = defineRule({
  kind: "python.trainer-config",
  name: "Trainer configuration error",
  about:
    "Transformers, PEFT or Lightning rejected the training setup: a monitored metric, the pad token, LoRA's target modules, the dataset's columns, or the checkpoint options.",
  priority: -50,
  match(context) {
    // `Trainer` raises its explanation from the `KeyError` of a missing metric.
    const message = (context.text.startsWith("KeyError") && context.outer[0]?.message) || getMessage(context);
    for (const [patterns, explain, frame] of TRAINER_ERRORS) {
      const groups = captureGroups(message, ...patterns);
      if (groups.length > 0 && (!frame || findFrame(context, frame))) return explain(groups);
    }
    return undefined;
  },
  explain: ({ cause, ...diagnosis }) => ({ ...diagnosis, confidence: "likely", causes: [cause] }),
});

/** Returns the names in the Python list of `text`, or in the backticks after its last colon. */
function parseMetricNames(text: string): string[] {
  const list = /\[([^[\]]*)\]/.exec(text)?.[1] ?? text.slice(text.lastIndexOf(":"));
  return [...list.matchAll(/['`]([\w/@.-]{1,100})['`]/g)].map(([, name = ""]) => name);
}
