import { getLastSegment, isWithinName } from "../../frameworks/api-changes/index.ts";
import { getQualifiedName } from "../../resolve/flow/bindings.ts";
import { isOnStack } from "../../resolve/flow/names.ts";
import { findOrigins } from "../../resolve/flow/origins.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findOriginNodes } from "../../resolve/flow/queries.ts";
import { getBaseClasses, getMethods } from "../../resolve/python/definitions.ts";
import { getBoundName } from "../../resolve/python/imports.ts";
import { getArguments, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { addImport } from "../edit/statements.ts";

const MAX_INHERITANCE_DEPTH = 6;

/** Returns whether `call` passes its keywords directly to one of the library's `callees`. */
export function callsLibrary(call: SyntaxNode, callees: readonly string[], program: Program): boolean {
  const getKey = (name: string): string => `${name.split(".", 1)[0]} ${getLastSegment(name)}`;
  // `getattr(lr_scheduler, name)` can be any class of that module, so only the call that failed counts.
  const lookups = isOnStack(call, program) ? findOriginNodes(call.getField("function"), program) : [];
  const modules = lookups.flatMap((lookup) =>
    lookup.getField("function")?.text === "getattr" ? (getQualifiedName(getArguments(lookup)[0], program) ?? []) : [],
  );
  if (modules.some((module) => callees.some((callee) => isWithinName(callee, module)))) return true;
  return listCalleeNames(call, program).some((name) => callees.some((callee) => getKey(callee) === getKey(name)));
}

/** Returns the qualified names of the library classes that the class `definition` extends, at any depth. */
export function listLibraryBases(definition: SyntaxNode | undefined, program: Program): string[] {
  return definition ? getBaseClasses(definition).flatMap((base) => resolveNames(base, program, () => true)) : [];
}

/** Returns an edit that binds the last segment of `qualifiedName` in the file of `use`, unless it is bound already. */
export function importName(qualifiedName: string, use: SyntaxNode): Edit[] {
  const clauses = use.root.findDescendants("import_from_statement").flatMap((node) => node.getFields("name"));
  const name = getLastSegment(qualifiedName);
  if (clauses.some(({ text }) => text === name)) return [];
  return [addImport(use.root, `from ${qualifiedName.slice(0, -name.length - 1)} import ${name}`)];
}

/** Returns whether `node` is in a branch that the program selects by the library's version or capabilities. */
export function isVersionGuarded(node: SyntaxNode): boolean {
  return node.getAncestors().some(({ type, children }) => {
    if (type === "try_statement")
      return children.slice(1).some(({ text }) => /^except.{1,80}(?:Import|NotFound|Type|Attribute)Error/.test(text));
    const condition = children[type === "if_statement" ? 0 : 1]?.text ?? "";
    return (
      /^(?:if_statement|conditional_expression)$/.test(type) &&
      /version|hasattr|signature|parameters\b/i.test(condition)
    );
  });
}

function listCalleeNames(call: SyntaxNode, program: Program): string[] {
  const callee = call.getField("function");
  const receiver = callee?.getField("object");
  const name = getLastName(callee);
  if (name === "__init__") return listLibraryBases(call.findAncestor("class_definition"), program);
  // A subclass with its own constructor decides which keywords reach the library.
  const direct = resolveNames(callee, program, (definition) => getMethods(definition, "__init__").length === 0);
  if (direct.length > 0 || !receiver) return direct;
  return findOriginNodes(receiver, program)
    .flatMap((origin) => resolveNames(origin.getField("function"), program, () => true))
    .map((owner) => `${owner}.${name}`);
}

/** Returns the imported names that `node` can refer to, including the bases of project classes that pass `predicate`. */
function resolveNames(
  node: SyntaxNode | undefined,
  program: Program,
  predicate: (definition: SyntaxNode) => boolean,
  depth = 0,
): string[] {
  if (depth > MAX_INHERITANCE_DEPTH) return [];
  return findOrigins(node, program).flatMap(({ node: origin }) => {
    if (origin.type === "class_definition") {
      const bases = predicate(origin) ? getBaseClasses(origin) : [];
      return bases.flatMap((base) => resolveNames(base, program, predicate, depth + 1));
    }
    if (origin.type === "dotted_name" || origin.type === "aliased_import") return getBoundName(origin);
    return getQualifiedName(origin, program) ?? [];
  });
}
