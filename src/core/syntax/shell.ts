import { splitAtOperators, getTokenText, type SimpleCommand, type Token } from "./shell-tokens.ts";

export type Statement = Command | Block;

export interface Command {
  type: "command";
  tokens: Token[];
  /** The file that `<` redirects to its standard input. */
  input?: Token;
  /** The operator after it, such as `&&`. */
  next: string;
}

export interface Block {
  type: "if" | "case" | "for" | "while" | "function" | "group" | "subshell";
  /** The words after the keyword: a loop's variable, `in` and values, a `case`'s subject, a function's name. */
  head: Token[];
  branches: Branch[];
  /** The operator after its closing keyword or bracket. */
  next?: string;
}

interface Branch {
  /** Empty for `else`. */
  condition: Statement[];
  patterns: string[];
  /** All of a `case` branch's patterns have been read. */
  isComplete?: boolean;
  body: Statement[];
}

interface OpenBlock {
  block: Block;
  /** The list that receives the next statement. Undefined while a `case` expects patterns. */
  target?: Statement[];
}

const MAX_NESTING = 50;
const CLOSERS: Record<string, Block["type"][]> = {
  fi: ["if"],
  esac: ["case"],
  done: ["for", "while"],
  "}": ["group", "function"],
  ")": ["subshell"],
};

/**
 * Reads the structure of a shell script, and counts its unbalanced quotes and blocks. tree-sitter's bash grammar is not
 * used: V8 spends a second and 60 MB compiling it after its first parse, and it misreads Windows paths.
 */
export function parseShell(text: string, start = 0): { statements: Statement[]; errors: number } {
  const statements: Statement[] = [];
  const reader: Reader = { text, open: [], statements, errors: 0 };
  const commands = splitAtOperators(text, start, text.length);
  for (let index = 0; index < commands.length; index += 1) {
    const command = commands[index] as SimpleCommand;
    reader.errors += command.tokens.filter((token) => token.isUnterminated).length;
    const isDefinition =
      command.next === "(" && commands[index + 1]?.next === ")" && commands[index + 1]?.tokens.length === 0;
    if (isDefinition) {
      reader.functionName = command.tokens.slice(-1);
      index += 1;
    } else readCommand(command, reader);
  }
  return { statements, errors: reader.errors + reader.open.length };
}

interface Reader {
  text: string;
  open: OpenBlock[];
  statements: Statement[];
  errors: number;
  /** The name of the function whose `{` comes next. */
  functionName?: Token[];
  /** The block that was just closed, whose operator comes next. */
  closed?: Block;
}

function readCommand({ tokens, redirects, next }: SimpleCommand, reader: Reader): void {
  let rest = tokens;
  for (let used; (used = readKeyword(rest, reader)) > 0;) rest = rest.slice(used);
  if (reader.closed) reader.closed.next = next;
  reader.closed = undefined;
  const top = reader.open.at(-1);
  if (top && !top.target) return readPatterns(rest, next, top, reader);
  const input = redirects.find(({ operator }) => operator === "<")?.target;
  if (rest.length > 0)
    (top?.target ?? reader.statements).push({ type: "command", tokens: rest, next, ...(input && { input }) });
  if (next === "(") openBlock("subshell", [], reader);
  else if (next === ")") closeBlock(")", reader);
  else if (next === ";;" && top?.block.type === "case") top.target = undefined;
}

/** Handles a reserved word at the start of `tokens`, and returns the number of tokens consumed. */
function readKeyword(tokens: Token[], reader: Reader): number {
  const [first, ...rest] = tokens;
  const word = first ? reader.text.slice(first.start, first.end) : "";
  const top = reader.open.at(-1);
  const branch = top?.block.branches.at(-1);
  if (top && !top.target && word !== "esac") return 0;
  if (Object.hasOwn(CLOSERS, word)) closeBlock(word, reader);
  else if (word === "if" || word === "while" || word === "until") openBlock(word === "if" ? "if" : "while", [], reader);
  else if ((word === "then" || word === "do") && top) top.target = branch?.body;
  else if ((word === "elif" || word === "else") && top)
    top.target = addBranch(top.block)[word === "else" ? "body" : "condition"];
  else if (word === "{") openBlock(reader.functionName ? "function" : "group", reader.functionName ?? [], reader);
  else if (word === "function") return (reader.functionName = rest.slice(0, 1)).length + 1;
  else if (word === "for") return openBlock("for", rest, reader) + rest.length;
  else if (word === "case") return openBlock("case", rest.slice(0, 1), reader) + 2;
  else return 0;
  return 1;
}

function readPatterns(tokens: Token[], next: string, top: OpenBlock, { text }: Reader): void {
  if (tokens.length === 0) return;
  const last = top.block.branches.at(-1);
  const branch = last && last.body.length === 0 && !last.isComplete ? last : addBranch(top.block);
  branch.patterns.push(...tokens.map((token) => getTokenText(text, token)));
  branch.isComplete = next === ")";
  if (branch.isComplete) top.target = branch.body;
}

function openBlock(type: Block["type"], head: Token[], reader: Reader): 1 {
  const block: Block = { type, head, branches: [] };
  const { condition, body } = addBranch(block);
  // A block that is nested too deeply is read but not kept, since its readers recurse.
  if (reader.open.length < MAX_NESTING) (reader.open.at(-1)?.target ?? reader.statements).push(block);
  reader.open.push({
    block,
    target: type === "case" ? undefined : type === "if" || type === "while" ? condition : body,
  });
  reader.functionName = undefined;
  return 1;
}

function closeBlock(word: string, reader: Reader): void {
  const type = reader.open.at(-1)?.block.type;
  if (type && CLOSERS[word]?.includes(type)) reader.closed = reader.open.pop()?.block;
  else reader.errors += 1;
}

function addBranch(block: Block): Branch {
  const branch = { condition: [], patterns: [], body: [] };
  block.branches.push(branch);
  return branch;
}
