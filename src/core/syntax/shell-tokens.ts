/** A word as written, before variables are expanded. All offsets are into the text that was split. */
export interface Token {
  start: number;
  end: number;
  parts: Part[];
  /** The members of an array, after `NAME=`. */
  items?: Token[];
  isUnterminated: boolean;
}

export interface Part {
  start: number;
  end: number;
  /** `$NAME`, `${…}`, `$(…)` or backticks. Anything else is literal text. */
  isExpansion: boolean;
  quoted: boolean;
}

export interface SimpleCommand {
  tokens: Token[];
  redirects: { operator: string; target: Token }[];
  /** The operator that ends it, such as `|`, `&&` or `&`. */
  next: string;
}

/** The limit per command or array. */
export const MAX_WORDS = 1000;

const REDIRECT = /[\d&*]?>[>|&]?|\d?<{1,3}/y;
const SEPARATOR = /&&|;;|\|\||\|&|[|;&\n()]/y;
const BLANK = /[ \t\r]+|[\\`]\r?\n|#[^\n]*/y;
const NAME = /\$(?:env:)?(?:[a-z_]\w*|[\d@*#?$!])/iy;

/** Splits a script, or a bash, zsh, fish or PowerShell command line, into simple commands. */
export function splitCommands(text: string, start = 0, end = text.length): SimpleCommand[] {
  return splitAtOperators(text, start, end).filter(({ tokens, redirects }) => tokens.length + redirects.length > 0);
}

/** Like `splitCommands`, but keeps the empty command between adjacent operators, so that no bracket is lost. */
export function splitAtOperators(text: string, start: number, end: number): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand = { tokens: [], redirects: [], next: "" };
  let redirect: string | undefined;
  let hereDocument: string | undefined;
  for (let offset = start; offset < end;) {
    const blank = matchAt(BLANK, text, offset);
    const operator = blank ? "" : matchAt(REDIRECT, text, offset);
    const separator = blank || operator ? "" : matchAt(SEPARATOR, text, offset);
    if (operator) redirect = operator;
    if (separator) {
      commands.push({ ...command, next: separator });
      command = { tokens: [], redirects: [], next: "" };
      redirect = undefined;
    }
    offset += (blank || operator || separator).length;
    if (separator === "\n" && hereDocument !== undefined) {
      offset = skipPastLine(hereDocument, text, offset);
      hereDocument = undefined;
    }
    if (blank || operator || separator) continue;
    const token = readArrayItems(text, readToken(text, offset, end), end);
    if (redirect === "<<") hereDocument = getTokenText(text, token).replace(/^-/, "");
    if (redirect) command.redirects.push({ operator: redirect, target: token });
    else if (command.tokens.length < MAX_WORDS) command.tokens.push(token);
    redirect = undefined;
    offset = Math.max(token.end, offset + 1);
  }
  return [...commands, command];
}

function readArrayItems(text: string, token: Token, end: number): Token {
  if (!text.startsWith("=(", token.end - 1)) return token;
  const items: Token[] = [];
  let offset = token.end + 1;
  while (offset < end && text[offset] !== ")") {
    const blank = matchAt(BLANK, text, offset);
    const item = blank ? undefined : readToken(text, offset, end);
    if (item && item.end > offset) items.push(item);
    offset = Math.max(offset + 1, item?.end ?? offset + blank.length);
  }
  return { ...token, items, end: Math.min(end, offset + 1), isUnterminated: offset >= end };
}

function skipPastLine(line: string, text: string, start: number): number {
  for (let offset = start; offset < text.length;) {
    const next = text.indexOf("\n", offset) + 1 || text.length;
    if (text.slice(offset, next).trim() === line) return next;
    offset = next;
  }
  return text.length;
}

/** Reads one word. With `toEnd`, blanks and operators belong to it, as inside `${NAME:-…}`. */
export function readToken(text: string, start: number, end: number, toEnd = false): Token {
  const parts: Part[] = [];
  let quote = "";
  let offset = start;
  const consume = (length: number, isExpansion = false, quoted = quote !== ""): void => {
    const last = parts.at(-1);
    if (!isExpansion && last?.end === offset && !last.isExpansion && last.quoted === quoted) last.end += length;
    else parts.push({ start: offset, end: offset + length, isExpansion, quoted });
    offset += length;
  };
  while (offset < end) {
    const char = text.charAt(offset);
    const continuation = quote === "'" ? "" : matchAt(/[\\`]\r?\n/y, text, offset);
    if (!quote && !toEnd && /[\s;&|<>()]/.test(char)) break;
    if (continuation) {
      if (!quote && /\s/.test(text.charAt(offset + continuation.length))) break;
      offset += continuation.length;
    } else if (char === quote || (!quote && (char === '"' || char === "'"))) {
      quote = quote ? "" : char;
      offset += 1;
      if (quote) consume(0);
    } else if (quote === "'") consume(1);
    else if (char === "\\" && (quote ? /["$`\\]/ : /[\s"'$`\\;&|<>()*?#![\]{}]/).test(text.charAt(offset + 1))) {
      // Before any other character a backslash is part of a Windows path.
      offset += 1;
      consume(1, false, true);
    } else {
      const length = getExpansionLength(text, offset, end);
      consume(length || 1, length > 0);
    }
  }
  return { start, end: Math.min(offset, end), parts, isUnterminated: quote !== "" };
}

/** Returns the text of `token` without quotes and without expanding variables. */
export function getTokenText(text: string, token: Token): string {
  return token.parts.map((part) => text.slice(part.start, part.end)).join("");
}

function getExpansionLength(text: string, start: number, end: number): number {
  if (text[start] === "`") {
    const closeBlock = text.indexOf("`", start + 1);
    return closeBlock === -1 || closeBlock >= end ? 0 : closeBlock + 1 - start;
  }
  if (text[start] !== "$") return 0;
  const open = text[start + 1];
  if (open !== "(" && open !== "{") return matchAt(NAME, text, start).length;
  const closeBlock = open === "(" ? ")" : "}";
  for (let offset = start + 1, depth = 0; offset < end; offset += 1) {
    if (text[offset] === open) depth += 1;
    else if (text[offset] === closeBlock && (depth -= 1) === 0) return offset + 1 - start;
  }
  return end - start;
}

function matchAt(sticky: RegExp, text: string, offset: number): string {
  sticky.lastIndex = offset;
  return sticky.exec(text)?.[0] ?? "";
}
