import { findBindings } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls } from "../../../resolve/flow/queries.ts";
import { findWrites } from "../../../resolve/python/writes.ts";
import { findArgument, getLiteralValue, getPositionalArguments, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findLayers } from "../../analysis/layers.ts";
import { evaluateSize } from "./size-sources.ts";
import type { RemedyContext } from "../../model/provider.ts";

/** The Python expressions with which the fields of a sample are padded. */
export interface PaddingValues {
  /** For the model's input. Undefined if it is token ids, and the source reserves none for padding. */
  input?: string;
  /** For a label at each position. */
  label: string;
}

const PAD_NAME = /^pad(?:ding)?(?:_token)?(?:_(?:id|idx|index|value))?$/i;

/** Returns the padding values, as expressions that are valid at the top level of `module`. */
export async function findPaddingValues(module: SyntaxNode, context: RemedyContext): Promise<PaddingValues> {
  const program = await context.getProgram();
  const format = async (nodes: SyntaxNode[]): Promise<string | undefined> => {
    for (const node of nodes) {
      if (isGlobalName(node, module, program)) return node.text;
      const value = getLiteralValue(node) ?? (await evaluateSize(node, context));
      if (typeof value === "number") return String(value);
    }
    return undefined;
  };
  const findKeywordValues = (pattern: RegExp): SyntaxNode[] =>
    program
      .getNodes("keyword_argument")
      .flatMap((node) => (pattern.test(node.getField("name")?.text ?? "") ? node.getFields("value") : []));
  const constants = program
    .getNodes("assignment")
    .flatMap((node) => (PAD_NAME.test(node.getField("left")?.text ?? "") ? node.getFields("right") : []));
  const vocabularyEntries = program
    .getNodes("pair")
    .flatMap((pair) =>
      /^[<[]pad[>\]]$/i.test(getStringValue(pair.getField("key")) ?? "") ? pair.getFields("value") : [],
    );
  const token = await format([
    ...findKeywordValues(/^(?:padding_idx|pad_token_id)$/),
    ...constants,
    ...vocabularyEntries,
  ]);

  const usesTransformers = program
    .getNodes("import_from_statement")
    .some(({ text }) => text.startsWith("from transformers"));
  const ignoresLabels =
    usesTransformers || findCalls(/^(?:CrossEntropyLoss|cross_entropy|NLLLoss|nll_loss)$/, program).length > 0;
  const hasTokens = usesTransformers || findLayers(program, "embedding").length > 0;
  // BERT's configuration pads with 0 by default, and ids that start above 0 leave it free.
  const reservesZero =
    findCalls(/^(?:Distil)?BertConfig$/, program).length > 0 ||
    findCalls(/^(?:randint|integers)$/, program).some(
      (call) => getPositionalArguments(call).length > 2 && Number(getLiteralValue(findArgument(call, "low", 0))) > 0,
    );
  return {
    input: token ?? (!hasTokens || reservesZero ? "0" : undefined),
    label: (await format(findKeywordValues(/^ignore_index$/))) ?? (ignoresLabels ? "-100" : "0"),
  };
}

/** Returns whether `node` is a global variable that `module` defines or imports under the same name. */
function isGlobalName(node: SyntaxNode, module: SyntaxNode, program: Program): boolean {
  if (node.type !== "identifier" || findBindings(node, program).parameter) return false;
  return findWrites(node.text, module).some(({ target }) => target[0] === node.text);
}
