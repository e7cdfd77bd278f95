import { findFrame, quoteError } from "../evidence.ts";
import type { ShapesChart } from "../result.ts";
import { defineRule, type MatchContext } from "../rule.ts";

const ALWAYS =
  /each element in list of batch should be of equal size|batch must contain tensors|Unable to create tensor, you should probably activate|Cannot add tensor to the batch|Cannot batch tensors with different shapes/;
const WHILE_COLLATING =
  /stack expects each tensor to be equal size|resize storage that is not resizable|Sizes of tensors must match|inconsistent tensor sizes|expected sequence of length|must match the size of tensor/;
const MIXED_TYPES = /^(?:KeyError|TypeError)|can't be cast to the desired output type/;
const IN_TF_DATA = /Cannot (?:add tensor to the batch|batch tensors)/;
const ENTRIES = /got \[([\d, ]{0,200})\] at entry (\d+) and \[([\d, ]{0,200})\] at entry (\d+)/;

export const dataloaderCollateRule = defineRule({
  kind: "dataloader.collate",
  name: "Batch collation failed",
  about:
    "The samples of one batch differ in size, or contain an unsupported type. In a worker, unequal sizes can appear as `Trying to resize storage that is not resizable`.",
  priority: 35,
  triggers: ["in list of batch should be of equal size", "batch must contain tensors"],
  match(context) {
    const { text } = context;
    const mixed =
      MIXED_TYPES.test(text) && /data[\\/]_utils[\\/]collate\.py$/.test(context.failure?.frames.at(-1)?.path ?? "");
    if (!mixed && !ALWAYS.test(text) && !(WHILE_COLLATING.test(text) && isCollating(context))) return undefined;
    return {
      mixed: mixed && !ALWAYS.test(text),
      picture: parseShapesChart(text),
      found: /found <class '([\w.]{1,100})'>/.exec(text)?.[1],
    };
  },
  explain({ mixed, picture, found }, context) {
    const [one, other] = picture?.sides.map(({ dimensions }) => `[${dimensions.join(", ")}]`) ?? [];
    const channels = picture?.sides.every(
      ({ bad, dimensions }) => bad.length === 1 && ["1", "3", "4"].includes(dimensions[bad[0] ?? 0] ?? ""),
    );
    const hidden = context.text.includes("not resizable");
    const quote = quoteError(context);
    if (mixed) {
      return {
        title: "Samples of one batch differ in their fields or types",
        verdict: "The default collate function expects every sample to have the keys and types of the first.",
        confidence: "likely",
        causes: ["Some samples lack a key, or have `None`, an array or a different dtype as its value."],
        advice: "Have `__getitem__` return the same keys and types on every path.",
        site: "train-loader",
      };
    }
    if (found) {
      return {
        title: `Cannot collate a sample that contains a ${found}`,
        verdict: "The default collate function supports only tensors, arrays, numbers and strings, in lists and dicts.",
        confidence: "certain",
        causes: [
          found === "NoneType"
            ? "`__getitem__` returns `None` for a sample or a field, as after a failed read."
            : "`__getitem__` returns the raw object, with no transform to a tensor.",
        ],
        advice: "Convert or leave out that value in `__getitem__`, or pass a `collate_fn` that handles it.",
        site: "train-loader",
      };
    }
    return {
      title: one ? `Samples of one batch differ in shape: ${one} and ${other}` : "Samples of one batch differ in size",
      verdict: "A batch is created by stacking its samples, so the dataset must return the same shape for each.",
      confidence: hidden ? "likely" : "certain",
      causes: [
        channels && ["Grayscale or RGBA images are mixed with RGB ones.", quote],
        !channels && ["Images, sequences or lists of boxes are not resized or padded to one size.", quote],
      ],
      advice: [
        channels
          ? 'Load every image with `.convert("RGB")`.'
          : `Resize or crop to both a height and a width, or pad ${IN_TF_DATA.test(context.text) ? "with `padded_batch`" : "in a `collate_fn`"}.`,
        hidden && "With `num_workers=0` the error persists, but it reports the two sizes.",
      ],
      remedies: [
        !IN_TF_DATA.test(context.text) && {
          id: "padding-collator",
          sampleShapes: picture?.sides.map(({ dimensions }) => dimensions.map(Number)),
        },
        hidden && { id: "no-workers" },
      ],
      picture,
      site: "train-loader",
    };
  },
});

function isCollating(context: MatchContext): boolean {
  if (findFrame(context, /collat/i)) return true;
  const inWorker = [context.failure, ...context.outer].some((failure) => failure?.where?.includes("DataLoader"));
  const unseen = inWorker || context.failure?.frames.length === 0;
  return unseen && /stack expects|not resizable/.test(context.text) && !findFrame(context, / in __getitem__/);
}

function parseShapesChart(text: string): ShapesChart | undefined {
  const match = ENTRIES.exec(text);
  if (!match) return undefined;
  const [one = [], other = []] = [match[1], match[3]].map((shape) => shape?.match(/\d+/g) ?? []);
  const createSide = (entry: string | undefined, dimensions: string[]): ShapesChart["sides"][number] => ({
    label: `Sample ${entry}`,
    dimensions,
    bad: [...dimensions.keys()].filter((index) => one[index] !== other[index]),
  });
  return { type: "shapes", sides: [createSide(match[2], one), createSide(match[4], other)] };
}
