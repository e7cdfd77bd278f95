import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import {
  canAlias,
  findCalls,
  findDependencies,
  findOriginNodes,
  findReachableCalls,
  getCalleeName,
} from "../../../resolve/flow/queries.ts";
import { getOwnerClass } from "../../../resolve/python/definitions.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { getLastName, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findLocatedStatement } from "../../analysis/failing-code.ts";
import { quoteString, replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const WRAPPER = /^(?:(?:Distributed)?DataParallel|prepare)$/;
/** Library attributes that a wrapper does not forward. The project's own are found in its classes. */
const LIBRARY_ATTRIBUTES = /^(?:config|generate|save_pretrained|fc|classifier)$/;

export const unwrapModel: RemedyProvider = {
  id: "unwrap-model",
  description: "Reads the model's own attributes through `.module` or `unwrap_model`, wherever it is wrapped",
  preconditions: {
    omitted: "The model's class has no such attribute either",
    unsafe: "The method runs the forward pass of a training step, which would bypass gradient synchronization",
  },
  cost: "The call runs on this process's replica only.",
  async propose(context) {
    const { unknownName: name = "" } = context.request;
    const [statement, program] = [await findLocatedStatement(context), await context.getProgram()];
    const failing = statement?.findDescendants("attribute").filter((node) => getLastName(node) === name) ?? [];
    const read = failing.find((node) => findWrappers(node.getField("object"), program).length > 0) ?? failing[0];
    const model = read?.getField("object");
    if (!read || !model || !mayHaveAttribute(read, program)) return [];
    const others = program.getNodes("attribute").filter((node) => {
      const owner = node.getField("object");
      if (
        !owner ||
        owner.text === "self" ||
        getLastName(owner) === "module" ||
        !isRead(node) ||
        getLastName(node) === "forward"
      )
        return false;
      const isWrapped =
        findWrappers(owner, program).length > 0 && !isUnwrapped(owner, program) && canAlias(owner, model, program);
      return (
        isWrapped &&
        (getLastName(node) === name || LIBRARY_ATTRIBUTES.test(getLastName(node)) || isProjectAttribute(node, program))
      );
    });
    const reads = [read, ...others];
    const edits = reads
      .flatMap((node) => node.getField("object") ?? [])
      .map((owner) => replaceNode(owner, formatUnwrapped(owner, program)));
    return proposeEdits(
      `Read ${name} from the wrapped model`,
      "The wrapper forwards only the call of the model, and keeps the model itself in `module`.",
      edits,
      reads.some((node) => runsTrainingForward(node, program)) &&
        "The method runs layers outside the wrapper's `forward`, so their gradients would not be synchronized.",
    );
  },
};

function listProducingCalls(model: SyntaxNode | undefined, program: Program): SyntaxNode[][] {
  return findOrigins(model, program, { allCallers: true }).map(({ visits }) =>
    visits.map(({ node }) => node).filter(({ type }) => type === "call"),
  );
}

function findWrappers(model: SyntaxNode | undefined, program: Program): SyntaxNode[] {
  return listProducingCalls(model, program)
    .flat()
    .filter((call) => WRAPPER.test(getCalleeName(call, program)));
}

function isUnwrapped(model: SyntaxNode, program: Program): boolean {
  return findOrigins(model, program).some(({ chain }) =>
    chain.some(({ text }) => /\.module$|unwrap_model\(/.test(text)),
  );
}

/** A model that is wrapped only on some paths needs an expression that works on the others too. */
function formatUnwrapped(model: SyntaxNode, program: Program): string {
  const prepare = findWrappers(model, program).find((call) => getCalleeName(call, program) === "prepare");
  const accelerator = prepare?.getField("function")?.getField("object")?.text ?? "";
  const scope = prepare?.findAncestor("function_definition") ?? prepare?.root;
  if (scope?.contains(model)) return `${accelerator}.unwrap_model(${model.text})`;
  const isAlwaysWrapped = listProducingCalls(model, program).every((calls) =>
    calls.some((call) => getCalleeName(call, program).endsWith("DataParallel")),
  );
  return isAlwaysWrapped
    ? `${model.text}.module`
    : `getattr(${model.text}, ${quoteString("module", model)}, ${model.text})`;
}

function isProjectAttribute(read: SyntaxNode, program: Program): boolean {
  const isModuleMethod = /^(?:train|eval|to|parameters|state_dict|load_state_dict|device|module)$/.test(
    getLastName(read),
  );
  return (
    !isModuleMethod &&
    findOrigins(read, program).some(({ visits }) => visits.some(({ node }) => node.type === "class_definition"))
  );
}

/** Returns false if the model's class is in the project, derives only from `nn.Module`, and never mentions the name. */
function mayHaveAttribute(read: SyntaxNode, program: Program): boolean {
  const classes = findOriginNodes(read.getField("object"), program).flatMap((origin) =>
    findOriginNodes(origin.getField("function"), program),
  );
  return (
    classes.length === 0 ||
    classes.some(
      (node) => !/\.Module\)$/.test(node.getField("superclasses")?.text ?? "") || node.text.includes(getLastName(read)),
    )
  );
}

function runsTrainingForward(read: SyntaxNode, program: Program): boolean {
  const call = read.fieldName === "function" ? read.parent : undefined;
  if (!call) return false;
  const isLayer = (callee: SyntaxNode | undefined): boolean =>
    callee?.text === "self" ||
    getLastName(callee) === "forward" ||
    findOriginNodes(callee, program).some(
      (node) => node.type === "call" && !getCalleeName(node, program).endsWith("Loss"),
    );
  const methods = findOriginNodes(read, program).filter(
    (node) => node.type === "function_definition" && getOwnerClass(node),
  );
  const calls = [call, ...methods.flatMap((method) => findReachableCalls(method, program))];
  const losses = findCalls(/^backward$/, program).flatMap(
    (backward) => getPositionalArguments(backward)[0] ?? backward.getField("function")?.getField("object") ?? [],
  );
  return (
    calls.some((inner) => isLayer(inner.getField("function"))) &&
    losses.some(
      (loss) =>
        findDependencies(loss, program).includes(call) ||
        findOrigins(loss, program).some(({ visits }) => visits.some(({ node }) => node === call)),
    )
  );
}
