import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import type { Origin, Visit } from "../../../resolve/flow/trace.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { getFieldNames, getMethods, getParameterName, getParameters } from "../../../resolve/python/definitions.ts";
import { listOptions } from "../../../resolve/python/options.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { getArguments, getDecorators } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { findFailingCalls, findLocatedStatement } from "../../analysis/failing-code.ts";
import { getMemberKey } from "../../edit/arguments.ts";
import { replaceNode, replaceRange, replaceStringContent } from "../../edit/splice.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { getKeyName, getKeyNode, getKeyOwner, listConfigDefinitions } from "./config-values.ts";
import { describeUncertainMatch, findNearestName, splitWords } from "./nearest-name.ts";

const CONFIG_LOADER = /\b(?:yaml|json|toml|tomllib|OmegaConf)\.|^(?:safe_load|compose)\(/;
/** Of two similar names, the one that consists of these words is the correctly spelled one. */
const COMMON_WORDS = new Set(
  `batch size learning rate hidden dim epochs steps weight decay dropout momentum layers num workers optimizer scheduler
  warmup model data train training classes features channels output input length max seed heads`.split(/\s+/),
);

export const renameKey: RemedyProvider = {
  id: "rename-key",
  description: "Replaces a missing key of a config, parsed arguments or a dictionary with the nearest existing one",
  preconditions: {
    omitted: "The object's keys are unknown, or not exactly one fits",
    unsafe: "The two keys share only some of their words",
  },
  cost: "None, if the two names mean the same value.",
  async propose(context) {
    const { unknownName: name = "" } = context.request;
    const [statement, program] = [await findLocatedStatement(context), await context.getProgram()];
    const reads = listReads(name, program);
    const read = reads.find((node) => statement?.contains(node));
    const definitions = await listConfigDefinitions(context);
    const unpacked = await proposeForUnpackedConfig(name, definitions, context);
    if (!read || unpacked.length > 0) return unpacked;

    const origins = findOrigins(getKeyOwner(read), program);
    const keys = origins.flatMap((origin) => listKeys(origin, definitions, program));
    const match = keys.includes(name) ? undefined : findNearestName(name, keys);
    if (!match) return [];
    const isSameObject = (other: Origin): boolean =>
      origins.some((origin) => isSameVisit(origin.visits.at(-1), other.visits.at(-1)));
    const isConfigTypo = match.basis === "typo" && isWellSpelled(name) && !isWellSpelled(match.name);
    const configEdits =
      isConfigTypo && listReads(match.name, program).length === 0
        ? await renameConfigKey(origins.map(getConfigPath)[0], match.name, name, definitions, context)
        : [];
    const edits = [read, ...reads.filter((other) => findOrigins(getKeyOwner(other), program).some(isSameObject))]
      .flatMap((node) => getKeyNode(node) ?? [])
      .map((key) => (key.type === "string" ? replaceStringContent : replaceNode)(key, match.name));
    return configEdits.length > 0
      ? proposeEdits(`Rename ${match.name} to ${name}`, `The code reads \`${name}\`.`, configEdits)
      : proposeEdits(
          `Read ${match.name} instead of ${name}`,
          `The object has \`${match.name}\` and no \`${name}\`.`,
          edits,
          describeUncertainMatch(name, match),
        );
  },
};

function listReads(name: string, program: Program): SyntaxNode[] {
  return program.getNodes("attribute", "subscript", "call").filter((node) => getKeyName(node) === name && isRead(node));
}

function isSameVisit(first: Visit | undefined, second: Visit | undefined): boolean {
  const [firstPath, secondPath] = [first, second].map((visit) =>
    visit?.accesses.filter((access) => typeof access === "string").join("."),
  );
  return first?.node === second?.node && firstPath === secondPath;
}

function isWellSpelled(name: string): boolean {
  return splitWords(name).every((word) => COMMON_WORDS.has(word));
}

function listKeys(origin: Origin, definitions: ValueDefinition[], program: Program): string[] {
  const { node } = origin;
  const path = getConfigPath(origin);
  if (path) return filterSection(definitions, path).flatMap(({ keys }) => keys[path.length] ?? []);
  if (node.type === "dictionary") return node.children.map(getMemberKey);
  if (node.type !== "call") return [];
  const callee = getCalleeName(node, program);
  if (/^(?:dict|Namespace|SimpleNamespace)$/.test(callee)) return getArguments(node).map(getMemberKey);
  if (callee === "parse_args" || (callee === "vars" && node.text.includes("parse_args")))
    return program.modules.flatMap(listOptions).map(({ dest }) => dest);
  return findOriginNodes(node.getField("function"), program)
    .filter(({ type }) => type === "class_definition")
    .flatMap(getFieldNames)
    .flatMap((field) => field ?? []);
}

/** Returns the keys that lead from the root of a loaded configuration to `origin`, or undefined for any other value. */
function getConfigPath({ visits }: Origin): string[] | undefined {
  const { node, accesses = [] } = visits.at(-1) ?? {};
  const isHydraParameter =
    node?.parent?.type === "parameters" && getDecorators(node.parent.parent).some(({ text }) => text.includes("hydra"));
  const isLoaded = isHydraParameter || (node?.type === "call" && CONFIG_LOADER.test(node.text));
  return isLoaded && accesses.every((access) => typeof access === "string") ? [...accesses] : undefined;
}

function filterSection(definitions: ValueDefinition[], path: string[]): ValueDefinition[] {
  return definitions.filter(({ keys }) => path.every((key, index) => keys[index] === key));
}

/** Handles `Settings(**config)`, where the configuration has a key `name` that the callee does not accept. */
async function proposeForUnpackedConfig(
  name: string,
  definitions: ValueDefinition[],
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  if (!context.incident.error.text.includes("unexpected keyword")) return [];
  const program = await context.getProgram();
  for (const call of await findFailingCalls(context, () => true)) {
    const splat = getArguments(call).find(({ type }) => type === "dictionary_splat");
    const [path] = splat ? findOrigins(splat.children[0], program).map(getConfigPath) : [];
    if (!path) continue;
    const accepted = findOriginNodes(call.getField("function"), program).flatMap((callee) => [
      ...(callee.type === "class_definition" ? getFieldNames(callee).flatMap((field) => field ?? []) : []),
      ...[callee, ...getMethods(callee, "__init__")].flatMap(getParameters).map(getParameterName),
    ]);
    const isOptimizer = call.getField("function")?.text.includes("optim");
    const match = findNearestName(name, isOptimizer ? ["lr", "weight_decay", "momentum", "betas"] : accepted);
    if (!match || filterSection(definitions, [...path, match.name]).length > 0) continue;
    return proposeEdits(
      `Rename ${name} to ${match.name}`,
      `The call passes each key as a keyword, and the parameter is \`${match.name}\`.`,
      await renameConfigKey(path, name, match.name, definitions, context),
      describeUncertainMatch(name, match),
      listReads(name, program).length > 0 && `Other code may read \`${name}\` from this configuration.`,
    );
  }
  return [];
}

/** Renames the key of a scalar. Empty if an interpolation or the command can refer to `oldName`. */
async function renameConfigKey(
  path: string[] | undefined,
  oldName: string,
  newName: string,
  definitions: ValueDefinition[],
  { project, run }: RemedyContext,
): Promise<Edit[]> {
  const mentions = [...definitions.map(({ sourceText }) => sourceText), ...run.invocation.args.map(({ text }) => text)];
  if (!path || mentions.some((text) => splitWords(text).join("_").includes(oldName))) return [];
  const edits: Edit[] = [];
  for (const { range, keys } of filterSection(definitions, [...path, oldName])) {
    const file = range.file === undefined ? undefined : await project.read(range.file);
    if (!file || range.file === undefined || keys.length !== path.length + 1) return [];
    const start = file.text.lastIndexOf(oldName, range.start);
    const end = start + oldName.length;
    if (start === -1 || !/^["']? *[:=][ []*$/.test(file.text.slice(end, range.start))) return [];
    edits.push(replaceRange({ path: range.file, text: file.text }, start, end, newName));
  }
  return edits;
}
