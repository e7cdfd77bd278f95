import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { ELEMENT } from "../../../resolve/flow/trace.ts";
import { flatMapAsync } from "../../../resolve/model/trace-context.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { hasMatchingFrame } from "../../analysis/failing-code.ts";
import { findFailingLoader } from "../../analysis/loaders.ts";
import { setArgument } from "../../edit/arguments.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { COLLATE_FUNCTION, defineCollateFunction, type SampleFormat } from "./collate-source.ts";
import { findPaddingValues } from "./padding-values.ts";
import { proposeTrainerCollator } from "./transformers-collator.ts";

const SEQUENCE_LAYER = /^(?:Embedding(?:Bag)?|LSTM|GRU|RNN|Conv1d|Transformer\w*|MultiheadAttention)$/;

export const paddingCollator: RemedyProvider = {
  id: "padding-collator",
  description:
    "Pads the sequences of each batch, in a `collate_fn` for a `DataLoader` or a `data_collator` for the Trainer",
  preconditions: {
    omitted: "The samples are images or boxes, or the loader has its own collate function",
    unsafe: "No token id is known to be reserved for padding, or the model has no layer for sequences",
  },
  cost: "A model without a mask or packed sequences also processes the padding.",
  async propose(context) {
    const program = await context.getProgram();
    if (hasMatchingFrame(context, /transformers\/trainer/)) {
      const [trainer, other] = findCalls(/Trainer$/, program).filter((call) => findArgument(call, "train_dataset", 3));
      return trainer && !other ? proposeTrainerCollator(trainer, context) : undefined;
    }
    const loader = await findFailingLoader(context);
    const format = loader && findSampleFormat(loader, program);
    if (!loader || !format || hasCollateFunction(loader)) return undefined;
    const [first = [], second = []] = context.request.sampleShapes ?? [];
    const dimensions = [...first.keys()].filter((index) => first[index] !== second[index]);
    const hasSequenceLayer = findCalls(SEQUENCE_LAYER, program).length > 0;
    const isImage = first.length > 2 ? dimensions.join() !== "2" : dimensions.length > 1;
    const hasBoxes =
      /box/i.test(JSON.stringify(format)) || (first[1] === 4 && findCalls(/^Conv2d$/, program).length > 0);
    const readsImages =
      findCalls(/^(?:ImageFolder|ToTensor|ToImage|imread|read_image|decode_image)$/, program).length > 0;
    const mayBeImage = (first.length > 2 || first.length === 0) && (readsImages || !hasSequenceLayer);
    if (isImage || hasBoxes || first.length !== second.length || mayBeImage) return undefined;

    const loaders = findCalls(/^DataLoader$/, program).filter(
      (call) => call !== loader && !hasCollateFunction(call) && hasSameSamples(call, loader, program),
    );
    const risks: string[] = [];
    const files = [loader, ...loaders].map(({ root }) => root);
    const edits = await flatMapAsync([...new Set(files)], async (root) => {
      const calls = [loader, ...loaders].filter((call) => call.root === root);
      const [earliest = loader] = calls.toSorted((a, b) => a.start - b.start);
      const values = await findPaddingValues(root, context);
      if (values.input === undefined) risks.push("The source does not show which token id is reserved for padding.");
      const definition = defineCollateFunction(earliest, format, values, dimensions.join() === "0");
      const passed = calls.flatMap((call) => setArgument(call, "collate_fn", COLLATE_FUNCTION));
      return definition.length > 0 && passed.length > 0 ? [...passed, ...definition] : [];
    });
    return proposeEdits(
      "Pad each batch in a collate_fn",
      "Each sequence is then padded to the longest of its batch.",
      edits,
      ...risks,
      !hasSequenceLayer &&
        format.type !== "dictionary" &&
        "The model has no layer that accepts sequences of any length.",
    );
  },
};

function hasCollateFunction(loader: SyntaxNode): boolean {
  return (findArgument(loader, "collate_fn", 6)?.type ?? "none") !== "none";
}

/** Returns the expressions that create the samples of `loader`. */
function findSamples(loader: SyntaxNode, program: Program): SyntaxNode[] {
  const origins = findOrigins(findArgument(loader, "dataset", 0), program, { allCallers: true }, [ELEMENT]);
  return origins.flatMap(({ chain }) => chain.at(-1) ?? []);
}

function hasSameSamples(first: SyntaxNode, second: SyntaxNode, program: Program): boolean {
  const samples = findSamples(first, program);
  // The trace does not enter a library's dataset, so two of those are assumed to be splits of one.
  if (samples.length === 0) return findSamples(second, program).length === 0;
  return findSamples(second, program).some((sample) => samples.includes(sample));
}

/** Returns the structure of a sample, from the dataset that creates it or else from the loop that unpacks it. */
function findSampleFormat(loader: SyntaxNode, program: Program): SampleFormat | undefined {
  // Lightning passes the batch to a hook, which unpacks it.
  const unpacking = program
    .getNodes("assignment")
    .find((node) => node.getField("right")?.text === "batch" && /pattern/.test(node.getField("left")?.type ?? ""));
  const pattern =
    program
      .getNodes("for_statement")
      .find((loop) => findOriginNodes(loop.getField("right"), program, { allCallers: true }).includes(loader))
      ?.getField("left") ?? unpacking?.getField("left");
  const loopNames = pattern?.children.every(({ type }) => type === "identifier")
    ? pattern.children.map(({ text }) => text)
    : [];
  const [sample] = findSamples(loader, program);
  const isTuple = sample && /^(?:tuple|expression_list)$/.test(sample.type);
  const fieldCount = isTuple ? sample.children.length : loopNames.length;
  if (fieldCount > 1) {
    const sampleNames = isTuple
      ? sample.children.map(({ text }) => /(\w{1,60})(?:\[\w{1,60}\])?\)?$/.exec(text)?.[1] ?? "")
      : [];
    const isUsable = (names: string[]): boolean =>
      new Set(names).size === fieldCount && names.every((name) => /^(?!(?:torch|long|float\d*)$)[a-z]\w*$/i.test(name));
    const numbered = Array.from({ length: fieldCount }, (_, index) => (index === 0 ? "inputs" : `field_${index}`));
    return { type: "tuple", names: [loopNames, sampleNames].find(isUsable) ?? numbered };
  }
  if (sample?.type === "dictionary")
    return { type: "dictionary", keys: sample.children.flatMap((pair) => getStringValue(pair.getField("key")) ?? []) };
  if (program.getNodes("string", "dictionary_splat").some(({ text }) => /input_ids|^\*\*batch/.test(text)))
    return { type: "dictionary" };
  const keys = program
    .getNodes("subscript")
    .filter((node) => node.getField("value")?.text === (pattern?.text ?? "batch"))
    .flatMap((node) => getStringValue(node.getField("subscript")) ?? []);
  if (keys.length > 0) return { type: "dictionary", keys: [...new Set(keys)] };
  return sample?.type === "call" && sample.text.startsWith("torch.") ? { type: "tensor" } : undefined;
}
