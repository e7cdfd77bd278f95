import { normalizeOperationName, OUTPUT_SAVING_OPERATIONS } from "../../../frameworks/autograd.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getCalleeName } from "../../../resolve/flow/queries.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { isForwardInput, isTensor, listProducers } from "../../autograd/layers.ts";
import { findMutations, findReads, type Mutation } from "../../autograd/mutations.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { isGradientDisabled } from "../tensor/gradient-flow.ts";
import { isParameterUpdate } from "./no-grad-update.ts";

export const outOfPlace: RemedyProvider = {
  id: "out-of-place",
  description:
    "Rewrites `+=`, `inplace=True`, a method such as `mul_` or a slice assignment on a tensor that backward needs",
  preconditions: {
    omitted:
      "No in-place operation agrees with the operation that the error names, as when an optimizer step changed a weight",
    unsafe: "Later code reads the tensor and would no longer see the modification",
  },
  cost: "Each rewritten operation allocates one more tensor.",
  async propose(context) {
    const program = await context.getProgram();
    const { gradFunction } = context.request;
    const mutations = findMutations(program).filter(
      ({ node }) => !isGradientDisabled(node) && !isParameterUpdate(node, program),
    );
    // Without `gradFunction`, autograd raised at the operation itself.
    const innermost = { ...program, frames: program.frames.slice(-1) };
    const selected = gradFunction
      ? selectConflicts(mutations, normalizeOperationName(gradFunction), program)
      : mutations.filter(({ node }) => isOnStack(node, innermost));
    return proposeEdits(
      selected.length > 1
        ? `Make ${selected.length} in-place operations out-of-place`
        : "Make the in-place operation out-of-place",
      "The operation then writes to a new tensor, and the one that autograd needs keeps its value.",
      selected.flatMap(({ edits }) => edits),
      selected.some(({ isObserved }) => isObserved) &&
        "Later code reads the tensor, and would now get its unmodified value.",
    );
  },
};

/** Autograd names the operation that saved its output, or else the in-place operation that overwrote a saved input. */
function selectConflicts(mutations: Mutation[], reportedName: string, program: Program): Mutation[] {
  const analyzed = mutations.map((mutation) => {
    const { target, previousLayer, names } = mutation;
    const layerNames = previousLayer ? [normalizeOperationName(getCalleeName(previousLayer, program))] : [];
    const savers = (target ? listProducers(target, program) : layerNames).filter((name) =>
      OUTPUT_SAVING_OPERATIONS.has(name),
    );
    const canMatch = names.includes(reportedName) || OUTPUT_SAVING_OPERATIONS.has(reportedName);
    return { mutation, savers, isOperationNamed: names.includes(reportedName), canMatch };
  });
  const isSavedInput = ({ node, target }: Mutation): boolean =>
    findReads(target, program).some((read) => read.start < node.end && canSaveOperand(read)) &&
    isTensor(target, program);
  const named = analyzed.filter(
    ({ mutation, savers, isOperationNamed }) =>
      savers.some((name) => reportedName.endsWith(name)) ||
      (isOperationNamed && (savers.length > 0 || isSavedInput(mutation))),
  );
  // The input of `forward` can come from a layer that the data flow does not reach, such as its predecessor in a `Sequential`.
  const matches =
    named.length > 0
      ? named
      : analyzed.filter(({ mutation, canMatch }) => canMatch && isForwardInput(mutation.target, program));
  const overwritten = matches.length > 0 ? analyzed.filter(({ savers }) => savers.length > 0) : [];
  return [...new Set([...matches, ...overwritten])].map(({ mutation }) => mutation);
}

/** Returns whether `read` is an operand of an operation that can save its input. Addition saves none. */
function canSaveOperand({ parent, fieldName }: SyntaxNode): boolean {
  if (parent?.type === "subscript" && fieldName === "value") return canSaveOperand(parent);
  if (parent?.type === "binary_operator") return !/^[+-]$/.test(parent.getField("operator")?.text ?? "");
  return /^(?:argument_list|keyword_argument|attribute|augmented_assignment|tuple)$/.test(parent?.type ?? "");
}
