import type { Statement } from "../syntax/shell.ts";
import { getTokenText } from "../syntax/shell-tokens.ts";
import { getProgramName } from "./programs.ts";
import type { ShellState } from "./shell-state.ts";

/** Why exit status 0 of a command line does not show that a program in it ran to completion. */
export type StatusMask =
  /** A flag such as `--help` or `--dry-run` makes the program exit without training. */
  | "informational"
  | "submitted"
  | "background"
  /** The status is that of a later command in the pipeline, since `pipefail` is off. */
  | "pipeline"
  /** The status is discarded, or replaced by that of a later command. */
  | "overwritten"
  /** The shell may have skipped the program. */
  | "conditional"
  /** No training program was found in the command line or its scripts. */
  | "unresolved";

/** Returns why a failure of `statements[index]` would not make that list fail, or undefined if it would. */
export function findStatusMask(
  statements: readonly Statement[],
  index: number,
  sourceText: string,
  { errexit, pipefail }: Pick<ShellState, "errexit" | "pipefail">,
): StatusMask | undefined {
  const getOperator = (position: number): string => statements[position]?.next ?? "";
  const getText = (position: number): string => getCommandText(statements[position], sourceText);
  const isPipe = (position: number): boolean => /^\|&?$/.test(getOperator(position));
  let pipelineEnd = index;
  while (isPipe(pipelineEnd)) pipelineEnd += 1;
  let listEnd = pipelineEnd;
  while (isPipe(listEnd) || getOperator(listEnd) === "&&") listEnd += 1;

  if (getOperator(listEnd) === "&" || /^setsid (?!-w|--wait)/.test(getText(index))) {
    const isAwaited = statements.some((_, later) => later > listEnd && /^wait\b/.test(getText(later)));
    return isAwaited ? "overwritten" : "background";
  }
  if (getText(index).startsWith("! ")) return "overwritten";
  if (getOperator(index - 1) === "||") return "conditional";
  if (pipelineEnd > index && !pipefail) return "pipeline";
  if (getOperator(listEnd) === "||") return FAILING_EXIT.test(getText(listEnd + 1)) ? undefined : "overwritten";
  // `errexit` ignores a failure on the left of `&&`.
  if (listEnd >= statements.length - 1 || (errexit && listEnd === pipelineEnd)) return undefined;
  if (getText(index).startsWith("exec ") || /^exit(?: \$\?)?$/.test(getText(listEnd + 1))) return undefined;
  const statusVariable = /^(\w+)=\$\?$/.exec(getText(listEnd + 1))?.[1];
  const exitVariable = /^exit \$\{?(\w+)\}?$/.exec(getText(statements.length - 1))?.[1];
  return statusVariable !== undefined && statusVariable === exitVariable ? undefined : "overwritten";
}

const FAILING_EXIT = /^(?:exit(?: (?:[1-9]\d*|\$\?))?|false)$/;

/** Returns the words of a command, or of the last command in a `{ …; }` group. */
function getCommandText(statement: Statement | undefined, sourceText: string): string {
  if (statement?.type === "command") return statement.tokens.map((token) => getTokenText(sourceText, token)).join(" ");
  const last = statement?.type === "group" ? statement.branches[0]?.body.at(-1) : undefined;
  // After another command, a bare `exit` returns the status of that command.
  const text = last ? getCommandText(last, sourceText) : "";
  return /^exit \d/.test(text) ? text : "";
}

/** Applies the arguments of `set`, or the options of a shell, to `state`. */
export function applyShellOptions(words: readonly string[], state: ShellState): void {
  for (const [index, word] of words.entries()) {
    if (word === "--") return;
    if (!/^[-+][a-z]+$/i.test(word)) continue;
    const optionName = word.endsWith("o") ? words[index + 1] : undefined;
    if (word.includes("e") || optionName === "errexit") state.errexit = word.startsWith("-");
    if (optionName === "pipefail") state.pipefail = word.startsWith("-");
  }
}

const INFORMATIONAL_FLAG =
  /^--(?:help(?:full|short)?|hydra[-_]help|usage|dry[-_]?run|just-print|print[-_]config|fast[-_]dev[-_]run)$/;
/** With a value, these are parameters, as in `--version 2` or `-h 256`. */
const INFORMATIONAL_WITHOUT_VALUE = /^(?:-h|-V|--version|--info)$/;

/** Returns whether `words`, a whole command, asks for help, a version, a configuration dump or a dry run. */
export function isInformational(words: readonly string[]): boolean {
  const isDryRunTool = /^(?:g?make|(?:ba|z)?sh)$/.test(getProgramName(words[0] ?? ""));
  return words.some((word, index) => {
    const [flag = "", inlineValue] = word.replace(/^--trainer\./, "--").split("=", 2);
    const nextWord = words[index + 1];
    const value = inlineValue ?? (nextWord?.startsWith("-") ? undefined : nextWord);
    if (INFORMATIONAL_FLAG.test(flag)) return !/^(?:false|0|no)$/i.test(value ?? "");
    if (INFORMATIONAL_WITHOUT_VALUE.test(flag)) return value === undefined;
    if (flag === "--cfg") return /^(?:job|hydra|all)$/.test(value ?? "");
    return isDryRunTool && flag === "-n" && (index === 1 || words[0]?.endsWith("make"));
  });
}
