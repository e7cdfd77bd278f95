import { getCalleeLastName, getLiteralValue, getPositionalArguments, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { lookUpKeys, resolveEntry, applyPrecedence } from "../config/lookup.ts";
import { getConfigEntries } from "../config/run-configs.ts";
import { listCommandEntries } from "../model/command-entries.ts";
import type { ValueDefinition } from "../model/definition.ts";
import {
  filterBySplit,
  matchesParameter,
  isBoolean,
  inferKeySplit,
  PARAMETERS,
  toSnakeCase,
  type DataSplit,
  type ParameterSpec,
} from "../model/parameters.ts";
import { findFilesContaining, parseFilesContaining } from "../model/source-files.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  filterAsync,
  takeWithinLimit,
  type TraceContext,
  type TraceResult,
} from "../model/trace-context.ts";
import { isReferenced, inferCallSplit } from "../python/call-index.ts";
import { isReachable } from "../python/conditions.ts";
import { getOwnerClass } from "../python/definitions.ts";
import { getAccessPath } from "../python/literals.ts";
import { findOptions, listOptions } from "../python/options.ts";
import { isIgnored, isOptionIgnored } from "../python/reads.ts";
import { traceInstance } from "../trace/classes.ts";
import { traceGlobal } from "../trace/imports.ts";
import { traceParameter } from "../trace/parameters.ts";

const MAX_CANDIDATES = 12;
const MAX_NODE_COUNT = 48;
/** These take a batch size or a length that is not the training step's. */
const NON_TRAINING_CALLEE =
  /^(?:map|filter|generate|encode|pipeline|summary|export|format|GenerationConfig|SamplingParams|Positional\w*|LSTM|GRU|RNN|\w*Pool\w*)$/;

interface Candidate {
  name: string;
  split?: DataSplit;
  find(): TraceResult;
}

/** Returns the definitions of the command and configuration entries whose keys satisfy `predicate`. */
export async function findEntryDefinitions(predicate: (keys: string[]) => boolean, context: TraceContext): TraceResult {
  const entries = [...listCommandEntries(context.run), ...(await getConfigEntries(context))];
  const effective = applyPrecedence(entries.filter(({ keys }) => predicate(keys)));
  return flatMapAsync(takeWithinLimit(effective, MAX_NODE_COUNT, context), (entry) =>
    resolveEntry(entry, entries, context),
  );
}

/**
 * Finds a parameter by its conventional names, for when no consumer is found. Sources are searched in order of
 * precedence, and the first that defines a name shadows the others.
 */
export async function findByName(spec: ParameterSpec, context: TraceContext): TraceResult {
  const found: { definition: ValueDefinition; split?: DataSplit }[] = [];
  const defined = new Set<string>();
  const isNamed = (keys: string[]): boolean => matchesParameter(spec, keys);
  const selectMatches = (): TraceResult => {
    const matches = filterBySplit(found, spec.split, ({ split }) => split).map(({ definition }) => definition);
    return filterPlausible(matches, spec, context);
  };
  const addCandidates = async (candidates: Candidate[]): Promise<void> => {
    const isNew = ({ name, split }: Candidate): boolean =>
      ![split, spec.split].some((kind) => defined.has(`${toSnakeCase(name)} ${kind}`));
    for (const candidate of takeWithinLimit(candidates.filter(isNew), MAX_CANDIDATES, context)) {
      for (const definition of (await candidate.find()).filter(({ value }) => spec.accepts(value))) {
        defined.add(`${toSnakeCase(candidate.name)} ${candidate.split}`);
        found.push({ definition, split: candidate.split ?? inferKeySplit(definition.keys) });
      }
    }
  };
  await addCandidates((await findEntryDefinitions(isNamed, context)).map(createDefinitionCandidate));
  // A run has one batch size, but it may have several boolean flags for one feature.
  const hasSplitMatch = found.some(({ split }) => (split ?? "train") === (spec.split ?? "train"));
  if (hasSplitMatch && spec.accepts !== isBoolean) return selectMatches();
  const trees = await parseFilesContaining(spec.prefilter, context.run);
  const findNamedNodes = (...types: string[]): Promise<SyntaxNode[]> => {
    const nodes = trees.flatMap((tree) => tree.findDescendants(...types));
    return filterReachable(
      nodes.filter((node) => isNamed(getDeclaredKeys(node))),
      context,
    );
  };
  const options = trees
    .flatMap(listOptions)
    .filter(({ dest, flags }) => [dest, ...flags].some((name) => isNamed([name])));
  await addCandidates(
    (await findNamedNodes("keyword_argument")).flatMap((node) => createKeywordCandidates(node, context)),
  );
  await addCandidates(options.map(({ dest }) => createOptionCandidate(dest, trees[0], context)));
  await addCandidates(
    (await findNamedNodes("assignment")).flatMap((node) => createAssignmentCandidates(node, context)),
  );
  await addCandidates((await findNamedNodes("pair")).map((node) => createPairCandidate(node, context)));
  return findFirstNonEmpty(
    selectMatches,
    () => findByPosition(spec, trees, context),
    async () => traceFunctionParameters(await findNamedNodes("default_parameter", "typed_default_parameter"), context),
  );
}

/** Returns the keys that an assignment, a dictionary pair, a keyword argument or a parameter defines. */
function getDeclaredKeys(node: SyntaxNode): string[] {
  if (node.type === "assignment") return getAccessPath(node.getField("left")) ?? [];
  return [node.getField("name")?.text ?? getStringValue(node.getField("key")) ?? ""];
}

function filterReachable(nodes: SyntaxNode[], context: TraceContext): Promise<SyntaxNode[]> {
  return filterAsync(
    takeWithinLimit(nodes, MAX_NODE_COUNT, context),
    async (node) => (await isReferenced(node, context.run)) && (await isReachable(node, undefined, context)) !== false,
  );
}

async function filterPlausible(found: ValueDefinition[], spec: ParameterSpec, { run }: TraceContext): TraceResult {
  const { ambiguous } = spec;
  // Where there is a micro batch, the other sizes are totals that accumulation makes up.
  const micro = found.filter(({ name }) => /micro|per.device/i.test(name));
  const isUnambiguous = !ambiguous || (await findFilesContaining(ambiguous.needs, run)).length > 0;
  const matches = (micro.length > 0 ? micro : found).filter(({ name }) => isUnambiguous || !ambiguous.name.test(name));
  return spec === PARAMETERS["image-size"] ? selectFinalImageSize(matches) : matches;
}

/** An image that is both resized and cropped reaches the network at the smaller size. The larger must stay above it. */
function selectFinalImageSize(sizes: ValueDefinition[]): ValueDefinition[] {
  const crop = sizes.find(({ keys }) => /crop|fine|patch|roi|tile/i.test(keys.at(-1) ?? ""));
  const [smallest] = sizes.toSorted((a, b) => Number(a.value) - Number(b.value));
  const last = crop?.value === smallest?.value ? crop : smallest;
  return crop ? sizes.filter(({ keys }) => keys.at(-1) === last?.keys.at(-1)) : sizes;
}

async function findByPosition(spec: ParameterSpec, trees: SyntaxNode[], context: TraceContext): TraceResult {
  const calls = trees.flatMap((tree) => tree.findDescendants("call"));
  const matches = calls.filter((call) => spec.positionalCallees?.test(getCalleeLastName(call)));
  const [call] = filterBySplit(await filterReachable(matches, context), spec.split, inferCallSplit);
  if (!call) return [];
  const found = await context.trace(getPositionalArguments(call)[0], [], context);
  return found.map((definition) => ({ ...definition, name: definition.name || getCalleeLastName(call) }));
}

function traceFunctionParameters(parameters: SyntaxNode[], context: TraceContext): TraceResult {
  return flatMapAsync(takeWithinLimit(parameters, MAX_CANDIDATES, context), async (parameter) => {
    const definition = parameter.findAncestor("function_definition");
    const isTable = /Position/.test(definition?.findAncestor("class_definition")?.getField("name")?.text ?? "");
    return definition && !isTable ? traceParameter(definition, parameter, [], context) : [];
  });
}

function createDefinitionCandidate(definition: ValueDefinition): Candidate {
  return {
    name: definition.keys.at(-1) ?? "",
    split: inferKeySplit(definition.keys) ?? (definition.name.includes("micro") ? "train" : undefined),
    find: () => Promise.resolve([definition]),
  };
}

function createKeywordCandidates(keyword: SyntaxNode, context: TraceContext): Candidate[] {
  const call = keyword.findAncestor("call");
  const name = keyword.getField("name")?.text ?? "";
  if (!call || name === "dtype" || NON_TRAINING_CALLEE.test(getCalleeLastName(call)) || isIgnored(keyword)) return [];
  const value = keyword.getField("value");
  const find = async (): TraceResult =>
    (await context.trace(value, [], context)).map((match) => ({ ...match, consumer: call }));
  return [{ name, split: inferKeySplit([name]) ?? inferCallSplit(call), find }];
}

function createOptionCandidate(dest: string, tree: SyntaxNode | undefined, context: TraceContext): Candidate {
  const find = async (): TraceResult =>
    (await findOptions(dest, context.run)).length > 0 && !(await isOptionIgnored(dest, tree, context.run))
      ? lookUpKeys([dest], context)
      : [];
  return { name: dest, split: inferKeySplit([dest]), find };
}

function createAssignmentCandidates(assignment: SyntaxNode, context: TraceContext): Candidate[] {
  const keys = getAccessPath(assignment.getField("left")) ?? [];
  const name = keys.at(-1) ?? "";
  const right = assignment.getField("right");
  const scope = assignment.findAncestor("function_definition", "class_definition");
  if (!right || (scope?.type === "function_definition" && getLiteralValue(right) === undefined && keys.length === 1))
    return [];
  const find = async (): TraceResult => {
    const ownerClass =
      keys[0] === "self" && scope?.getField("name")?.text === "__init__" ? getOwnerClass(scope) : undefined;
    if (ownerClass) return traceInstance(ownerClass, keys.slice(1), context);
    if (keys.length > 1 || scope) return context.trace(right, [], context);
    const uses =
      (await findFilesContaining(name, context.run)).length +
      assignment.root.findDescendants("identifier").filter(({ text }) => text === name).length;
    return uses > 2 ? traceGlobal(assignment.source.path, keys, context) : [];
  };
  const owner = scope?.type === "class_definition" ? [scope.getField("name")?.text ?? ""] : [];
  return [{ name, split: inferKeySplit([...owner, ...keys]), find }];
}

function createPairCandidate(pair: SyntaxNode, context: TraceContext): Candidate {
  const name = getStringValue(pair.getField("key")) ?? "";
  return { name, split: inferKeySplit([name]), find: () => context.trace(pair.getField("value"), [], context) };
}
