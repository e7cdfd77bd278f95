import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { toSnakeCase } from "../../resolve/model/parameters.ts";
import { findEntryDefinitions } from "../../resolve/search/by-name.ts";
import { createTraceContext } from "../../resolve/trace/expressions.ts";
import { findExpressionDefinitions } from "./definitions.ts";
import { getMemberKey } from "../edit/arguments.ts";
import type { RemedyContext } from "../model/provider.ts";

/**
 * Returns the definitions of a library's parameter whose name matches `pattern`: those that its keyword arguments and
 * dictionary entries trace to, or else the run's flags and configuration entries of that name.
 */
export async function findNamedDefinitions(pattern: RegExp, context: RemedyContext): Promise<ValueDefinition[]> {
  const members = (await context.getProgram()).getNodes("keyword_argument", "pair");
  const values = members
    .filter((node) => pattern.test(getMemberKey(node)))
    .flatMap((node) => node.getField("value") ?? []);
  const traced = (await Promise.all(values.map((value) => findExpressionDefinitions(value, context)))).flat();
  const definitions =
    traced.length > 0
      ? traced
      : await findEntryDefinitions(
          (keys) => pattern.test(toSnakeCase(keys.at(-1) ?? "")),
          createTraceContext(context.run),
        );
  return definitions.filter(({ isDerived }) => !isDerived);
}
