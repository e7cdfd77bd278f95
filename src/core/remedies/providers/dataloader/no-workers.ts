import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { findLoaders } from "../../../resolve/call-sites.ts";
import { findArgument, getArguments, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { setArgument } from "../../edit/arguments.ts";
import {
  combineChanges,
  hasFileEdits,
  type RemedyProvider,
  type RemedyCandidate,
  type RemedyContext,
} from "../../model/provider.ts";
import { findFailingLoader, getWorkersArgument, findWorkerDefinitions } from "../../analysis/loaders.ts";
import { proposeForScripts } from "../../propose/scripts.ts";
import { getIntegerValue } from "../../analysis/definitions.ts";
import { addUnconfirmed, proposeEdits, proposeForEach, proposeValue } from "../../propose/candidates.ts";
import { disableInMembers, disableWorkerOptions } from "./worker-options.ts";

const DETAIL = "The main process then loads the data itself, so no worker is started and any error shows directly.";
const MAX_OTHER_LOADERS = 8;

export const noWorkers: RemedyProvider = {
  id: "no-workers",
  description:
    "Sets `num_workers=0`, and turns off `persistent_workers`, `prefetch_factor`, `multiprocessing_context` and `timeout`",
  preconditions: { unsafe: "`worker_init_fn` does something other than seeding" },
  cost: "Loading no longer overlaps with training, which can be much slower. `worker_init_fn` is no longer called.",
  getAdvice: () => ({
    title: "Set num_workers=0",
    detail: `${DETAIL} Take out \`persistent_workers\`, \`prefetch_factor\`, \`multiprocessing_context\` and \`timeout\` too.`,
    parameter: "workers",
  }),
  propose: (context) => proposeForScripts(/workers/, context, proposeForScript),
};

async function proposeForScript(context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const failing = await findFailingLoader(context);
  const candidates = (await proposeForLoader(failing, context))?.map((candidate) =>
    addUnconfirmed(candidate, checkInitializer(failing)),
  );
  const [best] = candidates ?? [];
  if (!candidates || !best || !hasFileEdits(best)) return candidates;
  const all = await proposeForAllLoaders(best, failing, context);
  // The log does not show whose worker it was, where one step reads several loaders.
  const training = (await findLoaders(context.query, context.project)).filter(
    ({ split: purpose }) => purpose === "train",
  );
  const isOneOfSeveral =
    training.length > 1 &&
    training.some(({ call }) => call === failing) &&
    training.filter(({ isOnStack }) => isOnStack).length !== 1;
  return isOneOfSeveral ? [...all, ...candidates] : [...candidates, ...all];
}

async function proposeForLoader(
  loader: SyntaxNode | undefined,
  context: RemedyContext,
): Promise<RemedyCandidate[] | undefined> {
  const count = loader && getWorkersArgument(loader);
  const definitions = count && hasLowerBound(count) ? [] : await findWorkerDefinitions(loader, context);
  // A 0 without a name may be only one arm of the formula, as in `min(cpus, batch if batch > 1 else 0)`.
  const [first] = definitions;
  if (first?.isCertain && getIntegerValue(first) === 0 && !(first.isDerived && first.name === "")) return undefined;
  const candidates = await proposeForEach(definitions, (definition) => proposeAtDefinition(definition, context));
  if (candidates.length > 0 || !loader || !count) return candidates;
  const edits = [...setArgument(loader, "num_workers", "0", 5), ...disableInMembers(getArguments(loader))];
  return proposeEdits("Set num_workers=0", DETAIL, edits);
}

/** Another loader with a count of its own may fail in the same way next. */
async function proposeForAllLoaders(
  best: RemedyCandidate,
  failing: SyntaxNode | undefined,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const loaders = await findLoaders(context.query, context.project);
  const others = loaders.filter(({ call }) => call !== failing && getWorkersArgument(call)).slice(0, MAX_OTHER_LOADERS);
  const found = await Promise.all(others.map(async ({ call }) => (await proposeForLoader(call, context))?.[0]));
  const getFirstEditKey = (candidate?: RemedyCandidate): string => JSON.stringify(candidate?.edits?.[0]);
  const additional = found.filter(
    (candidate) => hasFileEdits(candidate) && getFirstEditKey(candidate) !== getFirstEditKey(best),
  );
  const action = "Set num_workers=0 for every loader";
  const reasons = [
    ...additional.flatMap((candidate) => candidate?.unconfirmed ?? []),
    ...others.map(({ call }) => checkInitializer(call)),
  ];
  const candidate = { ...best, ...combineChanges(best, ...additional), action, subject: "every loader" };
  return additional.length > 0 ? [addUnconfirmed(candidate, ...reasons)] : [];
}

/** Returns an unconfirmed precondition if `loader` has a `worker_init_fn` that does more than seed a generator. */
function checkInitializer(loader: SyntaxNode | undefined): string | undefined {
  const initializer = loader && findArgument(loader, "worker_init_fn");
  if (!initializer || initializer.type === "none") return undefined;
  const definition = loader.root
    .findDescendants("function_definition")
    .find((node) => node.getField("name")?.text === initializer.text);
  return /seed/i.test((definition ?? initializer).text)
    ? undefined
    : "The dataset may depend on `worker_init_fn`, which is not called without workers.";
}

async function proposeAtDefinition(definition: ValueDefinition, context: RemedyContext): Promise<RemedyCandidate[]> {
  // The 8 of `min(cpus, 8)` has no name, and is better replaced with the whole count.
  if (getIntegerValue(definition) === 0 || (definition.isDerived && definition.name === "")) return [];
  const name = definition.name.replace(/^--/, "").replaceAll("-", "_");
  const action =
    name === ""
      ? "Set num_workers=0"
      : /num_workers$/i.test(name) || definition.name === "workers"
        ? `Set ${name}=0`
        : `Set num_workers=0 through ${definition.name}`;
  const [candidate] = await proposeValue(definition, 0, { action, detail: DETAIL }, context);
  const conflicts = await disableWorkerOptions(definition, context);
  const others = (conflicts.edits?.length ?? 0) + (conflicts.words?.length ?? 0) > 0;
  // A changed command line would meet the conflicting arguments that the files still have.
  if (!candidate || (hasFileEdits(conflicts) && !hasFileEdits(candidate))) return [];
  const detail = candidate.detail + (others ? " The options that need workers are turned off too." : "");
  return [{ ...candidate, ...combineChanges(candidate, conflicts), detail }];
}

/** Such as `max(1, workers)`, which stays above 0 whatever the setting is. */
function hasLowerBound(count: SyntaxNode): boolean {
  const scope = count.findAncestor("function_definition") ?? count.root;
  const assigned = scope.findDescendants("assignment").findLast((node) => node.getField("left")?.text === count.text);
  const value = assigned?.getField("right") ?? count;
  return getCalleeLastName(value) === "max" || ["+", "or"].includes(value.getField("operator")?.text ?? "");
}
