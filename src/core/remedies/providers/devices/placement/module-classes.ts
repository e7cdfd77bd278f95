import { MODEL_CONSTRUCTOR } from "../../../../frameworks/pytorch-devices.ts";
import { getQualifiedName } from "../../../../resolve/flow/bindings.ts";
import type { Program } from "../../../../resolve/flow/program.ts";
import { findOriginNodes } from "../../../../resolve/flow/queries.ts";
import { getBaseClasses, getMethods } from "../../../../resolve/python/definitions.ts";
import { getLastName } from "../../../../syntax/python.ts";
import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";

export const MAX_NESTING_DEPTH = 6;

/** Returns the class around `node` if it is a subclass of `nn.Module`. */
export function findModuleClass(node: SyntaxNode, program: Program): SyntaxNode | undefined {
  const owner = node.findAncestor("class_definition");
  return owner && isModuleClass(owner, program) ? owner : undefined;
}

/** Returns whether `value` is the right side of `self.name = value` in a module class. */
export function isModuleAttributeValue(value: SyntaxNode, program: Program): boolean {
  const target = value.fieldName === "right" && value.parent?.type === "assignment" && value.parent.getField("left");
  return !!target && target.getField("object")?.text === "self" && findModuleClass(value, program) !== undefined;
}

export function inheritsFrom(definition: SyntaxNode, pattern: RegExp, program: Program, depth = 0): boolean {
  return getBaseClasses(definition).some(
    (base) =>
      pattern.test(getLastName(base)) ||
      (depth < MAX_NESTING_DEPTH &&
        findOriginNodes(base, program).some((origin) => inheritsFrom(origin, pattern, program, depth + 1))),
  );
}

function isModuleClass(definition: SyntaxNode, program: Program): boolean {
  if (getBaseClasses(definition).length > 0 && getMethods(definition, "forward").length > 0) return true;
  return inheritsFrom(definition, /^(?:(?:Lightning)?Module|Sequential|\w*PreTrainedModel)$/, program);
}

export function isModuleConstructor(node: SyntaxNode, program: Program): boolean {
  if (node.type !== "call") return false;
  const callee = node.getField("function");
  return (
    MODEL_CONSTRUCTOR.test(getQualifiedName(callee, program) ?? "") ||
    findOriginNodes(callee, program).some(
      (origin) => origin.type === "class_definition" && isModuleClass(origin, program),
    )
  );
}

/** Returns the calls that create an instance of the class `definition` or of a subclass. */
export function findConstructorCalls(definition: SyntaxNode, program: Program): SyntaxNode[] {
  const calls = program.memoize("constructor calls", () => {
    const classNames = new Set(program.getNodes("class_definition").map((node) => node.getField("name")?.text));
    return program.getNodes("call").flatMap((call) => {
      const callee = call.getField("function");
      const isCandidate = callee?.type !== "attribute" || classNames.has(getLastName(callee));
      const classes = isCandidate
        ? findOriginNodes(callee, program).filter(({ type }) => type === "class_definition")
        : [];
      return classes.map((created) => ({ call, created }));
    });
  });
  const name = new RegExp(`^${definition.getField("name")?.text}$`);
  return calls
    .filter(({ created }) => created === definition || inheritsFrom(created, name, program))
    .map(({ call }) => call);
}
