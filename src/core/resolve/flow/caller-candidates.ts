import { getDecorators, getLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getSpawnTarget } from "../python/callers.ts";
import { getOwnerClass } from "../python/definitions.ts";
import { getQualifiedName } from "./bindings.ts";
import type { Program } from "./program.ts";

/** Returns a superset of the calls that can run the function `definition`, in source order, without tracing any. */
export function listCallerCandidates(definition: SyntaxNode, program: Program): SyntaxNode[] {
  const name = definition.getField("name")?.text ?? "";
  const isImplicit = getOwnerClass(definition) !== undefined && /^(?:forward|__call__|__init__)$/.test(name);
  const isTopLevel = definition.root === definition.parent;
  return program.memoize(`caller candidates ${name} ${isImplicit} ${isTopLevel}`, () => {
    const names = [name, ...(isTopLevel ? getAliases(name, program) : [])];
    const named = new Set(names.flatMap((one) => getCallsByName(program).get(one) ?? []));
    return program.getNodes("call").filter((call) => named.has(call) || (isImplicit && mayCallObject(call, program)));
  });
}

function getCallsByName(program: Program): Map<string, SyntaxNode[]> {
  return program.memoize("calls by name", () => {
    const index = new Map<string, SyntaxNode[]>();
    for (const call of program.getNodes("call"))
      for (const name of [call.getField("function"), getSpawnTarget(call)].map(getLastName))
        if (!index.get(name)?.push(call)) index.set(name, [call]);
    return index;
  });
}

function getAliases(name: string, program: Program): string[] {
  const imports = program.getNodes("aliased_import").filter((clause) => clause.getField("name")?.text === name);
  return imports.flatMap((clause) => clause.getField("alias")?.text ?? []);
}

/** Returns whether the callee can be a class of the project or an instance of one. That of `x.view(…)` cannot. */
function mayCallObject(call: SyntaxNode, program: Program): boolean {
  const callee = call.getField("function");
  if (callee?.type === "attribute" && !getDataAttributeNames(program).has(getLastName(callee))) return false;
  return !/^(?:torch|numpy|os|math)\./.test(getQualifiedName(callee, program) ?? "");
}

/** Returns the names under which the program can store a class or an instance in an object or a module. */
function getDataAttributeNames(program: Program): Set<string> {
  return program.memoize("data attribute names", () => {
    const targets = program.getNodes("assignment").flatMap((node) => node.getFields("left"));
    const properties = program.getNodes("function_definition").filter((node) => getDecorators(node).length > 0);
    const named = [...program.getNodes("class_definition", "keyword_argument"), ...properties];
    return new Set([
      // The wrapped model of DistributedDataParallel.
      "module",
      ...targets.flatMap((target) => (target.type.includes("pattern") ? target.children : [target])).map(getLastName),
      ...named.map((node) => getLastName(node.getField("name"))),
      ...program.getNodes("aliased_import").map((clause) => getLastName(clause.getField("alias"))),
      ...program.getNodes("pair").flatMap((pair) => getStringValue(pair.getField("key")) ?? []),
    ]);
  });
}
