import { findArgument, getCalleeLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findWrites, SCOPES } from "./writes.ts";

const MAX_PARSER_DEPTH = 4;
const parentArgumentCache = new WeakMap<SyntaxNode, SyntaxNode[]>();

/** Returns the names and aliases of the subcommands that a method `call` on a parser applies to. Empty at the top level. */
export function listSubcommands(call: SyntaxNode, depth = 0): string[] {
  const parser = call.getField("function")?.getField("object")?.text ?? "";
  const scope = call.findAncestor(...SCOPES) ?? call;
  const constructorCall = findWrites(parser, scope).findLast(({ node }) => node.end <= call.start)?.value;
  if (!constructorCall || depth > MAX_PARSER_DEPTH) return [];
  if (getCalleeLastName(constructorCall).endsWith("_group")) return listSubcommands(constructorCall, depth + 1);
  if (getCalleeLastName(constructorCall) === "add_parser") return getParserNames(constructorCall);
  const parentArguments =
    parentArgumentCache.get(scope) ??
    scope.findDescendants("keyword_argument").filter(({ text }) => text.startsWith("parents"));
  parentArgumentCache.set(scope, parentArguments);
  const childParsers = parentArguments
    .filter((argument) => argument.getField("value")?.children.some(({ text }) => text === parser))
    .map((argument) => getParserNames(argument.findAncestor("call")));
  return childParsers.every((names) => names.length > 0) ? childParsers.flat() : [];
}

function getParserNames(call: SyntaxNode | undefined): string[] {
  if (!call || getCalleeLastName(call) !== "add_parser") return [];
  const nodes = [findArgument(call, "name", 0), ...(findArgument(call, "aliases")?.children ?? [])];
  return nodes.flatMap((node) => getStringValue(node) ?? []);
}
