import { findArgument, getArguments, getCalleeLastName, getLiteralValue, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { isCell } from "../../workspace/paths.ts";
import { inferSplit, type DataSplit } from "../model/parameters.ts";
import { findFilesContaining, parseFilesContaining } from "../model/source-files.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { findSacredDecorator } from "./sacred-scope.ts";

const MAX_CALLS_PER_FILE = 50;

/** Returns the reachable calls that satisfy `predicate`, in the files that match `prefilter`. */
export async function findReferencedCalls(
  prefilter: RegExp,
  predicate: (name: string, call: SyntaxNode) => boolean,
  run: InvocationContext,
): Promise<SyntaxNode[]> {
  return filterReferencedCalls(await parseFilesContaining(prefilter, run), predicate, run);
}

export async function filterReferencedCalls(
  trees: SyntaxNode[],
  predicate: (name: string, call: SyntaxNode) => boolean,
  run: InvocationContext,
): Promise<SyntaxNode[]> {
  const found: SyntaxNode[] = [];
  for (const tree of trees) {
    const expected = tree.findDescendants("call").filter((call) => predicate(getOriginalCalleeName(call), call));
    for (const call of expected.slice(0, MAX_CALLS_PER_FILE)) if (await isReferenced(call, run)) found.push(call);
  }
  return found;
}

/** Returns the callee's name, with an import alias resolved. */
function getOriginalCalleeName(call: SyntaxNode): string {
  const name = getCalleeLastName(call);
  const alias = call.root.findDescendants("aliased_import").find((node) => node.getField("alias")?.text === name);
  return alias?.getField("name")?.children.at(-1)?.text ?? name;
}

/** Returns false inside a function that nothing references, and under the main guard of an imported file. */
export async function isReferenced(node: SyntaxNode, run: InvocationContext): Promise<boolean> {
  const { path } = node.source;
  const isImported = run.script !== undefined && path !== run.script && !isCell(path);
  const owners = node.getAncestors();
  const isGuard = (owner: SyntaxNode): boolean =>
    owner.type === "if_statement" && /^__name__ *==/.test(owner.getField("condition")?.text ?? "");
  if (isImported && owners.some(isGuard)) return false;
  const outermost = owners.findLast(({ type }) => type === "function_definition" || type === "class_definition");
  // Sacred's configuration is read as a whole, with what the command chooses.
  if (outermost && findSacredDecorator(outermost)) return false;
  // A decorator may register what it decorates, and a configuration may name a class.
  if (!outermost || outermost.parent?.type === "decorated_definition" || outermost.type === "class_definition")
    return true;
  const name = outermost.getField("name")?.text ?? "";
  // fire calls the function that the command's first word names.
  if (name === run.invocation.args[0]?.text) return true;
  return run.memoize(`named ${path} ${name}`, async () => {
    const countUses = (type: string): number =>
      node.root.findDescendants(type).filter(({ text }) => text === name).length;
    return (
      (await findFilesContaining(name, run)).length > 1 || countUses("identifier") + countUses("string_content") > 1
    );
  });
}

/** Returns the split of `call`, from the nearest enclosing name that indicates one. */
export function inferCallSplit(call: SyntaxNode): DataSplit | undefined {
  const parent = call.findAncestor("assignment", "pair", "keyword_argument", "block");
  const target = parent?.getField("left") ?? parent?.getField("key") ?? parent?.getField("name");
  const stringArguments = getArguments(call).flatMap((argument) => {
    const value = argument.getField("value");
    const isTraining = /^(?:is_)?train(?:ing)?$/.test(argument.getField("name")?.text ?? "")
      ? getLiteralValue(value)
      : undefined;
    return typeof isTraining === "boolean"
      ? [isTraining ? "train" : "eval"]
      : (getStringValue(value ?? argument) ?? []);
  });
  const data = findArgument(call, "dataset", 0)?.text.slice(0, 200).replaceAll("train=False", "eval");
  const shuffles = getLiteralValue(findArgument(call, "shuffle")) === true ? "train" : "";
  const owner = call.findAncestor("function_definition")?.getField("name")?.text;
  const texts = [target?.text, getCalleeLastName(call), stringArguments.join(" "), data, owner, shuffles];
  return texts.map((text) => inferSplit(text ?? "")).find((split) => split !== undefined);
}
