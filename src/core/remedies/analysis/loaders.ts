import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { findLoaders } from "../../resolve/call-sites.ts";
import { findArgument } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";
import { isEvaluating } from "./evaluation.ts";
import { findDefinitions, findExpressionDefinitions } from "./definitions.ts";

/** Returns the `DataLoader` call that was being read when the run failed. */
export async function findFailingLoader(context: RemedyContext): Promise<SyntaxNode | undefined> {
  const loaders = await findLoaders(context.query, context.project);
  const other = (await isEvaluating(context)) ? "train" : "eval";
  const matching = loaders.filter(({ split: purpose }) => purpose !== other);
  return (matching.find(({ isOnStack }) => isOnStack) ?? matching[0] ?? loaders[0])?.call;
}

export function getWorkersArgument(loader: SyntaxNode): SyntaxNode | undefined {
  return findArgument(loader, "num_workers", 5);
}

/** Returns the definitions of `loader`'s `num_workers` argument, or else of the run's worker count. */
export function findWorkerDefinitions(
  loader: SyntaxNode | undefined,
  context: RemedyContext,
): Promise<ValueDefinition[]> {
  const count = loader && getWorkersArgument(loader);
  return count ? findExpressionDefinitions(count, context) : findDefinitions("workers", context);
}
