import type { ArgumentResume } from "../../frameworks/framework.ts";
import { FRAMEWORKS } from "../../frameworks/index.ts";
import { removeMembers, setArgument } from "../edit/arguments.ts";
import { quoteString, replaceNode } from "../edit/splice.ts";
import { ensureImport } from "../edit/statements.ts";
import type { RemedyCandidate } from "../model/provider.ts";
import { getAccessPath } from "../../resolve/python/literals.ts";
import { findOptions } from "../../resolve/python/options.ts";
import type { InvocationContext } from "../../resolve/model/invocation-context.ts";
import { findFilesContaining } from "../../resolve/model/source-files.ts";
import { findArgument, getCalleeLastName, getLiteralValue, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { resolve } from "../../workspace/paths.ts";
import type { ResumeTarget } from "../../checkpoints/checkpointing.ts";
import { appendArguments, getFlagName, passFlag, passBooleanFlag, type Resumption } from "./resume-flag.ts";

const RESUME_PARAMETERS = FRAMEWORKS.flatMap(({ checkpoints }) =>
  checkpoints && "parameter" in checkpoints.resume ? [checkpoints.resume.parameter] : [],
);

/** Makes `call` receive the path of `target`: through the option that feeds the parameter, or else by an edit. */
export async function resumeWithArgument(
  call: SyntaxNode,
  { parameter: name, position }: ArgumentResume,
  target: ResumeTarget,
  run: InvocationContext,
): Promise<Resumption> {
  if (target.hasOptimizerState === false) return { obstacle: "The checkpoint contains no optimizer state." };
  if (isCalledRepeatedly(call)) {
    return { obstacle: "The program trains in a loop, so every iteration would resume from the same checkpoint." };
  }
  const argument = findArgument(call, name, position);
  const guarded = parseGuardedPath(argument);
  const literal = getLiteralValue(argument) ?? guarded?.path;
  if (typeof literal === "string" && resolve(run.invocation.cwd, literal) === target.path) return { change: {} };
  if (argument && literal === undefined && argument.type !== "none") return resumeWithSource(argument, target, run);
  // Once the checkpoint has been deleted, as in a fresh clone, the program behaves as it did before the edit.
  const fallback = (guarded?.fallback ?? argument)?.text ?? "None";
  const path = quoteString(target.label, call);
  const edits = setArgument(call, name, `${path} if os.path.exists(${path}) else ${fallback}`, position);
  if (edits.length === 0) return { obstacle: `To resume, pass the checkpoint as \`${name}\`.` };
  return { change: { edits: [...edits, ...ensureImport(call, "os")] } };
}

/** Returns a change that restores each call in `root` to which `resumeWithArgument` added a checkpoint. */
export function findResumeRemovals(root: SyntaxNode): RemedyCandidate[] {
  return root.findDescendants("keyword_argument").flatMap((keyword) => {
    const value = keyword.getField("value");
    const guarded = RESUME_PARAMETERS.includes(keyword.getField("name")?.text ?? "")
      ? parseGuardedPath(value)
      : undefined;
    if (!value || !guarded) return [];
    const { path, fallback } = guarded;
    const edits = fallback.type === "none" ? removeMembers([keyword]) : [replaceNode(value, fallback.text)];
    const detail = "Every run resumes from this checkpoint while it exists.";
    return [{ action: `Stop resuming from ${path}`, detail, edits, setting: keyword.span }];
  });
}

/** Parses the expression that `resumeWithArgument` writes. */
function parseGuardedPath(argument: SyntaxNode | undefined): { path: string; fallback: SyntaxNode } | undefined {
  const [value, condition, fallback] = argument?.type === "conditional_expression" ? argument.children : [];
  const path = getStringValue(value);
  const isGuard = condition?.text === `os.path.exists(${value?.text})`;
  return isGuard && fallback && path !== undefined ? { path, fallback } : undefined;
}

/** Returns whether `call` is in a loop, or in a function that its file calls in a loop or passes to a search. */
function isCalledRepeatedly(call: SyntaxNode): boolean {
  const isInLoop = (node: SyntaxNode): boolean =>
    node.findAncestor("for_statement", "while_statement", "list_comprehension") !== undefined;
  const functionName = call.findAncestor("function_definition")?.getField("name")?.text;
  const isRepeatedUse = (node: SyntaxNode): boolean =>
    node.text === functionName &&
    (node.fieldName === "function"
      ? isInLoop(node)
      : /^(?:optimize|agent|map)$/.test(getCalleeLastName(node.findAncestor("call") ?? node)));
  return isInLoop(call) || call.root.findDescendants("identifier").some(isRepeatedUse);
}

async function resumeWithSource(
  argument: SyntaxNode,
  target: ResumeTarget,
  run: InvocationContext,
): Promise<Resumption> {
  const source = argument.type === "boolean_operator" ? (argument.getField("left") ?? argument) : argument;
  const isGetCall = source.type === "call" && getCalleeLastName(source) === "get";
  const keys = (isGetCall ? ["", getStringValue(findArgument(source, "key", 0)) ?? ""] : getAccessPath(source)) ?? [];
  const [option] = await findOptions(keys.at(-1) ?? "", run, argument);
  if (option?.flags.length) {
    return option.stores
      ? passBooleanFlag(getFlagName(option), target, run)
      : passFlag(getFlagName(option), target.label, run);
  }
  if (keys.length > 1 && (await findFilesContaining("hydra.main", run)).length > 0) {
    // `++` overrides or adds the key. The quotes are Hydra's own, for the `=` in Lightning's file names.
    return appendArguments([`++${keys.slice(1).join(".")}="${target.label}"`], run);
  }
  return { obstacle: `To resume, set \`${argument.text.split("\n", 1)[0]}\` to the checkpoint.` };
}
