import { COLLECTIVE_NAME, RANK_CONDITION } from "../../../frameworks/pytorch.ts";
import { parsePython } from "../../../syntax/parse.ts";
import { getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { RemedyContext } from "../../model/provider.ts";
import { findFailingCalls } from "../../analysis/failing-code.ts";

const LOGGING_CALL = /^(?:print|log|info|debug|warning|add_scalar|item|format|set_postfix|update)$/;

/** Returns whether the log or the source shows that the ranks do not make the same collective calls. */
export async function areRanksDesynchronized(context: RemedyContext): Promise<boolean> {
  const { stacks, symptoms, kind } = context.incident;
  // A rank that only lost its connection was not waiting, so its position says nothing.
  const waiting = [stacks[0], ...symptoms.filter((symptom) => symptom.kind === kind)];
  const names = waiting.flatMap((stack) => {
    const frame = stack?.frames.find(
      ({ path, name = "" }) => path.endsWith("distributed_c10d.py") && COLLECTIVE_NAME.test(name),
    );
    return frame?.name ?? [];
  });
  if (new Set(names).size > 1) return true;
  return (await findFailingCalls(context, isCollective)).some(isUnmatchedCollective);
}

/** Returns whether a function on the stack has work that only some ranks do, before or beside the waiting line. */
export async function hasRankLocalWork({ query, project }: RemedyContext): Promise<boolean> {
  for (const { file, line } of query.frames ?? []) {
    const statements = (await parsePython(file, project))?.findDescendants("if_statement") ?? [];
    const found = statements.filter(selectsRanks).some((statement) => {
      const { start, end } = (statement.findAncestor("function_definition") ?? statement.root).span;
      const loop = statement.findAncestor("for_statement", "while_statement")?.span;
      const precedes = statement.span.start.line <= line || (loop !== undefined && loop.start.line <= line);
      const calls = statement
        .findDescendants("call")
        .filter((call) => !statement.getField("condition")?.contains(call));
      return (
        start.line <= line &&
        line <= end.line &&
        precedes &&
        calls.some((call) => !isCollective(call) && !LOGGING_CALL.test(getCalleeLastName(call)))
      );
    });
    if (found) return true;
  }
  return false;
}

function isCollective(call: SyntaxNode): boolean {
  return COLLECTIVE_NAME.test(getCalleeLastName(call));
}

function selectsRanks(statement: SyntaxNode): boolean {
  return RANK_CONDITION.test(statement.getField("condition")?.text ?? "");
}

/** Returns whether only some ranks execute `call`, and no other rank-dependent branch of its file has a counterpart. */
function isUnmatchedCollective(call: SyntaxNode): boolean {
  const conditional = call.root
    .findDescendants("call")
    .filter(
      (other) => getCalleeLastName(other) === getCalleeLastName(call) && other.getAncestors().some(isRankComparison),
    );
  return conditional.length === 1 && conditional[0] === call && !call.text.includes("group=");
}

/** `rank != -1` and `rank >= 0` only test for a distributed run, and hold on every rank. */
function isRankComparison(node: SyntaxNode): boolean {
  return (
    node.type === "if_statement" && selectsRanks(node) && !/-1|>= ?0|None/.test(node.getField("condition")?.text ?? "")
  );
}
