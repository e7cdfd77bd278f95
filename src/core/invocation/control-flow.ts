import type { Block, Command, Statement } from "../syntax/shell.ts";
import { MAX_WORDS, getTokenText, type Token } from "../syntax/shell-tokens.ts";
import { evaluateTest } from "./condition.ts";
import { expandToken, isFullyExpanded, type ShellText } from "./expand.ts";
import { isAssignment } from "./programs.ts";
import { runGetopts } from "./script-options.ts";
import type { ShellState } from "./shell-state.ts";
import { findStatusMask, type StatusMask } from "./status-mask.ts";
import type { ShellWord } from "./word.ts";

/** A script, or a function in one. */
export interface Body {
  source: ShellText;
  statements: Statement[];
}

interface Script {
  source: ShellText;
  state: ShellState;
  functions: Map<string, Body>;
  /** Counts one command. Returns false once the command or depth limit is reached. */
  consumeBudget(): boolean;
  run(words: ShellWord[]): Promise<void>;
}

const MAX_LOOP_VALUES = 4;
const MAX_ITERATION_COUNT = 40;

/** Interprets `statements`. If a condition is not statically known, every branch runs and is marked uncertain. */
export async function walkStatements(statements: Statement[], script: Script): Promise<void> {
  let isReachable: boolean | undefined = true;
  for (const [index, statement] of statements.entries()) {
    if (!script.consumeBudget()) return;
    if (isReachable !== false) {
      const step = (): Promise<void> =>
        statement.type === "command" ? runCommand(statement, script) : walkBlock(statement, script);
      const statusMask = findStatusMask(statements, index, script.source.text, script.state);
      await runWithStatusMask(statusMask, script.state, () => runUncertain(isReachable === undefined, script, step));
    }
    isReachable = statement.type === "command" ? isNextReachable(statement, script) : true;
  }
}

/** `[ … ] && next` is an `if`. Any other command before `&&` is assumed to succeed. */
function isNextReachable(command: Command, script: Script): boolean | undefined {
  const isTest = /^(?:\[\[?|test)$/.test(getText(command.tokens[0], script));
  if (!isTest || (command.next !== "&&" && command.next !== "||")) return true;
  const result = evaluateTest(expandTokens(command.tokens, script));
  return result === undefined ? undefined : result === (command.next === "&&");
}

function runCommand({ tokens, input }: Command, script: Script): Promise<void> {
  for (const token of tokens.filter(({ items }) => items)) {
    const [name = "", isAppend] = getText(token, script).slice(0, -1).split("+");
    const earlier = (isAppend !== undefined && script.state.variables.get(name)) || [];
    script.state.variables.set(name, [...earlier, ...expandTokens(token.items ?? [], script)].slice(0, MAX_WORDS));
  }
  // A scheduler reads a job script from standard input as it reads one that is named.
  const jobScript = input && /^(?:bsub|qsub|sbatch)$/.test(getText(tokens[0], script)) ? [input] : [];
  return script.run(expandTokens([...tokens.filter(({ items }) => !items), ...jobScript], script));
}

async function walkBlock(block: Block, script: Script): Promise<void> {
  const { state, source } = script;
  const { condition = [], body = [] } = block.branches[0] ?? {};
  const name = getText(block.head[0], script);
  const { cwd, errexit, pipefail } = state;
  // Without `errexit`, a loop returns only the status of its last iteration.
  const loopMask = errexit ? undefined : "overwritten";
  switch (block.type) {
    case "if":
      return walkIf(block, script);
    case "case":
      return walkCase(block, script);
    case "function":
      return void script.functions.set(name, { source, statements: body });
    case "for":
      if (block.head.length === 0) return runWithStatusMask(loopMask, state, () => walkStatements(body, script));
      for (const value of expandTokens(block.head.slice(2), script).slice(0, MAX_LOOP_VALUES)) {
        state.variables.set(name, [value]);
        await runWithStatusMask(loopMask, state, () => walkStatements(body, script));
      }
      return;
    case "while":
      return runWithStatusMask(loopMask, state, () => walkWhile(condition, body, script));
    default:
      await walkStatements(body, script);
      if (block.type === "subshell") Object.assign(state, { cwd, errexit, pipefail });
  }
}

/** A loop with a known condition usually parses the script's options. */
async function walkWhile(condition: Statement[], body: Statement[], script: Script): Promise<void> {
  const { state } = script;
  const [program, ...words] = condition[0]?.type === "command" ? expandTokens(condition[0].tokens, script) : [];
  const usesGetopts = program?.text === "getopts";
  for (let iteration = 0; iteration < MAX_ITERATION_COUNT; iteration += 1) {
    const result = usesGetopts ? runGetopts(words, state) : evaluateCondition(condition, script);
    if (result === false) return;
    const before = state.positional.length;
    await runUncertain(result === undefined, script, () => walkStatements(body, script));
    if (!usesGetopts && state.positional.length === before) return;
  }
}

async function walkIf({ branches }: Block, script: Script): Promise<void> {
  let isUndecided = false;
  for (const { condition, body } of branches) {
    const result = condition.length > 0 ? evaluateCondition(condition, script) : true;
    if (result === false) continue;
    if (result === undefined)
      await runWithStatusMask("overwritten", script.state, () => walkStatements(condition, script));
    isUndecided ||= result === undefined;
    await runUncertain(isUndecided, script, () => walkStatements(body, script));
    if (result) return;
  }
}

function walkCase({ head, branches }: Block, script: Script): Promise<void> {
  const words = expandTokens(head, script);
  const allStatements = branches.flatMap(({ body }) => body);
  if (!words.every(isFullyExpanded)) return runUncertain(true, script, () => walkStatements(allStatements, script));
  const text = words[0]?.text ?? "";
  const matchesPattern = (pattern: string): boolean =>
    pattern.endsWith("*") ? text.startsWith(pattern.slice(0, -1)) : pattern === text;
  return walkStatements(branches.find(({ patterns }) => patterns.some(matchesPattern))?.body ?? [], script);
}

/** Evaluates tests joined by `&&` or `||`. One operand can determine the result when the other is unknown. */
function evaluateCondition(condition: Statement[], script: Script): boolean | undefined {
  let result: boolean | undefined;
  let operator = "";
  for (const statement of condition) {
    if (statement.type !== "command") return undefined;
    const own = evaluateTest(expandTokens(statement.tokens, script));
    const decisive = operator === "||";
    if (operator !== "&&" && operator !== "||") result = own;
    else if (result !== decisive) result = own === decisive || own === result ? own : undefined;
    operator = statement.next;
  }
  return result;
}

async function runUncertain(isUncertain: boolean, { state }: Script, body: () => Promise<void>): Promise<void> {
  const before = state.isUncertain;
  state.isUncertain ||= isUncertain;
  await body();
  state.isUncertain = before;
}

/** Runs `body` under `statusMask`, unless an enclosing statement already masks the status. */
export async function runWithStatusMask(
  statusMask: StatusMask | undefined,
  state: ShellState,
  body: () => Promise<void>,
): Promise<void> {
  const outerMask = state.statusMask;
  state.statusMask ??= statusMask;
  await body();
  state.statusMask = outerMask;
}

function expandTokens(tokens: Token[], script: Script): ShellWord[] {
  return tokens
    .flatMap((token) => expandToken(script.source, token, script.state, !isAssignment(getText(token, script))))
    .slice(0, MAX_WORDS);
}

function getText(token: Token | undefined, { source }: Script): string {
  return token ? getTokenText(source.text, token) : "";
}
