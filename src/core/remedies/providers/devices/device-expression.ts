import type { Program } from "../../../resolve/flow/program.ts";
import { findParameter, getParameterName, getParameters } from "../../../resolve/python/definitions.ts";
import { findWrites, listScopes } from "../../../resolve/python/writes.ts";
import { getReceiver, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { quoteString } from "../../edit/splice.ts";
import type { Operand } from "./placement/conflicts.ts";
import { findModuleClass, inheritsFrom } from "./placement/module-classes.ts";
import { inferModulePlacements } from "./placement/modules.ts";
import { findDeviceArgument, isCpuDevice } from "./placement/moves.ts";
import { isAlwaysOn } from "./placement/placement.ts";
import { inferPlacements, type Inference } from "./placement/tensors.ts";

/** Returns Python source for the device of `peer` that is valid at `site`, or undefined if no name in scope has it. */
export function findDeviceExpression(
  site: SyntaxNode,
  peer: Operand | undefined,
  inference: Inference,
): string | undefined {
  const { program } = inference;
  const method = site.findAncestor("function_definition");
  const owner = method?.getField("name")?.text === "__init__" ? undefined : findModuleClass(site, program);
  // A module follows its input or its own weights, so that it also works in a replica on another GPU.
  if (owner && method) {
    const input = findGpuParameter(method, inference);
    if (input) return `${input}.device`;
    if (inheritsFrom(owner, /^LightningModule$|PreTrainedModel$/, program)) return "self.device";
  }
  const peerDevices = peer?.placements.flatMap((one) => (one.device === "gpu" && one.expression) || []) ?? [];
  const inScope = [...peerDevices, ...listDeviceExpressions(program)].filter((node) => isInScope(node, site, program));
  const named = inScope.find(({ text }) => text === "self.device") ?? inScope[0];
  if (named && named.type !== "string" && !owner) return named.text;
  const peerTensor = peer && stripLayoutOperations(peer.node);
  if (peerTensor && isInScope(peerTensor, site, program) && peerTensor.parent?.type !== "dictionary_splat")
    return peer.isModule
      ? `next(${owner ? "self" : peerTensor.text}.parameters()).device`
      : `${peerTensor.text}.device`;
  if (named) return named.text;
  const model = method
    ?.findDescendants("call")
    .flatMap((call) => call.getField("function") ?? [])
    .find(
      (callee) => isInScope(callee, site, program) && isAlwaysOn("gpu", inferModulePlacements(callee, program) ?? []),
    );
  if (model && !owner) return `next(${model.text}.parameters()).device`;
  if (owner && /\bnn\.[A-Z]/.test(owner.getField("body")?.text ?? "")) return "next(self.parameters()).device";
  const usesCudaMethod = program.getNodes("call").some((call) => call.text.endsWith(".cuda()"));
  return usesCudaMethod ? quoteString("cuda", site) : undefined;
}

/** Returns `logits` for `logits.view(-1, 2).float()`, which is on the same device. */
function stripLayoutOperations(node: SyntaxNode): SyntaxNode {
  const isLayout = /^(?:view|reshape|flatten|(?:un)?squeeze|transpose|permute|contiguous|float|argmax)$/.test(
    getCalleeLastName(node),
  );
  const receiver = isLayout && !node.text.startsWith("torch.") ? getReceiver(node) : undefined;
  return receiver ? stripLayoutOperations(receiver) : node;
}

/** Returns the name of a parameter of `method` that is used as a tensor, and that is on the GPU. */
function findGpuParameter(method: SyntaxNode, inference: Inference): string | undefined {
  const names = getParameters(method)
    .map(getParameterName)
    .filter((name) => !/batch|inputs|data/.test(name));
  const uses = method.getField("body")?.findDescendants("identifier") ?? [];
  return names.find((name) => {
    const use = uses.find(({ text, fieldName }) => text === name && fieldName !== "left" && fieldName !== "attribute");
    const isContainer = use?.fieldName === "right" && use.parent?.type !== "binary_operator";
    return (
      use &&
      !isContainer &&
      !inferModulePlacements(use, inference.program) &&
      use.parent?.type !== "subscript" &&
      isAlwaysOn("gpu", inferPlacements(use, inference))
    );
  });
}

/** Returns the device arguments of the program's calls, and then the variables that are named `device`. */
function listDeviceExpressions(program: Program): SyntaxNode[] {
  return program.memoize("device expressions", () => {
    const passed = program.getNodes("call").flatMap((call) => findDeviceArgument(call) ?? []);
    const named = program.getNodes("identifier").filter(({ text }) => /^device$/i.test(text));
    return [...passed.filter((node) => !isCpuDevice(node, program)), ...named];
  });
}

/** Returns whether the text of `expression` has the same meaning at `site`. */
function isInScope(expression: SyntaxNode, site: SyntaxNode, program: Program): boolean {
  if (expression.type === "string") return expression.findDescendants("interpolation").length === 0;
  if (!/^[\w.]+$/.test(expression.text)) return false;
  const [name = ""] = expression.text.split(".", 1);
  const method = site.findAncestor("function_definition");
  if (name === "self") {
    const owner = site.findAncestor("class_definition");
    const writes = method
      ? findWrites("self", method).filter(({ target }) => target[1] === expression.text.split(".")[1])
      : [];
    return !!owner?.contains(expression) && (writes.length === 0 || writes.some(({ node }) => node.end <= site.start));
  }
  // Only a name that says what it holds keeps its meaning in another function.
  const isPortable = /^(?:(?:args|opts?|cfg|config|accelerator|fabric)\.[\w.]*)?device$/i.test(expression.text);
  const cells = program.cells.includes(site.root) ? program.cells.filter((cell) => cell !== site.root) : [];
  return [...listScopes(site), ...cells].some((scope, index) => {
    const isBound =
      findParameter(scope, name) !== undefined ||
      findWrites(name, scope).some(
        ({ node, target }) => target[0] === name && (index > 0 || isBoundBefore(node, site)),
      );
    return isBound && (isPortable || listScopes(expression)[0] === scope || scope.type === "module");
  });
}

/** Returns whether `write` precedes `site`, outside any `if` without `else` that `site` is not in. */
function isBoundBefore(write: SyntaxNode, site: SyntaxNode): boolean {
  const isSkippable = (node: SyntaxNode): boolean =>
    node.type === "if_statement" && !node.contains(site) && node.children.at(-1)?.type !== "else_clause";
  return write.end <= site.start && !write.getAncestors().some(isSkippable);
}
