import { findWrites } from "../../../resolve/python/writes.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { insertLinesAbove, insertLinesBelow, quoteString } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import type { PaddingValues } from "./padding-values.ts";

export type SampleFormat =
  | { type: "tensor" }
  | { type: "tuple"; names: string[] }
  /** `keys` is undefined for a tokenizer's output. `needsMask`: the model takes an `attention_mask`. */
  | { type: "dictionary"; keys?: string[]; needsMask?: boolean };

export const COLLATE_FUNCTION = "pad_batch";

const LABEL_NAME = /label|tag|target|tgt|^y(?:s|b|_\w+)?$/;
const MASK_NAME = /mask|len|type|weight|segment/;
const INPUT_NAME = /(?:^|_)ids?(?:_|$)|tok|text|src|input|word|seq|sent|premise|hypothesis/;

const PAD_FIRST_DIMENSION = [
  "    return torch.nn.utils.rnn.pad_sequence(tensors, batch_first=True, padding_value=padding_value)",
];
const PAD_EVERY_DIMENSION = [
  "    shape = [max(sizes) for sizes in zip(*(tensor.shape for tensor in tensors))]",
  "    padded = tensors[0].new_full((len(tensors), *shape), padding_value)",
  "    for row, tensor in zip(padded, tensors):",
  "        row[tuple(map(slice, tensor.shape))] = tensor",
  "    return padded",
];

/** Returns the edits that define `COLLATE_FUNCTION` above the top-level statement that contains `use`. */
export function defineCollateFunction(
  use: SyntaxNode,
  format: SampleFormat,
  values: PaddingValues,
  isFirstDimension: boolean,
): Edit[] {
  const { root, source } = use;
  const index = root.children.findIndex((statement) => statement.contains(use));
  const [previous, statement] = [root.children[index - 1], root.children[index]];
  const isDefined = (name: string): boolean => findWrites(name, root).some(({ target }) => target[0] === name);
  if (!statement || [COLLATE_FUNCTION, "pad_field"].some(isDefined)) return [];
  const indent = /^\t/m.test(source.text) ? "\t" : "    ";
  const lines = [
    "def pad_field(values, padding_value):",
    "    if isinstance(values[0], str) or torch.as_tensor(values[0]).dim() == 0:",
    "        return torch.utils.data.default_collate(values)",
    "    tensors = [torch.as_tensor(value) for value in values]",
    ...(isFirstDimension ? PAD_FIRST_DIMENSION : PAD_EVERY_DIMENSION),
    "",
    "",
    `def ${COLLATE_FUNCTION}(samples):`,
    ...formatBody(format, values, use).map((line) => `    ${line}`),
  ].map((line) => line.replaceAll("    ", indent));
  const imports = ensureImport(statement, "torch");
  if (!previous) return [...imports, insertLinesAbove(source, statement.start, [...lines, "", ""])];
  const blankCount = source.text.slice(previous.end, statement.start).match(/^\r?\n/gm)?.length ?? 0;
  const trailing = Array<string>(Math.max(3 - blankCount, 0)).fill("");
  return [...imports, insertLinesBelow(source, previous.end, ["", "", ...lines, ...trailing])];
}

function formatBody(format: SampleFormat, { input = "0", label }: PaddingValues, near: SyntaxNode): string[] {
  const getValue = (name: string, index: number): string => {
    if (MASK_NAME.test(name)) return "0";
    return LABEL_NAME.test(name) || (index > 0 && !INPUT_NAME.test(name)) ? label : input;
  };
  const quote = (text: string): string => quoteString(text, near);
  if (format.type === "tensor") return [`return pad_field(samples, ${input})`];
  if (format.type === "tuple") {
    const fields = format.names.map((name, index) => `pad_field(${name}, ${getValue(name, index)})`);
    return [`${format.names.join(", ")} = zip(*samples)`, `return ${fields.join(", ")}`];
  }
  const entries = (format.keys ?? ["input_ids", "labels"])
    .map((key) => [quote(key), getValue(key, 0)])
    .filter(([, value]) => value !== "0");
  const mask = `[1] * len(sample[${quote("input_ids")}])`;
  return [
    ...(format.needsMask ? [`samples = [{${quote("attention_mask")}: ${mask}, **sample} for sample in samples]`] : []),
    `padding = {${entries.map((entry) => entry.join(": ")).join(", ")}}`,
    "return {key: pad_field([sample[key] for sample in samples], padding.get(key, 0)) for key in samples[0]}",
  ];
}
