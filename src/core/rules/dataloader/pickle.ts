import { truncateText } from "../../text/text.ts";
import { findFrame, quoteError } from "../evidence.ts";
import { defineRule } from "../rule.ts";

const PICKLE_ERROR =
  /(?:[Cc]an't|[Cc]annot|Could not) pickle|Can't get (?:local object|attribute)|cannot be pickled|refusing to serialize non-leaf|PicklingError|no default __reduce__/;

const REASONS: [pattern: RegExp, reason: string, advice: string][] = [
  [/<lambda>/, "lambdas are not picklable", "Replace the lambda with a top-level function or `functools.partial`."],
  [/local object|<locals>/, "it is defined inside a function", "Move that function or class to module level."],
  [
    /Can't get attribute|not the same object|lookup/,
    "a new process cannot import it under that name",
    "Define it in a `.py` file that can be imported, not in a notebook or under the main guard.",
  ],
];

export const dataloaderPickleRule = defineRule({
  kind: "dataloader.pickle",
  name: "Dataset cannot be pickled",
  about:
    "Spawned workers receive the dataset, its transforms and `collate_fn` by pickling. Lambdas, local classes and open handles cannot be pickled. The child's `EOFError` is a secondary error.",
  priority: 5,
  match(context) {
    if (!PICKLE_ERROR.test(context.text)) return undefined;
    const starting = findFrame(context, /multiprocess(?:ing)?\/|data\/dataloader\.py/);
    // Without frames, only this message cannot come from saving or loading a checkpoint.
    const bare = context.failure?.frames.length === 0 && context.text.includes("local object");
    return starting || bare ? { starting } : undefined;
  },
  explain({ starting }, context) {
    const { text } = context;
    const name = /(?:object|pickle|attribute|function|class) '?([\w.<>]{1,200})'/.exec(text)?.[1];
    const [
      ,
      reason = "it contains an open handle or a lock",
      advice = "Open files, databases and locks on first use in `__getitem__`, not in `__init__`.",
    ] = REASONS.find(([pattern]) => pattern.test(text)) ?? [];
    const loader = findFrame(context, /data\/dataloader\.py/);
    return {
      title: `${name ? truncateText(name, 70) : "An object"} cannot be pickled for worker processes`,
      verdict: `Spawned workers receive objects by pickling, which fails here because ${reason}.`,
      confidence: "certain",
      causes: [
        [
          "The start method is `spawn` or `forkserver`, so code that works with `fork` can fail.",
          quoteError(context, PICKLE_ERROR),
          starting,
        ],
      ],
      advice,
      remedies: [{ id: "no-workers", onlyIfFound: !loader }],
      site: "train-loader",
    };
  },
});
