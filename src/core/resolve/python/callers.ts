import { findArgument, getLastName, getCalleeLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { findReferencedCalls } from "./call-index.ts";
import { getBaseClasses, getOwnerClass, getParameterName, getParameters } from "./definitions.ts";

/** Returns the function that `call` starts in another process or thread, such as `fn` in `mp.spawn(fn, args=(…))`. */
export function getSpawnTarget(call: SyntaxNode): SyntaxNode | undefined {
  if (!/^(?:spawn|start_processes|launch|notebook_launcher|Process|Thread)$/.test(getCalleeLastName(call)))
    return undefined;
  return findArgument(call, "target") ?? findArgument(call, "fn", 0);
}

/** Returns the expression that `call` passes for the parameter `name` of `definition`, directly or through `args=(…)`. */
export function findPassedArgument(call: SyntaxNode, definition: SyntaxNode, name: string): SyntaxNode | undefined {
  const index = getParameters(definition).map(getParameterName).indexOf(name);
  if (!isSpawned(call, definition)) return findArgument(call, name, index === -1 ? undefined : index);
  // These two pass the process index first.
  const offset = Number(/^(?:spawn|start_processes)$/.test(getCalleeLastName(call)));
  return findArgument(call, "args", 1)?.children[index - offset];
}

function isSpawned(call: SyntaxNode, definition: SyntaxNode): boolean {
  // The project may define its own `launch` or `Process`.
  const name = definition.getField("name")?.text;
  return getSpawnTarget(call) !== undefined && name !== "__init__" && name !== getCalleeLastName(call);
}

export function findCallSites(definition: SyntaxNode, run: InvocationContext): Promise<SyntaxNode[]> {
  return run.memoize(`callers ${definition.source.path} ${definition.start}`, async () => {
    const owner = getOwnerClass(definition);
    const own = definition.getField("name")?.text ?? "";
    const name = own === "__init__" ? (owner?.getField("name")?.text ?? "") : own;
    if (!/^\w+$/.test(name)) return [];
    const isCaller = (callee: string, call: SyntaxNode): boolean => {
      if (definition.contains(call)) return false;
      if (callee === "__init__" && own === callee)
        return getBaseClasses(call.findAncestor("class_definition") ?? call).some((base) => getLastName(base) === name);
      return (callee === name && !isShadowed(call, definition, name)) || getLastName(getSpawnTarget(call)) === name;
    };
    return findReferencedCalls(new RegExp(`(?<!def |\\w)${name}\\b`), isCaller, run);
  });
}

/** `model.train()` is no call of the function `train`, and neither is a call in a file with a `train` of its own. */
function isShadowed(call: SyntaxNode, definition: SyntaxNode, name: string): boolean {
  const receiver = call.getField("function")?.getField("object");
  const isMethod = getOwnerClass(definition) !== undefined && definition.getField("name")?.text === name;
  if (isMethod) return receiver === undefined;
  if (receiver) {
    const imports = call.root.findDescendants("import_statement", "import_from_statement");
    const first = receiver.findDescendants("identifier")[0]?.text;
    return (
      call.source === definition.source ||
      !imports.some((statement) => statement.findDescendants("identifier").some(({ text }) => text === first))
    );
  }
  return (
    call.source !== definition.source &&
    call.root.children.some((child) => child.getField("name")?.text === name && child.type.endsWith("_definition"))
  );
}
