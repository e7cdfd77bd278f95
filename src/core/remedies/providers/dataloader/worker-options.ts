import { WORKER_OPTIONS } from "../../../frameworks/pytorch.ts";
import { getOptionValue } from "../../../invocation/word.ts";
import { changeDefinition } from "../../../resolve/change-definition.ts";
import { findRelatedParameter } from "../../../resolve/related-parameters.ts";
import { hasSameStart, type ValueDefinition } from "../../../resolve/model/definition.ts";
import { findLoaders } from "../../../resolve/call-sites.ts";
import { parsePython } from "../../../syntax/parse.ts";
import { getArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { getMemberKey, removeMembers } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import { removeFlag } from "../../edit/words.ts";
import { combineChanges, hasFileEdits, type Change, type RemedyContext } from "../../model/provider.ts";
import { getWorkersArgument, findWorkerDefinitions } from "../../analysis/loaders.ts";
import { findExpressionDefinitions, parseBoolean } from "../../analysis/definitions.ts";

/** Disables `WORKER_OPTIONS` in every loader that receives `count`, or else in the section that defines `count`. */
export async function disableWorkerOptions(count: ValueDefinition, context: RemedyContext): Promise<Change> {
  const { query, project } = context;
  const changes: Change[] = [];
  for (const { call } of await findLoaders(query, project)) {
    const receivesCount =
      getWorkersArgument(call) &&
      (await findWorkerDefinitions(call, context)).some((other) => hasSameStart(other, count));
    if (receivesCount) changes.push(await disableAtDefinitions(getArguments(call), count, context));
    for (const options of await findUnpackedOptions(count, call, context)) {
      changes.push(await disableAtDefinitions(options, count, context));
      changes.push(await disableAtDefinitions(getArguments(call), count, context));
    }
  }
  const siblingChange = await disableAtDefinitions(await findSiblingMembers(count, context), count, context);
  if (changes.length > 0 || hasFileEdits(siblingChange)) return combineChanges(...changes, siblingChange);
  const persistent = await findRelatedParameter(count, "persistent-workers", query, project);
  const prefetch = await findRelatedParameter(count, "prefetch-factor", query, project);
  const startMethod = await findRelatedParameter(count, "multiprocessing-context", query, project);
  return combineChanges(
    startMethod && startMethod.value !== null ? await unsetOption(startMethod, context) : undefined,
    persistent && parseBoolean(persistent.value) ? await changeDefinition(persistent, false, project) : undefined,
    prefetch && prefetch.value !== null ? await unsetOption(prefetch, context) : undefined,
  );
}

/** For a loader that takes `**options`, the members of each dictionary in its file that contains this count. */
async function findUnpackedOptions(
  count: ValueDefinition,
  loader: SyntaxNode,
  context: RemedyContext,
): Promise<SyntaxNode[][]> {
  if (!getArguments(loader).some(({ type }) => type === "dictionary_splat")) return [];
  const found: SyntaxNode[][] = [];
  for (const member of loader.root.findDescendants("pair", "keyword_argument")) {
    const value = getMemberKey(member) === "num_workers" ? member.getField("value") : undefined;
    const sources = value ? await findExpressionDefinitions(value, context) : [];
    if (sources.some((source) => hasSameStart(source, count))) found.push(member.parent?.children ?? []);
  }
  return found;
}

/** Disables `WORKER_OPTIONS` among the keywords of one call or the pairs of one dictionary. */
export function disableInMembers(members: SyntaxNode[]): Edit[] {
  const active = members.filter(needsWorkers);
  const persistent = active.find((member) => getMemberKey(member).endsWith("persistent_workers"));
  const value = persistent?.getField("value");
  return [
    ...(value ? [replaceNode(value, "False")] : []),
    ...removeMembers(active.filter((one) => one !== persistent)),
  ];
}

/** An option that the count's own configuration file sets is changed there, and any other in the code. */
async function disableAtDefinitions(
  members: SyntaxNode[],
  count: ValueDefinition,
  context: RemedyContext,
): Promise<Change> {
  const inCode: SyntaxNode[] = [];
  const changes: (Change | undefined)[] = [];
  for (const member of members.filter((one) => needsWorkers(one) && !dependsOnCount(one, count))) {
    const value = member.getField("value");
    const [found] = value ? await findExpressionDefinitions(value, context) : [];
    const source = found?.isCertain && !found.isDerived ? found : undefined;
    if (source && !source.value) continue;
    const off = getMemberKey(member) === "persistent_workers" ? false : getMemberKey(member) === "timeout" ? 0 : null;
    const isInSameFile = source?.range.file === count.range.file && count.syntax !== "python";
    if (!source || !isInSameFile || (off === null && source.syntax !== "yaml" && source.syntax !== "json"))
      inCode.push(member);
    else changes.push(await changeDefinition(source, off, context.project));
  }
  return combineChanges({ edits: disableInMembers(inCode) }, ...changes);
}

function needsWorkers(member: SyntaxNode): boolean {
  const name = getMemberKey(member).replace(/^dataloader_/, "");
  return WORKER_OPTIONS.includes(name) && !["None", "False", "0"].includes(member.getField("value")?.text ?? "");
}

/** Such as `persistent_workers=workers > 0`, which is right for any count. */
function dependsOnCount(member: SyntaxNode, count: ValueDefinition): boolean {
  // Where only the use of a shared variable is edited, the variable keeps its value.
  if (count.sharedDefinition && count.syntax === "python") return false;
  const value = member.getField("value");
  const passed = member.parent?.children
    .find((other) => getMemberKey(other) === "num_workers")
    ?.getField("value")?.text;
  const names = value?.findDescendants("identifier", "attribute", "subscript").map(({ text }) => text) ?? [];
  return names.some((name) => name === passed || name === count.name || /(?<!persistent_)workers$/i.test(name));
}

/** A command-line flag cannot be set to `None`, so it is removed. */
function unsetOption(definition: ValueDefinition, { launch, project }: RemedyContext): Promise<Change | undefined> {
  const flag = `--${definition.keys.join(".").replace(/^--/, "")}`;
  const isFlag = definition.syntax === "shell" && getOptionValue(launch.args, flag);
  return isFlag ? removeFlag(launch.args, flag, project) : changeDefinition(definition, null, project);
}

/** Returns the other keywords or pairs of the call or dictionary in which the count is written. */
async function findSiblingMembers(
  { range: place, syntax, insertion }: ValueDefinition,
  { project }: RemedyContext,
): Promise<SyntaxNode[]> {
  if (syntax !== "python" || place.file === undefined || insertion) return [];
  const member = (await parsePython(place.file, project))?.findNodeAt(place.start, place.end).parent;
  return member && getMemberKey(member).endsWith("workers") ? (member.parent?.children ?? []) : [];
}
