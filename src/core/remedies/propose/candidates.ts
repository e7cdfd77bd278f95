import { changeDefinition, getDefinitionSpan } from "../../resolve/change-definition.ts";
import { formatProvenance, listProvenance } from "../../resolve/provenance.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import type { Scalar } from "../../syntax/offset-range.ts";
import { findArgument } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { findExpressionDefinitions, parseBoolean } from "../analysis/definitions.ts";
import { setArgument } from "../edit/arguments.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";

/** An unconfirmed precondition. A falsy value is ignored. */
export type Reason = string | false | undefined;

/** Proposes to write `value` at `definition`. Empty if it cannot be written. */
export async function proposeValue(
  definition: ValueDefinition,
  value: Scalar,
  text: { action?: string; detail: string; cost?: string },
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const change = await changeDefinition(definition, value, context.project);
  if (!change) return [];
  const { action = formatAction(definition, value), cost } = text;
  const consumers = [...new Set(definition.otherConsumers)].slice(0, 3).map((name) => `\`${name}\``);
  const note = ` The same definition feeds ${consumers.join(", ")}, which the edit leaves unchanged.`;
  const detail = text.detail + (consumers.length > 0 ? note : "");
  return [{ ...change, action, detail, cost, ...(await describeDefinition(definition, context)) }];
}

/** Returns the fields of a candidate that follow from the `definition` that it changes. */
export async function describeDefinition(
  definition: ValueDefinition,
  { project }: RemedyContext,
): Promise<Pick<RemedyCandidate, "subject" | "setting" | "provenance" | "unconfirmed">> {
  const steps = await listProvenance(definition, project);
  return {
    subject: definition.keys.join("."),
    setting: await getDefinitionSpan(definition, project),
    provenance: steps.length > 1 ? formatProvenance(steps) : undefined,
    unconfirmed: listUnconfirmedDefinitions(definition),
  };
}

/** Returns an `unconfirmed` entry for each of `changed`, or of their copies, that the run may not have used. */
export function listUnconfirmedDefinitions(...changed: (ValueDefinition | undefined)[]): string[] {
  const definitions = changed.flatMap((definition) => (definition ? [definition, ...(definition.copies ?? [])] : []));
  const names = new Set(definitions.filter(({ isCertain }) => !isCertain).map(({ name }) => name));
  return [...names].map((name) => `The log does not show whether the run used this definition of \`${name}\`.`);
}

/** Returns `candidate` with `reasons` appended to its unconfirmed preconditions. */
export function addUnconfirmed(candidate: RemedyCandidate, ...reasons: Reason[]): RemedyCandidate {
  const unconfirmed = [...(candidate.unconfirmed ?? []), ...reasons.flatMap((reason) => reason || [])];
  return { ...candidate, unconfirmed: [...new Set(unconfirmed)] };
}

export function addUnconfirmedToAll(candidates: RemedyCandidate[], ...reasons: Reason[]): RemedyCandidate[] {
  return candidates.map((candidate) => addUnconfirmed(candidate, ...reasons));
}

/** Proposes to set each of `definitions` to `isEnabled`, where it has the opposite value. */
export async function proposeFlag(
  definitions: ValueDefinition[],
  isEnabled: boolean,
  detail: string,
  context: RemedyContext,
): Promise<RemedyCandidate[]> {
  const opposite = definitions.filter((definition) => parseBoolean(definition.value) === !isEnabled);
  const getValue = ({ value }: ValueDefinition): Scalar => (typeof value === "number" ? Number(isEnabled) : isEnabled);
  return proposeForEach(opposite, (definition) => proposeValue(definition, getValue(definition), { detail }, context));
}

/**
 * Proposes to set the Boolean argument `name`, at its definition if it has one. Returns undefined if it has that value
 * already.
 */
export async function proposeKeyword(
  call: SyntaxNode,
  name: string,
  isEnabled: boolean,
  detail: string,
  context: RemedyContext,
): Promise<RemedyCandidate[] | undefined> {
  const value = isEnabled ? "True" : "False";
  const argument = findArgument(call, name);
  const followed =
    argument && argument.type !== "true" && argument.type !== "false"
      ? await findExpressionDefinitions(argument, context)
      : [];
  const sources = followed.filter(({ isDerived }) => !isDerived);
  if (argument?.text === value || (sources[0]?.isCertain && parseBoolean(sources[0].value) === isEnabled))
    return undefined;
  const atSource = await proposeFlag(sources, isEnabled, detail, context);
  return atSource.length > 0 ? atSource : proposeEdits(`Set ${name}=${value}`, detail, setArgument(call, name, value));
}

/** Returns one candidate with `edits` and the unconfirmed preconditions `reasons`, or none without edits. */
export function proposeEdits(
  action: string,
  detail: string,
  edits: Edit[] = [],
  ...reasons: Reason[]
): RemedyCandidate[] {
  return edits.length > 0 ? [addUnconfirmed({ action, detail, edits }, ...reasons)] : [];
}

export async function proposeForEach<T>(
  items: readonly T[],
  propose: (item: T) => Promise<RemedyCandidate[]>,
): Promise<RemedyCandidate[]> {
  return (await Promise.all(items.map(propose))).flat();
}

/** Returns the first result of `strategies` that is not an empty list. Undefined ends the search too. */
export async function proposeFirst(
  ...strategies: (() => Promise<RemedyCandidate[] | undefined> | RemedyCandidate[] | undefined)[]
): Promise<RemedyCandidate[] | undefined> {
  for (const strategy of strategies) {
    const candidates = await strategy();
    if (candidates?.length !== 0) return candidates;
  }
  return [];
}

export function formatAction({ name, keys, value: old, syntax }: ValueDefinition, value: Scalar): string {
  const shown = /^enabled?$/i.test(name) ? keys.slice(-2).join(".") : name || "the argument";
  if (typeof value === "boolean" && syntax === "python" && !name.startsWith("-")) {
    return `Set ${shown}=${value ? "True" : "False"}`;
  }
  if (typeof value === "boolean") return `Turn ${value ? "on" : "off"} ${shown}`;
  return old === null ? `Set ${shown}=${value}` : `Change ${shown} from ${old} to ${value}`;
}
