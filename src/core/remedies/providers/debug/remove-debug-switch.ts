import { findArgument, getCalleeLastName, findKeywordArgument, getStringValue } from "../../../syntax/python.ts";
import { splitCommands } from "../../../syntax/shell-tokens.ts";
import type { Source, SyntaxNode } from "../../../syntax/syntax-node.ts";
import { isCell } from "../../../workspace/paths.ts";
import { getOffset, createSourceRange, type Edit } from "../../../text/text.ts";
import { removeMembers } from "../../edit/arguments.ts";
import { findLineEnd, getLineRemainder, replaceRange, findLineStart } from "../../edit/splice.ts";
import { removeLines } from "../../edit/statements.ts";
import type { RemedyProvider, RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { DEBUG_COMMENT } from "./debug-variable.ts";
import { findEntryModule, findFirstModule } from "../../analysis/entry.ts";
import { getEnclosingStatement } from "../../analysis/failing-code.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { findEnvironAssignments } from "../../propose/variables.ts";

const DEBUG_ASSIGNMENTS = ["CUDA_LAUNCH_BLOCKING=1", "AMD_SERIALIZE_KERNEL=3", "NCCL_DEBUG=INFO"];
/** The words that can precede a command's program. */
const SHELL_PREFIX_WORD = /^(?:[A-Za-z_]\w*=|(?:export|env|then|else|do|time|nohup)$)/;
const DETAIL = "It only helps to find a fault, and it slows every run that keeps it.";

export const removeDebugSwitch: RemedyProvider = {
  id: "remove-debug-switch",
  description: "Removes a debugging flag from a Python file or shell script",
  preconditions: { omitted: "No other remedy has a change, unless `--remedy` names it", unsafe: "For a failed run" },
  cost: "If the fault comes back, its report will say less.",
  async propose(context) {
    const roots = [...new Set([await findFirstModule(context), await findEntryModule(context)])].filter(
      (root) => !!root,
    );
    // A flag that the user wrote is kept, since it is unrelated to most failures.
    const candidates =
      roots.length > 0 ? roots.flatMap((root) => findPythonRemovals(root, true)) : await findPrefixRemovals(context);
    return candidates.map((proposeRemoval) =>
      addUnconfirmed(
        proposeRemoval,
        "It does not repair this failure, and the flag may still be needed to find its cause.",
      ),
    );
  },
};

/** Without an entry script, the variable is written before the command in a shell script. */
async function findPrefixRemovals({ launch, project }: RemedyContext): Promise<RemedyCandidate[]> {
  const { file, start } = launch.program?.range ?? {};
  const text = file === undefined ? undefined : (await project.read(file))?.text;
  if (file === undefined || text === undefined) return [];
  return findShellRemovals({ path: file, text }).filter(({ edits }) =>
    edits?.some(({ end }) => getOffset(text, end) === start),
  );
}

/** Returns a candidate to remove each debugging variable that a shell script sets, before a command or with `export`. */
export function findShellRemovals(source: Source): RemedyCandidate[] {
  const { path, text } = source;
  return splitCommands(text).flatMap(({ tokens }) => {
    const words = tokens.map(({ start, end }) => text.slice(start, end).replace(/["']/g, ""));
    const programIndex = words.findIndex((word) => !SHELL_PREFIX_WORD.test(word));
    return tokens.slice(0, programIndex === -1 ? undefined : programIndex).flatMap((token, index) => {
      const subject = words[index] ?? "";
      if (!DEBUG_ASSIGNMENTS.includes(subject)) return [];
      const [previous, next] = [tokens[index - 1], tokens[index + 1]];
      const isWholeCommand = !next && (!previous || words[index - 1] === "export");
      const edit = isWholeCommand
        ? removeShellCommand(source, (previous ?? token).start, token.end)
        : replaceRange(source, next ? token.start : (previous?.end ?? token.start), next?.start ?? token.end, "");
      return [
        {
          action: `Take out ${subject}`,
          subject,
          detail: DETAIL,
          edits: [edit],
          setting: createSourceRange(path, text, token.start, token.end),
        },
      ];
    });
  });
}

/** Removes the command's line. A command that shares its line or opens a block becomes `:`, since a block cannot be empty. */
function removeShellCommand(source: Source, start: number, end: number): Edit {
  const { text } = source;
  const [lineStart, lineEnd] = [findLineStart(text, start), findLineEnd(text, end)];
  const hasOwnLine = /^\s*(?:#|$)/.test(text.slice(end, lineEnd)) && text.slice(lineStart, start).trim() === "";
  const [precedingText, followingText] = [text.slice(0, lineStart).trimEnd(), text.slice(lineEnd).trimStart()];
  const isOnlyCommand =
    /(?:\b(?:then|else|do)|[{(])$/.test(precedingText.slice(-6)) &&
    /^(?:(?:fi|else|elif|done)\b|[})#])/.test(followingText);
  if (!hasOwnLine || isOnlyCommand || /[&|\\]$/.test(precedingText)) return replaceRange(source, start, end, ":");
  return replaceRange(source, lineStart, text.indexOf("\n", lineEnd) + 1 || text.length, "");
}

/** Proposes to remove each debugging flag that `root` enables. */
export function findPythonRemovals(root: SyntaxNode, onlyMarked: boolean): RemedyCandidate[] {
  const variables = findEnvironAssignments(root).flatMap(({ name = "", expression }) => {
    const subject = `${name}=${getStringValue(expression)}`;
    return DEBUG_ASSIGNMENTS.includes(subject) ? [{ node: expression, subject }] : [];
  });
  const calls = root.findDescendants("call");
  const anomalies = calls
    .filter(
      (call) => getCalleeLastName(call) === "set_detect_anomaly" && findArgument(call, "mode", 0)?.text === "True",
    )
    .map((node) => ({ node, subject: "anomaly detection" }));
  const keywords = calls.flatMap((call) => (onlyMarked ? [] : (findKeywordArgument(call, "detect_anomaly") ?? [])));
  return [
    ...[...variables, ...anomalies].flatMap(({ node, subject }) => {
      const statement = getEnclosingStatement(node);
      if (statement?.type !== "expression_statement" || (onlyMarked && !hasDebugComment(statement))) return [];
      return proposeRemoval(subject, statement, [removeStatement(statement) ?? []].flat());
    }),
    ...keywords.flatMap((node) =>
      node.text.endsWith("True") ? proposeRemoval(node.text, node, removeMembers([node])) : [],
    ),
  ];
}

function proposeRemoval(subject: string, node: SyntaxNode, edits: RemedyCandidate["edits"]): RemedyCandidate[] {
  return edits?.length ? [{ action: `Take out ${subject}`, subject, detail: DETAIL, edits, setting: node.span }] : [];
}

function hasDebugComment(statement: SyntaxNode): boolean {
  return getLineRemainder(statement).includes(DEBUG_COMMENT);
}

/** Also removes a preceding `import os` that becomes unused, and its blank line. */
function removeStatement(statement: SyntaxNode): ReturnType<typeof removeLines> {
  const siblings = statement.parent?.children ?? [];
  if (siblings.length === 1 && statement.parent?.type === "block") return undefined;
  const above = siblings[siblings.indexOf(statement) - 1];
  const { root, source } = statement;
  const isAdjacent = above && source.text.slice(above.end, statement.start).trim() === "";
  const osUseCount = root.findDescendants("identifier").filter(({ text }) => text === "os").length;
  const importedAgain = siblings.filter(({ text }) => text === "import os").length > 1;
  const isImportUnused =
    isAdjacent && above.text === "import os" && (importedAgain || (osUseCount === 2 && !isCell(source.path)));
  return removeLines(isImportUnused ? above : statement, statement);
}
