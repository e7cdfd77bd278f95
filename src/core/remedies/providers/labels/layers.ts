import { findConstructors, listModules } from "../../analysis/layers.ts";
import { CLASS_COUNT_KEYWORDS, OUTPUT_SIZE_ARGUMENTS } from "../../../frameworks/pytorch-labels.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import {
  canAlias,
  findCalls,
  findDependencies,
  findOriginNodes,
  getCalleeName,
} from "../../../resolve/flow/queries.ts";
import { findArgument, getPositionalArguments, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyContext } from "../../model/provider.ts";

/** Matches the frame in which a Transformers model looks up positions. */
export const POSITION_LOOKUP = /\.(?:wpe|position_embeddings|embed_positions)\(/;

const CLASS_COUNT_NAME = /\bn(?:um)?_?(?:class(?:es)?|labels|tags)\b/i;
const MODEL_CONSTRUCTOR =
  /^transformers\.(?:\w{1,60}\.){0,4}\w{0,60}(?:For[A-Z]\w{1,60}|Model)(?:\.from_(?:pretrained|config))?$/;

/** Returns the `candidates` that can have failed. The traceback of an asynchronous error excludes none. */
export function selectFailing<T extends { call: SyntaxNode }>(
  candidates: T[],
  program: Program,
  { incident, placement }: RemedyContext,
): T[] {
  const isExact = !incident.reading.asynchronous || placement.synchronous;
  return isExact && program.frames.length > 0 ? candidates.filter(({ call }) => isOnStack(call, program)) : candidates;
}

/** Returns the argument that sets the size of `output`: that of the last layer with an output size. */
export function findOutputSize(output: SyntaxNode, program: Program): SyntaxNode | undefined {
  for (const call of findDependencies(output, program).filter(({ type }) => type === "call")) {
    const layers = [...findConstructors(call, program), ...findReplacedHeads(call, program)];
    const size = layers.map((layer) => findOutputSizeArgument(layer, program)).findLast((argument) => argument);
    if (!size) continue;
    // A layer that is created in a loop over a list of sizes is last with the last size.
    const origins = findOriginNodes(size, program);
    return origins.length > 1 && origins.every(({ parent }) => parent?.type === "list") ? origins.at(-1) : size;
  }
  // A model from a registry or from Hydra's `instantiate` cannot be traced, so its head is recognized by name.
  const named = findCalls(/Linear$|^Conv/, program)
    .flatMap((layer) => findOutputSizeArgument(layer, program) ?? [])
    .filter(({ text }) => CLASS_COUNT_NAME.test(text));
  return named.length === 1 ? named[0] : undefined;
}

export function findOutputSizeArgument(layer: SyntaxNode, program: Program): SyntaxNode | undefined {
  const entry = OUTPUT_SIZE_ARGUMENTS.find(([pattern]) => pattern.test(getCalleeName(layer, program)));
  if (entry) return findArgument(layer, entry[1], entry[2]);
  return CLASS_COUNT_KEYWORDS.map((keyword) => findArgument(layer, keyword)).find((argument) => argument);
}

/** Returns the values that `program` passes, stores or assigns under a keyword, key or attribute that matches `pattern`. */
export function findNamedValues(pattern: RegExp, program: Program): SyntaxNode[] {
  return program.getNodes("keyword_argument", "pair", "assignment").flatMap((node) => {
    const left = node.getField("left");
    const name =
      (node.getField("name") ?? left?.getField("attribute"))?.text ??
      getStringValue(node.getField("key") ?? left?.getField("subscript"));
    return pattern.test(name ?? "") ? (node.getField("value") ?? node.getField("right") ?? []) : [];
  });
}

/** Returns the layers of assignments such as `model.fc = nn.Linear(…)` to the model that `call` runs. */
export function findReplacedHeads(call: SyntaxNode, program: Program): SyntaxNode[] {
  return program.getNodes("assignment").flatMap((assignment) => {
    const left = assignment.getField("left");
    const member = left?.type === "subscript" ? left.getField("value") : left;
    const isHead = /^(?:fc|classifier|heads?)$/.test(member?.getField("attribute")?.text ?? "");
    return isHead && canAlias(member?.getField("object"), call.getField("function"), program)
      ? listModules(assignment.getField("right"), program, { allCallers: true })
      : [];
  });
}

/** Returns the calls that create a Transformers model. */
export function findTransformersModels(program: Program): SyntaxNode[] {
  return program
    .getNodes("call")
    .filter((call) => MODEL_CONSTRUCTOR.test(getQualifiedName(call.getField("function"), program) ?? ""));
}

/** Returns the token ids that are passed to a Transformers model, directly or through a dataset. */
export function findInputIds(program: Program): SyntaxNode[] {
  const models = findTransformersModels(program);
  const modelCalls = (models.length > 0 ? program.getNodes("call") : []).filter((call) =>
    findConstructors(call, program).some((model) => models.includes(model)),
  );
  return [
    ...findNamedValues(/^input_ids$/, program),
    ...modelCalls.flatMap((call) => getPositionalArguments(call)[0] ?? []),
  ];
}
