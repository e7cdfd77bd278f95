import { findOrigins } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findReachableCalls } from "../../../resolve/flow/queries.ts";
import { ELEMENT } from "../../../resolve/flow/trace.ts";
import { isRead } from "../../../resolve/python/reads.ts";
import { getReceiver, findArgument, findKeywordArgument, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { removeMembers } from "../../edit/arguments.ts";
import { replaceRange } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { inferModulePlacements } from "./placement/modules.ts";
import { getMoveTarget } from "./placement/moves.ts";
import { isAlwaysOn } from "./placement/placement.ts";
import { inferPlacements, listOperands, OPERATORS } from "./placement/tensors.ts";

const DETAIL = "Forked workers cannot use CUDA. The training loop moves each batch already.";

export const cpuDataset: RemedyProvider = {
  id: "cpu-dataset",
  description: "Removes the moves to the GPU from a dataset or `collate_fn`, and keeps the workers",
  preconditions: {
    omitted: "The loop does not move every batch itself, or the dataset uses a model or tensor on the GPU",
  },
  cost: "The dataset's tensor operations run on the CPU.",
  async propose(context) {
    const program = await context.getProgram();
    const frame = program.frames.at(-1);
    const functions = program
      .getNodes("function_definition")
      .filter((definition) => isWorkerFunction(definition, program));
    const calls = [...new Set(functions.flatMap((definition) => findReachableCalls(definition, program)))];
    const moves = calls.filter((call) => getMoveTarget(call, program) === "gpu" || findKeywordArgument(call, "device"));
    const isFailing = ({ span }: SyntaxNode): boolean =>
      span.file === frame?.file && span.start.line <= frame.line && frame.line <= span.end.line;
    if (!moves.some(isFailing) || usesOtherGpuValues(functions, moves, program) || !movesEveryBatch(program)) return [];
    const edits = moves.map(removeMove);
    return edits.includes(undefined)
      ? []
      : proposeEdits(
          "Keep the samples on the CPU",
          DETAIL,
          edits.flatMap((edit) => edit ?? []),
        );
  },
};

function isWorkerFunction(definition: SyntaxNode, program: Program): boolean {
  if (/^__(?:getitem|iter)__$/.test(definition.getField("name")?.text ?? "")) return true;
  return findCalls(/^DataLoader$/, program).some((loader) =>
    findOrigins(findArgument(loader, "collate_fn"), program).some(({ node }) => node === definition),
  );
}

/** Returns whether an operation in `functions` has an operand that was put on the GPU by a call outside `moves`. */
function usesOtherGpuValues(functions: SyntaxNode[], moves: SyntaxNode[], program: Program): boolean {
  const inference = {
    program,
    allCallers: true,
    moved: new Set<SyntaxNode>(),
    cache: new Map(moves.map((move) => [move, []])),
  };
  return functions.some(
    (definition) =>
      definition
        .findDescendants("attribute")
        .some(
          (node) =>
            node.getField("object")?.text === "self" &&
            isAlwaysOn("gpu", inferModulePlacements(node, program) ?? inferPlacements(node, inference)),
        ) ||
      definition
        .findDescendants(...OPERATORS)
        .flatMap((operator) => listOperands(operator, program))
        .some((node) =>
          findOrigins(node, program).some(({ chain }) =>
            chain.some((holder) => getMoveTarget(holder, program) === "gpu" && !moves.includes(holder)),
          ),
        ),
  );
}

/** Returns whether each loop over a `DataLoader` moves each of its variables that it reads. */
function movesEveryBatch(program: Program): boolean {
  const loops = program.getNodes("for_statement").flatMap((loop) => loop.getField("body") ?? []);
  const isBatch = (use: SyntaxNode): boolean =>
    findOrigins(use, program, { allCallers: true }).some(({ visits }) =>
      visits.some(({ node, accesses }) => getCalleeLastName(node) === "DataLoader" && accesses[0] === ELEMENT),
    );
  return loops.every((body) => {
    const names = body.parent?.getField("left")?.findDescendants("identifier") ?? [];
    return names.every(({ text }) => {
      const uses = body.findDescendants("identifier").filter((use) => use.text === text && isRead(use));
      const isMoved = uses.some((use) =>
        use.getAncestors().some((node) => getReceiver(node)?.contains(use) && getMoveTarget(node, program) === "gpu"),
      );
      return isMoved || !uses[0] || !isBatch(uses[0]);
    });
  });
}

/** Returns undefined for a move that also converts the dtype. */
function removeMove(call: SyntaxNode): Edit[] | undefined {
  const receiver = getReceiver(call);
  const keyword = findKeywordArgument(call, "device");
  if (!/^(?:to|cuda)$/.test(getCalleeLastName(call))) return keyword && removeMembers([keyword]);
  const hasDtype = findArgument(call, "dtype", 1) !== undefined;
  return receiver && !hasDtype ? [replaceRange(call.source, receiver.end, call.end, "")] : undefined;
}
