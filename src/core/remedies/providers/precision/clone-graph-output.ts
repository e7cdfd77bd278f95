import { appendMethodCall } from "../../edit/splice.ts";
import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getCalleeLastName, getPositionalArguments } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "A CUDA graph writes each output to the same memory, so an output that outlives its step needs a copy.";
/** Methods whose result no longer shares the graph's memory. */
const COPYING_METHOD = /^(?:clone|cpu|numpy|tolist)$/;

export const cloneGraphOutput: RemedyProvider = {
  id: "clone-graph-output",
  description: "Clones each output of a compiled model that is appended to a list",
  preconditions: { omitted: "No list receives such an output" },
  cost: "One copy of the output for each step.",
  async propose(context) {
    const program = await context.getProgram();
    const outputs = findCalls(/^append$/, program)
      .flatMap(getPositionalArguments)
      .filter((value) => isCompiledOutput(value, program));
    const edits = outputs.map((output) => appendMethodCall(output, ".clone()"));
    return proposeEdits("Clone the compiled model's output", DETAIL, edits);
  },
};

function isCompiledOutput(value: SyntaxNode, program: Program): boolean {
  return findOrigins(value, program, { throughTensorOperations: true }).some(({ visits }) => {
    const calls = visits.map(({ node }) => node).filter(({ type }) => type === "call");
    const index = calls.findIndex((call) => isCompiled(call.getField("function"), program));
    return index !== -1 && !calls.slice(0, index).some((call) => COPYING_METHOD.test(getCalleeLastName(call)));
  });
}

function isCompiled(callee: SyntaxNode | undefined, program: Program): boolean {
  return findOrigins(callee, program).some(({ chain }) =>
    chain.some((node) => node.type === "call" && getCalleeName(node, program) === "compile"),
  );
}
