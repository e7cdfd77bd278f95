import { MODEL_INPUT_NAMES } from "../../../frameworks/transformers.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findDependencies, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getMemberKey } from "../../edit/arguments.ts";
import { insertText, quoteString, replaceStringContent } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findTrainerCall } from "./trainer-calls.ts";

const INPUT_COLUMN =
  /text|sentence|prompt|review|content|question|title|premise|hypothesis|(?:^|_)(?:id|idx|index|length)$/i;
const LABEL_COLUMN = /label|target|class|category|sentiment|intent|topic|rating|score|^y$/i;

export const labelColumn: RemedyProvider = {
  id: "label-column",
  description: "Renames a classifier's target column to `labels`",
  preconditions: {
    omitted: "The source does not show exactly one column that can be the target",
    unsafe: "The column's name does not indicate a target",
  },
  cost: "The model is trained to predict that column.",
  async propose(context) {
    const program = await context.getProgram();
    const trainer = findTrainerCall(program);
    const dataset = trainer && findArgument(trainer, "train_dataset", 3);
    if (!trainer || !dataset || !program.modules.some(({ text }) => /For\w{1,20}Classification/.test(text))) return [];
    const pairs = listColumnPairs(dataset, program);
    const columns = [...new Set(pairs.map(getMemberKey))];
    if (columns.some((name) => /^labels?$/.test(name))) return [];
    const extra = columns.filter((name) => name && !MODEL_INPUT_NAMES.test(name) && !INPUT_COLUMN.test(name));
    const named = extra.filter((name) => LABEL_COLUMN.test(name));
    const [column, ambiguous] = named.length > 0 ? named : extra;
    if (column === undefined || ambiguous !== undefined) return [];
    const mentions = program.getNodes("string").filter((node) => getStringValue(node) === column);
    const keys = pairs.filter((pair) => getMemberKey(pair) === column).flatMap((pair) => pair.getField("key") ?? []);
    const isSample = keys.every(
      (key) => key.findAncestor("function_definition")?.getField("name")?.text === "__getitem__",
    );
    const rename = `.rename_column(${quoteString(column, dataset)}, ${quoteString("labels", dataset)})`;
    const edits =
      isSample || mentions.every(({ fieldName }) => fieldName === "key")
        ? (isSample ? keys : mentions).map((key) => replaceStringContent(key, "labels"))
        : [dataset, findArgument(trainer, "eval_dataset", 4) ?? []]
            .flat()
            .map(({ source, end }) => insertText(source, end, rename));
    return proposeEdits(
      `Rename the column ${column} to labels`,
      "The model computes a loss only from `labels`, and `Trainer` removes the columns that it does not accept.",
      edits,
      named.length === 0 && `\`${column}\` may not be the target.`,
    );
  },
};

/** Returns the `"column": value` pairs of the dictionaries that define the samples of `dataset`. */
function listColumnPairs(dataset: SyntaxNode, program: Program): SyntaxNode[] {
  const dependencies = findDependencies(dataset, program);
  const tables = findCalls(/^(?:from_dict|from_list|DataFrame)$/, program).flatMap((call) =>
    findDependencies(call, program),
  );
  const samples = dependencies
    .flatMap((node) => (node.type === "call" ? findOriginNodes(node.getField("function"), program) : []))
    .flatMap((callee) => (callee.type === "class_definition" ? callee.findDescendants("dictionary") : []));
  return [...tables, ...samples].filter(({ type }) => type === "dictionary").flatMap(({ children }) => children);
}
