import { getCalleeLastName, getLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { parseFilesContaining, findFilesContaining } from "../model/source-files.ts";
import { findParameter, getParameterName, getParameters } from "./definitions.ts";
import { getAccessPath } from "./literals.ts";
import { findWrites, listScopes } from "./writes.ts";

const LOGGING_CALL = /^(?:print|pprint|info|debug|warning|log\w*|format|add_argument)$/;
const POOL_SIZE = /^(?:\w*Pool(?:Executor)?|set_num_threads|processes|num_proc|max_workers|n_jobs)$/;
const LAYER_CONSTRUCTOR = /^(?:Linear|Conv\dd|Embedding|LSTM|GRU)$/;

/**
 * Returns the expressions of the run's code that read the variable, attribute or key `name`, except for logging.
 * With `use`, only those that read the same variable or section as that expression.
 */
export async function findReads(name: string, run: InvocationContext, use?: SyntaxNode): Promise<SyntaxNode[]> {
  const scope = use?.type === "identifier" ? findBindingFunction(use) : undefined;
  const trees = scope ? [scope] : await parseFilesContaining(name, run);
  return trees
    .flatMap((tree) => tree.findDescendants("identifier", "string"))
    .flatMap((node) =>
      (node.type === "string" ? getStringValue(node) : node.text) === name ? (getReadExpression(node) ?? []) : [],
    )
    .filter((read) => !isLogged(read) && (!use || readsSameValue(read, use)));
}

/** Returns the keyword, variable, key or layer that receives `read` unchanged, or an empty string. */
export function getReceiverName(read: SyntaxNode): string {
  const { parent, fieldName } = read;
  if (parent?.type === "keyword_argument") return parent.getField("name")?.text ?? "";
  if (parent?.type === "assignment") return getAccessPath(parent.getField("left"))?.at(-1) ?? "";
  if (parent?.type === "pair" && fieldName === "value") return getStringValue(parent.getField("key")) ?? "";
  const callee = parent?.type === "argument_list" && parent.parent ? getCalleeLastName(parent.parent) : "";
  if (callee === "int" && parent?.parent) return getReceiverName(parent.parent);
  return LAYER_CONSTRUCTOR.test(callee) ? callee : "";
}

/** Returns whether `read` is a divisor or the size of a pool, where a value of 0 raises an exception. */
export function rejectsZero(read: SyntaxNode): boolean {
  const call = read.parent?.type === "argument_list" ? read.parent.parent : undefined;
  return isDivisor(read) || POOL_SIZE.test(call ? getCalleeLastName(call) : getReceiverName(read));
}

/** Returns whether `read` is a divisor, or a factor of one. */
function isDivisor({ parent, fieldName }: SyntaxNode): boolean {
  const operator = parent?.getField("operator")?.text ?? "";
  if (parent?.type === "parenthesized_expression" || (parent && operator === "*")) return isDivisor(parent);
  return fieldName === "right" && /^(?:\/\/?|%)=?$/.test(operator) && parent?.getField("left")?.type !== "string";
}

/** Returns the expression that `name` completes, such as `cfg.size` or `cfg.get("size")`, unless it is assigned to. */
function getReadExpression(name: SyntaxNode): SyntaxNode | undefined {
  const { parent, fieldName } = name;
  const call = parent?.type === "argument_list" ? parent.parent : undefined;
  if (name.type === "string" && fieldName !== "subscript")
    return call && /^(?:get|getattr|getenv|pop|getint)$/.test(getCalleeLastName(call)) ? call : undefined;
  const read = fieldName === "attribute" || (fieldName === "subscript" && name.type === "string") ? parent : name;
  return read && isRead(read) ? read : undefined;
}

function isLogged(read: SyntaxNode): boolean {
  const call = read.findAncestor("call");
  return (
    !isDivisor(read) && (!!read.findAncestor("interpolation") || (!!call && LOGGING_CALL.test(getCalleeLastName(call))))
  );
}

function readsSameValue(read: SyntaxNode, use: SyntaxNode): boolean {
  if (read.type === "identifier" && use.type === "identifier") {
    const [scope, name] = [findBindingFunction(read), read.text];
    const isImported = (node: SyntaxNode): boolean => findWrites(name, node.root).some(({ kind }) => kind === "import");
    const isSameModule = read.source === use.source || isImported(read) || isImported(use);
    return scope === findBindingFunction(use) && isSameModule;
  }
  const getOwnerName = (node: SyntaxNode): string | undefined => getAccessPath(node)?.at(-2);
  if (getOwnerName(use) === "self" && read.findAncestor("class_definition") !== use.findAncestor("class_definition"))
    return false;
  // `config.SIZE` is the `SIZE` of that module's own code.
  const [plain, qualified] = read.type === "identifier" ? [read, use] : [use, read];
  if (plain.type !== "identifier") return getOwnerName(read) === getOwnerName(use);
  const isGlobal = !findBindingFunction(plain) && getLastName(qualified) !== "";
  return isGlobal && plain.source.path.endsWith(`/${getOwnerName(qualified)}.py`);
}

/** Returns the innermost function in which `identifier` is a parameter or a local variable. */
function findBindingFunction(identifier: SyntaxNode): SyntaxNode | undefined {
  const { text } = identifier;
  const functions = listScopes(identifier).filter(({ type }) => type === "function_definition");
  return functions.find(
    (scope) => findWrites(text, scope).some(({ target }) => target[0] === text) || findParameter(scope, text),
  );
}

/** Returns false for a node that declares or assigns a name, or that is only the name of an attribute or keyword. */
export function isRead(node: SyntaxNode): boolean {
  const parentType = node.parent?.type ?? "";
  if (/^(?:name|attribute|alias)$/.test(node.fieldName ?? "") || /pattern|dotted_name|parameters$/.test(parentType))
    return false;
  if (parentType === "typed_parameter") return false;
  return node.fieldName !== "left" || !/^(?:assignment|for_statement|for_in_clause)$/.test(parentType);
}

/** Returns whether an argument goes to a function of its own file that never reads it. */
export function isIgnored(argument: SyntaxNode): boolean {
  const list = argument.parent;
  const callee = list?.type === "argument_list" ? list.parent?.getField("function")?.text : undefined;
  const definition = argument.root.children.findLast(
    (node) => node.type === "function_definition" && node.getField("name")?.text === callee,
  );
  if (!list || !definition) return false;
  const parameters = getParameters(definition).map(getParameterName);
  const name =
    argument.type === "keyword_argument"
      ? argument.getField("name")?.text
      : parameters[list.children.indexOf(argument)];
  const read = definition.getField("body")?.findDescendants("identifier") ?? [];
  return (
    name !== undefined && parameters.includes(name) && !read.some(({ text }) => [name, "locals", "vars"].includes(text))
  );
}

/** Returns whether this file alone reads an option, and only passes it to functions that ignore it. */
export async function isOptionIgnored(
  dest: string,
  tree: SyntaxNode | undefined,
  run: InvocationContext,
): Promise<boolean> {
  const uses = tree?.findDescendants("attribute").filter((node) => node.getField("attribute")?.text === dest) ?? [];
  const passed = uses.map((use) => (use.parent?.type === "keyword_argument" ? use.parent : use));
  return uses.length > 0 && passed.every(isIgnored) && (await findFilesContaining(`.${dest}`, run)).length === 1;
}
