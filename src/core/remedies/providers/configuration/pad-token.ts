import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { getLineIndent, insertLinesBelow } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingDependencies } from "./config-values.ts";

const TOKENIZER = /^transformers\..*Tokenizer(?:Fast)?(?:\.from_pretrained)?$|^transformers\.TokenizersBackend$/;
const CLASSIFIER = /^transformers\..*ForSequenceClassification\b/;

export const padToken: RemedyProvider = {
  id: "pad-token",
  description: "Sets the tokenizer's `pad_token`, and a sequence classifier's `pad_token_id`, to an existing token",
  preconditions: { unsafe: "Several tokenizers fit, or the code adds a pad token later" },
  cost: "A collator that masks labels by the pad id also masks the real end-of-sequence tokens, if the two are equal.",
  async propose(context) {
    const program = await context.getProgram();
    const dependencies = await findFailingDependencies(context);
    const all = findCreations(TOKENIZER, program);
    const used = all.filter((call) => dependencies.includes(call));
    const [tokenizer, ambiguous] = used.length > 0 ? used : all;
    const [assignment] = tokenizer ? findAssignments(tokenizer, program) : [];
    if (!tokenizer || !assignment) return [];
    const name = assignment.getField("left")?.text ?? "";
    const modelAdditions = findCreations(CLASSIFIER, program).flatMap((call) =>
      setModelPadId(
        findAssignments(call, program).find((model) => getScope(assignment).contains(model)),
        assignment,
      ),
    );
    const source = program.modules.map(({ text }) => text).join("\n");
    const isTokenizerError = context.incident.error.text.includes("Asking to pad");
    const token =
      isTokenizerError || !/pad_token\b/.test(source) ? selectPadToken(tokenizer, name, program) : undefined;
    if (isTokenizerError && token === undefined) return [];
    const additions = [
      ...(token === undefined ? [] : [{ after: assignment, line: `${name}.pad_token = ${token}` }]),
      ...(/pad_token_id ?=(?!=)/.test(source) ? [] : modelAdditions),
    ];
    const edits = [...new Set(additions.map(({ after }) => after))].map((statement) =>
      insertBelow(
        statement,
        additions.flatMap(({ after, line }) => (after === statement ? line : [])),
      ),
    );
    return proposeEdits(
      token === undefined ? "Set the model's pad_token_id" : `Set pad_token to ${token}`,
      "The token is already in the vocabulary, so the embedding keeps its size. The attention mask hides the padding.",
      edits,
      ambiguous && "The log does not show which tokenizer failed.",
      token !== undefined && /["']pad_token["']/.test(source) && "The code adds a pad token of its own elsewhere.",
    );
  },
};

interface Addition {
  after: SyntaxNode;
  line: string;
}

function findCreations(pattern: RegExp, program: Program): SyntaxNode[] {
  return program
    .getNodes("call")
    .filter((call) => pattern.test(getQualifiedName(call.getField("function"), program) ?? ""));
}

/** Returns the assignments that name the result of `call`, starting with the one that contains it. */
function findAssignments(call: SyntaxNode, program: Program): SyntaxNode[] {
  const assignments = program
    .getNodes("assignment")
    .filter((node) => /^(?:identifier|attribute)$/.test(node.getField("left")?.type ?? ""))
    .filter((node) => findOriginNodes(node.getField("right"), program).includes(call));
  return assignments.sort((a, b) => Number(b.contains(call)) - Number(a.contains(call)));
}

function getScope(node: SyntaxNode): SyntaxNode {
  return node.findAncestor("function_definition") ?? node.root;
}

/** Returns the source of the token. A tokenizer that the project builds has only the special tokens that it passes. */
function selectPadToken(tokenizer: SyntaxNode, name: string, program: Program): string | undefined {
  if (tokenizer.getField("function")?.text.endsWith("from_pretrained")) return `${name}.eos_token`;
  const dedicated = program.getNodes("string").find((node) => /^[<[]\|?pad\|?[>\]]$/i.test(getStringValue(node) ?? ""));
  const special = ["eos_token", "sep_token", "unk_token"].find((keyword) => findArgument(tokenizer, keyword));
  return dedicated?.text ?? (special && `${name}.${special}`);
}

/** A decoder's classification head finds the last token by `config.pad_token_id`. */
function setModelPadId(model: SyntaxNode | undefined, tokenizer: SyntaxNode): Addition[] {
  if (!model) return [];
  const [modelScope, tokenizerScope] = [getScope(model), getScope(tokenizer)];
  const line = `${model.getField("left")?.text}.config.pad_token_id = ${tokenizer.getField("left")?.text}.pad_token_id`;
  const padTokenWrite = tokenizerScope
    .findDescendants("assignment", "call")
    .findLast(({ text }) => /^[\w.]+\.(?:pad_token ?=|add_special_tokens\()/.test(text));
  const statement =
    padTokenWrite?.getAncestors().find(({ parent }) => parent === tokenizer.parent?.parent) ?? tokenizer;
  return [{ after: modelScope === tokenizerScope && statement.start > model.start ? statement : model, line }];
}

function insertBelow({ source, start, end }: SyntaxNode, lines: string[]): Edit {
  return insertLinesBelow(
    source,
    end,
    lines.map((line) => getLineIndent(source.text, start) + line),
  );
}
