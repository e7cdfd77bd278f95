import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { setArgument } from "../../edit/arguments.ts";
import { addImport } from "../../edit/statements.ts";
import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { COLLATE_FUNCTION, defineCollateFunction } from "./collate-source.ts";
import { findPaddingValues } from "./padding-values.ts";

/** The collators that leave sequences, or their labels, unpadded. */
const REPLACEABLE_COLLATOR =
  /^(?:None|(?:\w+\.)?(?:default_data_collator|DefaultDataCollator\(|DataCollatorWithPadding\())/;
const DETAIL = "Each batch is then padded to its longest sequence, and the attention mask hides the padding.";

/** Proposes a `data_collator` for the Transformers `Trainer` that the call `trainer` constructs. */
export async function proposeTrainerCollator(trainer: SyntaxNode, context: RemedyContext): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const current = findOriginNodes(findArgument(trainer, "data_collator", 2), program);
  if (!current.every(({ text }) => REPLACEABLE_COLLATOR.test(text))) return [];
  const [model] = findOriginNodes(findArgument(trainer, "model", 0), program);
  const modelClass = model?.getField("function")?.text ?? "";
  const tokenizer = findTokenizer(trainer, program);
  if (!tokenizer) {
    const values = await findPaddingValues(trainer.root, context);
    const needsMask = /For[A-Z]|LMHead/.test(modelClass);
    const definition = defineCollateFunction(trainer, { type: "dictionary", needsMask }, values, true);
    const argument = setArgument(trainer, "data_collator", COLLATE_FUNCTION, 2);
    if (definition.length === 0 || argument.length === 0) return [];
    const isMasked = needsMask || values.input !== undefined;
    const risk = !isMasked && "The source does not show which token id is reserved for padding.";
    return proposeEdits("Pad each batch in a data_collator", DETAIL, [...argument, ...definition], risk);
  }

  const isGenerative = /CausalLM|LMHead|Seq2Seq|ConditionalGeneration/.test(modelClass);
  const hasLabels = program.getNodes("string").some((node) => getStringValue(node) === "labels");
  let [name, options] = ["DataCollatorWithPadding", ""];
  if (modelClass.includes("TokenClassification")) name = "DataCollatorForTokenClassification";
  else if (/CausalLM|LMHead/.test(modelClass) && !hasLabels)
    [name, options] = ["DataCollatorForLanguageModeling", ", mlm=False"];
  else if (isGenerative) name = "DataCollatorForSeq2Seq";
  if (current.some(({ text }) => text.includes(name))) return [];
  const argument = setArgument(trainer, "data_collator", `${name}(${tokenizer.text}${options})`, 2);
  if (argument.length === 0) return [];
  const isImported = trainer.root.findDescendants("import_from_statement").some(({ text }) => text.includes(name));
  const imports = isImported ? [] : [addImport(trainer.root, `from transformers import ${name}`)];
  const mayLackPadToken =
    /CausalLM|LMHead/.test(modelClass) && !program.modules.some(({ text }) => text.includes("pad_token"));
  return proposeEdits(
    `Pad each batch with ${name}`,
    DETAIL,
    [...argument, ...imports],
    mayLackPadToken && "The tokenizer of a causal language model may have no padding token.",
  );
}

/** Returns a variable that holds a tokenizer where `call` runs. */
function findTokenizer(call: SyntaxNode, program: Program): SyntaxNode | undefined {
  const passed = findArgument(call, "processing_class") ?? findArgument(call, "tokenizer");
  if (passed) return passed;
  const scope = call.findAncestor("function_definition");
  const isTokenizer = (node: SyntaxNode): boolean =>
    findOriginNodes(node, program).some(
      (origin) =>
        origin.type === "call" &&
        /Tokenizer(?:Fast)?(?:\.from_pretrained)?$/.test(origin.getField("function")?.text ?? "") &&
        getCalleeName(origin, program) !== "Tokenizer",
    );
  return call.root
    .findDescendants("assignment")
    .filter((node) => node.end < call.start && [undefined, scope].includes(node.findAncestor("function_definition")))
    .findLast((node) => node.getFields("right").some(isTokenizer))
    ?.getField("left");
}
