import { findBindings } from "../../../resolve/flow/bindings.ts";
import { findCallers } from "../../../resolve/flow/origins.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { canAlias, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getMethods, getOwnerClass } from "../../../resolve/python/definitions.ts";
import { getArguments, getCalleeLastName } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { listModules } from "../../analysis/layers.ts";
import { insertLinesAbove, insertText } from "../../edit/splice.ts";
import { findReads } from "../tensor/references.ts";

const PRIMARY_EXPRESSIONS = ["identifier", "attribute", "subscript", "call", "parenthesized_expression"];

/** Returns the edits that apply the method call `suffix` to the input of the module that `invocation` runs, on every path. */
export function convertModuleInput(invocation: SyntaxNode, suffix: string, program: Program, depth = 0): Edit[] {
  const input = getInput(invocation);
  if (!input) return [];
  const method = invocation.findAncestor("function_definition");
  if (method?.getField("name")?.text !== "forward") {
    const module = invocation.getField("function");
    return program
      .getNodes("call")
      .filter((call) => call === invocation || canAlias(call.getField("function"), module, program))
      .flatMap((call) => getInput(call) ?? [])
      .filter(
        (other) => other === input || !/\.(?:permute|transpose|unsqueeze|expand|repeat|flatten)\(/.test(other.text),
      )
      .flatMap((other) => (isLossTarget(other) ? reassign(other, suffix) : appendSuffix(other, suffix)));
  }
  const { parameter, writes } = input.type === "identifier" ? findBindings(input, program) : { writes: [] };
  const isReconstructed = findCallers(method, program).some((call) => isLossTarget(getInput(call)));
  if (parameter && (isReconstructed || isReusedBlock(method, program))) {
    const className = getOwnerClass(method)?.getField("name")?.text;
    const startsWithBlock = (call: SyntaxNode): boolean =>
      listModules(call.getField("function"), program)
        .slice(0, 1)
        .some((module) => getCalleeName(module, program) === className);
    const caller = program.getNodes("call").find((call) => isOnStack(call, program) && startsWithBlock(call));
    return caller && depth < 4 ? convertModuleInput(caller, suffix, program, depth + 1) : [];
  }
  // Parallel branches and residual connections read the same tensor.

  const binding = writes[0]?.node.findDescendants("identifier").find(({ text }) => text === input.text);
  const target = binding ?? parameter?.findDescendants("identifier")[0];
  const hasOtherReads =
    !!invocation.findAncestor("list_comprehension", "generator_expression") ||
    (target && findReads(target, program).some((read) => read.start > input.start));
  if (!hasOtherReads || input.type !== "identifier") return appendSuffix(input, suffix);
  // The conversion must run once, so it precedes each loop that does not assign the variable.
  const first = invocation
    .getAncestors()
    .findLast((node) => node.type === "for_statement" && method.contains(node) && !(target && node.contains(target)));
  return reassign(input, suffix, first);
}

/** Returns the edits that append the method call `suffix` to `expression`, with parentheses where it needs them. */
export function appendSuffix({ source, start, end, type }: SyntaxNode, suffix: string): Edit[] {
  if (PRIMARY_EXPRESSIONS.includes(type)) return [insertText(source, end, suffix)];
  return [insertText(source, start, "("), insertText(source, end, `)${suffix}`)];
}

/** Returns whether a loss reads the variable `input` too, as an autoencoder's does. */
function isLossTarget(input: SyntaxNode | undefined): boolean {
  const calls = input?.type === "identifier" ? (input.findAncestor("block") ?? input.root).findDescendants("call") : [];
  return calls.some(
    (call) => /loss|criterion/i.test(getCalleeLastName(call)) && getArguments(call)[1]?.text === input?.text,
  );
}

/** Returns the edits that apply `suffix` to `variable` in a new statement before `statement`. */
function reassign(variable: SyntaxNode, suffix: string, statement = getEnclosingStatement(variable)): Edit[] {
  const line = `${variable.text} = ${variable.text}${suffix}`;
  return statement ? [insertLinesAbove(variable.source, statement.start, [line])] : [];
}

function getInput(invocation: SyntaxNode): SyntaxNode | undefined {
  const [first] = getArguments(invocation);
  return first?.type.endsWith("_splat")
    ? undefined
    : first?.type === "keyword_argument"
      ? first.getField("value")
      : first;
}

/** Returns whether the class of `method` is constructed more than once, so that its other instances get valid input. */
function isReusedBlock(method: SyntaxNode, program: Program): boolean {
  const owner = getOwnerClass(method);
  const calls = (owner ? getMethods(owner, "__init__") : []).flatMap((one) => findCallers(one, program));
  return calls.length > 1 || calls.some((call) => call.findAncestor("for_statement", "list_comprehension"));
}
