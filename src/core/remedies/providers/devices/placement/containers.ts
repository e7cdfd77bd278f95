import { findOrigins } from "../../../../resolve/flow/origins.ts";
import type { Program } from "../../../../resolve/flow/program.ts";
import { findOriginNodes } from "../../../../resolve/flow/queries.ts";
import { getMethods } from "../../../../resolve/python/definitions.ts";
import { findWrites } from "../../../../resolve/python/writes.ts";
import { getReceiver, getArguments, getCalleeLastName } from "../../../../syntax/python.ts";
import type { SyntaxNode } from "../../../../syntax/syntax-node.ts";
import { findModuleClass, isModuleConstructor } from "./module-classes.ts";

/** A Python list or dict of layers or parameters in an attribute of a module, which does not register them. */
export interface PlainContainer {
  /** The attribute, such as `self.layers`. */
  name: string;
  value: SyntaxNode;
  /** The origins of its elements, including those that are added later. */
  elements: SyntaxNode[];
}

const CONTAINER = /^(?:list|tuple|dictionary|(?:list|dictionary)_comprehension)$/;
const REGISTERING_CALL = /^(?:Sequential|(?:Module|Parameter)(?:List|Dict)|add_module|register_module|setattr)$/;

export function listPlainContainers(program: Program): PlainContainer[] {
  return program.memoize("plain containers", () =>
    program
      .getNodes("class_definition")
      .flatMap((definition) => getMethods(definition))
      .filter((method) => findModuleClass(method, program))
      .flatMap((method) => findWrites("self", method))
      .flatMap(({ kind, target, value: right, item }) => {
        const value = item === undefined ? right : right?.children[item];
        if (kind !== "assign" || target.length !== 2 || !value || !isPythonContainer(value, program)) return [];
        const name = target.join(".");
        const elements = listElements(name, value, program);
        const hasLayers = elements.some((element) => isModuleConstructor(element, program) || isParameter(element));
        return hasLayers && !isRegisteredElsewhere(name, value, elements) ? [{ name, value, elements }] : [];
      }),
  );
}

export function isParameter(node: SyntaxNode): boolean {
  return getCalleeLastName(node) === "Parameter";
}

function isPythonContainer(value: SyntaxNode, program: Program): boolean {
  const origins = findOrigins(value, program);
  return (
    origins.length > 0 &&
    origins.every(
      ({ node, chain }) =>
        CONTAINER.test(node.type) && !chain.some((holder) => REGISTERING_CALL.test(getCalleeLastName(holder))),
    )
  );
}

/** `self.body = nn.Sequential(*self.layers)` and `self.first = nn.Linear(…)` register the elements too. */
function isRegisteredElsewhere(name: string, value: SyntaxNode, elements: SyntaxNode[]): boolean {
  const calls = value.findAncestor("class_definition")?.findDescendants("call") ?? [];
  const isRegistering = (call: SyntaxNode): boolean =>
    /^(?:add_module|register_module|register_parameter|setattr)$/.test(getCalleeLastName(call)) ||
    (REGISTERING_CALL.test(getCalleeLastName(call)) &&
      call.findDescendants("attribute").some(({ text }) => text === name));
  return calls.some(isRegistering) || elements.every(({ parent }) => parent?.getField("left")?.type === "attribute");
}

function listElements(name: string, value: SyntaxNode, program: Program): SyntaxNode[] {
  const names: (string | undefined)[] = [name, value.text];
  const scope = value.findAncestor("class_definition") ?? value;
  const appended = scope
    .findDescendants("call")
    .filter((call) => getCalleeLastName(call) === "append" && names.includes(getReceiver(call)?.text))
    .flatMap(getArguments);
  const assigned = scope
    .findDescendants("assignment")
    .filter((assignment) => names.includes(assignment.getField("left")?.getField("value")?.text))
    .map((assignment) => assignment.getField("right"));
  const literal = findOriginNodes(value, program)
    .flatMap((container) => container.getField("body") ?? container.children)
    .map((member) => (member.type === "pair" ? member.getField("value") : member));
  return [...literal, ...appended, ...assigned].flatMap((element) => findOriginNodes(element, program));
}
