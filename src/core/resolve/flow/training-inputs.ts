import { LEARNING_RATE_RANGES, type LearningRateRange } from "../../frameworks/optimizers.ts";
import { findArgument, getLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Program } from "./program.ts";
import { findOriginNodes, getCalleeName } from "./queries.ts";

/** A list or tensor in which every element is -100. */
const MASKED =
  /^(?:\[-100\] ?\* ?[\w.]{1,80}(?:\([^()]{0,200}\))?|\[-100 for [^\n]{1,200}\]|torch\.full(?:_like)?\([^\n]{1,200}[ =]-100\))$/;
const LABEL_UPDATE = /labels?\w{0,20}(?:["']\])?(?:\[[^\n=]{1,80}\] ?=(?!=)| ?\+=|\.(?:extend|append|\w{1,20}_)\()/;

/** Returns the learning-rate argument of each optimizer and trainer configuration. */
export function findLearningRates(program: Program): { argument: SyntaxNode; range: LearningRateRange }[] {
  return program.getNodes("call").flatMap((call) => {
    const range = LEARNING_RATE_RANGES.get(getCalleeName(call, program));
    const argument = range && (findArgument(call, "learning_rate") ?? findArgument(call, "lr", 1));
    return range && argument ? [{ argument, range }] : [];
  });
}

/** Returns the `labels` entries in which every element is -100, each with the text of its `input_ids`. */
export function findMaskedLabels(program: Program): { labels: SyntaxNode; inputText?: string }[] {
  return program.getNodes("pair", "keyword_argument", "assignment").flatMap((entry) => {
    const labels = getEntryKey(entry) === "labels" ? (entry.getField("value") ?? entry.getField("right")) : undefined;
    const origins = labels ? findOriginNodes(labels, program) : [];
    if (!labels || origins.length === 0 || !origins.every(({ text }) => MASKED.test(text))) return [];
    // The masked value may be only the initial one, into which the targets are then written.
    const scopes = [labels, ...origins].map((node) => node.findAncestor("function_definition", "lambda") ?? node.root);
    if (scopes.some(({ text }) => LABEL_UPDATE.test(text))) return [];
    const inputText =
      entry.type === "assignment"
        ? entry.getField("left")?.text.replace(/labels(?=["']\]$)/, "input_ids")
        : entry.parent?.children.find((sibling) => getEntryKey(sibling) === "input_ids")?.getField("value")?.text;
    return [{ labels, inputText }];
  });
}

function getEntryKey(entry: SyntaxNode): string | undefined {
  if (entry.type === "keyword_argument") return getLastName(entry.getField("name"));
  return getStringValue(entry.getField("key") ?? entry.getField("left")?.getField("subscript"));
}
