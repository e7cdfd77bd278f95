import { findCallers } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { getCalleeLastName, getLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { insertLinesAbove, insertText, quoteString, replaceRange, startsLine } from "../../edit/splice.ts";
import { ensureImport } from "../../edit/statements.ts";
import { findDeviceExpression } from "./device-expression.ts";
import { appendCall, describeValue, formatMove, type Repair, type Repairer } from "./move-edits.ts";
import { isParameter, listPlainContainers, type PlainContainer } from "./placement/containers.ts";
import { findModuleClass, isModuleConstructor } from "./placement/module-classes.ts";
import { inferInstancePlacements } from "./placement/modules.ts";
import { isAlwaysOn } from "./placement/placement.ts";

/** Moves the model where it is created, or else at the first later statement that has the device in scope. */
export const moveModel: Repairer = ({ node, chain }, { peer }, inference) => {
  const { program } = inference;
  const creator = node.findAncestor("function_definition");
  // A layer that `forward` creates would get new weights in each step, and would never train.
  if (creator?.getField("name")?.text === "forward" && !getCalleeLastName(node).endsWith("Loss")) return undefined;
  const callers = creator && node.parent?.type === "return_statement" ? findCallers(creator, program) : [];
  const sites = [...chain.slice(0, chain.indexOf(node) + 1).toReversed(), ...callers];
  for (const site of sites.filter((candidate) => candidate === node || !findModuleClass(candidate, program))) {
    const statement = getEnclosingStatement(site);
    const target = site.fieldName === "right" ? site.parent?.getField("left") : undefined;
    const createRepair = (device: string, edits: Repair["edits"]): Repair => ({
      remedyId: "move-to-device",
      action: `Move ${describeValue(target ?? site.getField("function") ?? site)} to ${device}`,
      edits,
      moved: [node],
    });
    const device = findDeviceExpression(site, peer, inference);
    if (device) return createRepair(device, appendCall(site, formatMove(device)));
    const following =
      statement?.parent?.children.filter((other) => other.start > site.start && startsLine(other)) ?? [];
    for (const next of target && !target.type.includes("pattern") ? following : []) {
      const laterDevice = findDeviceExpression(next, undefined, inference);
      if (laterDevice)
        return createRepair(laterDevice, [
          insertLinesAbove(next.source, next.start, [target?.text + formatMove(laterDevice)]),
        ]);
    }
  }
  return undefined;
};

export const registerBuffer: Repairer = ({ node }, _conflict, { program }) => {
  const owner = findModuleClass(node, program);
  // A buffer moves only with its module, and a loss module is often never moved.
  if (!owner || !isAlwaysOn("gpu", inferInstancePlacements(owner, program))) return undefined;
  const { parent: assignment, source } = node;
  const name = getLastName(assignment?.getField("left"));
  const method = node.findAncestor("function_definition");
  const writeCount = method
    ?.findDescendants("assignment")
    .filter((one) => one.getField("left")?.text === `self.${name}`).length;
  // A buffer is not trained, and `register_buffer` rejects the name of an existing attribute.
  if (
    !assignment ||
    method?.getField("name")?.text !== "__init__" ||
    writeCount !== 1 ||
    /requires_grad/.test(node.text)
  )
    return undefined;
  const edits = [
    replaceRange(source, assignment.start, node.start, `self.register_buffer(${quoteString(name, node)}, `),
    insertText(source, node.end, ", persistent=False)"),
  ];
  return { remedyId: "register-buffer", action: `Register self.${name} as a buffer`, edits, moved: [node] };
};

/** Registers every plain container of the class, since the same mistake often occurs in several of them. */
export const registerSubmodules: Repairer = ({ node }, _conflict, { program }) => {
  const owner = node.findAncestor("class_definition");
  const containers = listPlainContainers(program).filter(
    ({ value, elements }) =>
      owner?.contains(value) &&
      (elements.every(isParameter) || elements.every((element) => isModuleConstructor(element, program))),
  );
  const failing = containers.find(({ value }) => value === node);
  if (!failing) return undefined;
  const hasAlias = importsNnAlias(node, program);
  const getWrapper = ({ value, elements }: PlainContainer): string => {
    const isDictionary = findOriginNodes(value, program).some(({ type }) => type.startsWith("dictionary"));
    return `nn.${elements.every(isParameter) ? "Parameter" : "Module"}${isDictionary ? "Dict" : "List"}`;
  };
  const edits = [failing, ...containers].flatMap((container) => [
    insertText(node.source, container.value.start, `${hasAlias ? "" : "torch."}${getWrapper(container)}(`),
    insertText(node.source, container.value.end, ")"),
  ]);
  return {
    remedyId: "register-submodules",
    action: `Wrap ${failing.name} in ${getWrapper(failing)}`,
    edits: [...edits, ...(hasAlias ? [] : ensureImport(node, "torch"))],
    moved: containers.map(({ value }) => value),
  };
};

function importsNnAlias({ root }: SyntaxNode, { cells }: Program): boolean {
  return [root, ...cells].some((module) =>
    module.findDescendants("import_statement", "import_from_statement").some(({ text }) => /[ ,(]nn\b/.test(text)),
  );
}
