import { deduplicateDefinitions, hasSameStart, type ValueDefinition } from "../../resolve/model/definition.ts";
import { containsFrame } from "../../resolve/model/frames.ts";
import { PARAMETERS } from "../../resolve/model/parameters.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findDefinitions, findExpressionDefinitions } from "../analysis/definitions.ts";
import type { RemedyContext } from "../model/provider.ts";
import { findActiveAutocasts, findCalleeAliases } from "./half-precision.ts";

const MAX_NAMES_FOLLOWED = 12;

/**
 * Returns the precision definitions that affect the failing code. If that code has its own autocast region, a flag that
 * does not reach it, such as an evaluation function's `half=True`, is excluded.
 */
export async function findEffectivePrecision(
  parameter: "fp16" | "bf16" | "precision",
  context: RemedyContext,
): Promise<ValueDefinition[]> {
  const named = await findDefinitions(parameter, context);
  if (named.length === 0) return [];
  const isOnStack = (path?: string): boolean => context.query.frames?.some(({ file }) => file === path) ?? false;
  const calls = (await findActiveAutocasts(context))
    .map(({ call }) => call)
    .filter((call) => isOnStack(call.source.path));
  if (calls.length === 0) return named;
  const names = calls.flatMap(listControllingNames).slice(0, MAX_NAMES_FOLLOWED);
  const sources = (await Promise.all(names.map((name) => findExpressionDefinitions(name, context)))).flat();
  const normalizeName = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, "");
  const isSource = (definition: ValueDefinition): boolean => sources.some((source) => hasSameStart(source, definition));
  const reachesAutocast = (definition: ValueDefinition): boolean =>
    isSource(definition) || names.some(({ text }) => normalizeName(text).endsWith(normalizeName(definition.name)));
  // A search by name also finds the same key in configurations that the run did not choose.
  const definitions = deduplicateDefinitions(
    named.flatMap((definition) => {
      const followed = sources.filter(
        ({ name, value }) => name === definition.name && PARAMETERS[parameter].accepts(value),
      );
      return followed.length === 0 || isSource(definition) ? [definition] : followed;
    }),
  );
  const failedInside = calls.some((call) =>
    containsFrame(call.findAncestor("with_statement", "decorated_definition"), context),
  );
  const isOffStack = ({ syntax, range: place }: ValueDefinition): boolean =>
    syntax === "python" && !isOnStack(place.file);
  return definitions.filter((definition) => reachesAutocast(definition) || !(failedInside || isOffStack(definition)));
}

/** Returns the names in a call's arguments, in the conditions around it, and in what chose the function that it calls. */
function listControllingNames(call: SyntaxNode): SyntaxNode[] {
  const conditions = call
    .getAncestors()
    .flatMap((node) => (node.type === "conditional_expression" ? node.children[1] : node.getField("condition")) ?? []);
  const kinds = ["identifier", "attribute", "subscript", "call"];
  const choices = findCalleeAliases(call).map((value) => value.getField("arguments") ?? value);
  return [call.getField("arguments") ?? [], conditions, choices]
    .flat()
    .flatMap((part) => part.findDescendants(...kinds))
    .filter(({ parent, fieldName: parameter }) => parameter !== "name" && !kinds.includes(parent?.type ?? ""));
}
