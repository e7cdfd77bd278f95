import type { ParameterId, ValueDefinition } from "../../resolve/model/definition.ts";
import {
  listDefinitions,
  resolveExpression,
  resolveParameter,
  type Resolution,
} from "../../resolve/resolve-parameter.ts";
import type { UnknownReason } from "../../resolve/search/search.ts";
import type { Scalar } from "../../syntax/offset-range.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

const MAX_DEFINITION_COUNT = 3;
const UNKNOWN_REASONS: Record<UnknownReason, string> = {
  "not-found": "the run's command, configuration and code do not define it",
  "unsupported-syntax": "its value is computed in a way that cannot be traced",
  "limit-reached": "the search for its definition reached its limit",
  "contradicts-run": "the run printed a value that differs from the one in the workspace",
};

/** Returns the editable definitions of `parameter`, best first. `isCertain` is only set if it is `resolved`. */
export async function findDefinitions(parameter: ParameterId, context: RemedyContext): Promise<ValueDefinition[]> {
  return selectDefinitions(await resolveParameter(await context.getModel(), parameter));
}

/** Returns the definitions that supply the value of the Python `expression`, as `findDefinitions` does. */
export async function findExpressionDefinitions(node: SyntaxNode, context: RemedyContext): Promise<ValueDefinition[]> {
  return selectDefinitions(await resolveExpression(await context.getModel(), node));
}

/** Returns why `parameter` is `unknown`, or undefined if it has a definition. */
export async function findUnknownReason(
  parameter: ParameterId,
  context: RemedyContext,
): Promise<UnknownReason | undefined> {
  const resolution = await resolveParameter(await context.getModel(), parameter);
  return resolution.status === "unknown" ? resolution.reason : undefined;
}

export function formatUnknownReason(reason: UnknownReason): string {
  return `No edit of the parameter is offered, because ${UNKNOWN_REASONS[reason]}.`;
}

export function parseBoolean(value: Scalar): boolean | undefined {
  const text = String(value).toLowerCase();
  return text === "true" || text === "1" ? true : text === "false" || text === "0" ? false : undefined;
}

/** Returns the value of `definition` as an integer, also where it is written as text. */
export function getIntegerValue(definition: ValueDefinition | undefined): number | undefined {
  return /^\d{1,15}$/.test(String(definition?.value)) ? Number(definition?.value) : undefined;
}

/** Returns the best definition, and the uncertain ones that the run may have used instead. */
function selectDefinitions(resolution: Resolution): ValueDefinition[] {
  return listDefinitions(resolution)
    .filter(({ isCertain }, index) => index === 0 || !isCertain)
    .slice(0, MAX_DEFINITION_COUNT);
}
