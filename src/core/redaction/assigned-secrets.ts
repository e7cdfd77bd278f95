import { classifyName, consistsOfWords, type NameSensitivity } from "./secret-names.ts";
import { matchAt, type SensitiveRange } from "./sensitive-range.ts";

const MAX_NAME_LENGTH = 120;
const MAX_STRING_COUNT = 20;

/** What can stand between a name and its value, most specific first. */
const SEPARATORS = [
  // A default: `"--api-key", type=str, default=`, `token: str = field(default=`.
  [
    "literal",
    /(?:["'],|: [\w[\] |]{1,30}= ?[\w.]{1,30}\()\s{0,40}(?:[^\s()=]{1,40}=[^\n()=]{1,80},\s{1,40}|["']-[\w-]{1,30}["'], ){0,4}default ?= ?/y,
  ],
  // A fallback: `getenv("API_KEY") or`.
  ["literal", /["']\) or /y],
  // A type annotation, or a comparison.
  ["literal", /: ?[\w.[\]| ]{1,40} = |["'\]]{0,2} ?[=!]= ?/y],
  // A record: `name: API_KEY`, then `value:`.
  ["assignment", /["':,]{0,2}\s{1,40}["']?[Vv]alue["']? ?[:=] ?/y],
  // A YAML block scalar.
  ["assignment", /: [|>][+-]?\r?\n[ \t]{1,40}/y],
  ["assignment", /\\{0,3}["']?\]?[ \t]{0,60}(?::-|[:?+]?=>?|:(?!:))[ \t]{0,60}/y],
  // A table: `api_key ..... value`, `│ api_key │ value │`.
  ["assignment", / {1,60}(?:\.{3,100}|[│|]) {1,60}/y],
  // The next element: `"--api-key", "value"`, `setdefault("API_KEY", "value")`.
  ["element", /\\?["'],\s{0,60}/y],
  ["argument", /["']?(?:[ \t]{0,60}\\\r?\n[ \t]{0,60}|[ \t]{1,60}|\r?\n[ \t]{0,60}(?:- )?|>(?=[^\s<]{1,400}<\/)|,)/y],
] as const;
type Syntax = (typeof SEPARATORS)[number][0];

/** An unterminated string ends with its line, as in a truncated excerpt. */
const STRING =
  /[bfru]{0,2}(?:(?<triple>"""|''')(?<block>[\s\S]{0,4000}?)(?:\k<triple>|$)|\\+["'](?<escaped>[^\\\n]*)(?:\\+["'])?|"(?<double>(?:[^"\\\n]|\\.)*)"?|'(?<single>(?:[^'\\\n]|\\.)*)'?)/dy;
/** `(`, `[`, or a call that wraps a literal, and any variables before the first string. */
const GROUP_START = /(?:(?:[\w.]{0,30}(?:Secret\w{0,10}|Auth|Credentials?)|str)?\(|\[)\s{0,60}(?:[\w.]{1,40}, ?){0,2}/y;
/** An expression up to its fallback literal: `os.getenv("NAME", `, `args.value or `. */
const FALLBACK_START =
  /(?:[\w.]{0,40}get(?:env)?\([^\n,()]{1,80}, ?(?:default=)?|[\w.][^\n#]{0,120}? (?:or|else) )(?=["'])/y;
const STRING_GAP = /,?\s{0,60}/y;
const BARE_VALUE =
  /(?:(?:Bearer|Basic|Token) )?(?<value>[^\s"'`\\([{|│](?:(?![&;,][\w.-]{1,40}=|<\/)[^\s"'`]){0,1000})/dy;
/** A variable reference, an existing placeholder, a tokenizer's special token, or a file. */
const NOT_A_SECRET =
  /^(?:\$[A-Z_]+$|\$[a-z_]+(?:$|\/)|\$[({]|%\w+%$|(?:Bearer |Basic |Token )?(?:\{[^}]*\}+|<[^>]*>|\$[A-Z_]+)$|\[[A-Z]+\]$|[*?.…]*$|__REDACTED__$|(?:~|\.{0,2})(?:\/[a-z._-][\w.-]*)+\/?$)/;
const KEYWORD = /^(?:none|null|nil|true|false|yes|no|on|off|auto|str|bytes|int|bool|optional|lambda|not|await)$/i;

/** Returns the literal values that `text` assigns to names such as `API_KEY`, in source, configuration and commands. */
export function findAssignedSecrets(text: string): SensitiveRange[] {
  const ranges: SensitiveRange[] = [];
  let scannedOffset = 0;
  for (const { 0: name, index } of text.matchAll(/[\w.-]+/g)) {
    const sensitivity = index >= scannedOffset && name.length <= MAX_NAME_LENGTH && classifyName(name);
    if (!sensitivity) continue;
    for (const [syntax, pattern] of SEPARATORS) {
      const separator = matchAt(pattern, text, index + name.length)?.[0];
      if (separator === undefined) continue;
      const assignment = { name, nameOffset: index, sensitivity, syntax, separator };
      const values = findValues(text, index + name.length + separator.length, assignment);
      ranges.push(...values);
      scannedOffset = values.at(-1)?.end ?? scannedOffset;
      break;
    }
  }
  return ranges;
}

/** Returns true if the literal `value` is a secret under a name of the given `sensitivity`. */
export function isSecretValue(value: string, sensitivity: NameSensitivity): boolean {
  if (NOT_A_SECRET.test(value) || KEYWORD.test(value)) return false;
  if (sensitivity === "password") return true;
  if (/^-?[\d.]{1,8}$/.test(value)) return false;
  if (sensitivity === "ambiguous" && /\{[a-z_][\w.]{0,60}\}/.test(value)) return false;
  if (!consistsOfWords(value)) return value.length >= (sensitivity === "credential" ? 3 : 6);
  // The keys of mappings are short, or snake_case, or paths.
  return sensitivity === "credential" ? value.length >= 6 : /^[^\s_./]{12,}$/.test(value);
}

interface Assignment {
  name: string;
  nameOffset: number;
  sensitivity: NameSensitivity;
  syntax: Syntax;
  separator: string;
}

function findValues(text: string, offset: number, assignment: Assignment): SensitiveRange[] {
  const { name, syntax, separator } = assignment;
  const isFlag = name.startsWith("-");
  // Without an operator, the next word may be prose or an unrelated element.
  const isLoose = !isFlag && (syntax === "argument" || (syntax === "element" && !/[A-Z]_[A-Z]/.test(name)));
  if (isLoose && (separator.includes("\n") || (syntax === "argument" && /["']/.test(separator)))) return [];
  const groupStart = syntax === "argument" ? undefined : matchAt(GROUP_START, text, offset)?.[0];
  const isAuthPair = groupStart !== undefined && /auth$/i.test(name);
  const sensitivity = isAuthPair ? "password" : isLoose ? "ambiguous" : assignment.sensitivity;
  const isSequence = groupStart !== undefined || separator === " = ";
  const strings = findStrings(text, offset + (groupStart?.length ?? 0), isSequence ? MAX_STRING_COUNT : 1);
  if (strings.length > 0) {
    return strings.filter(({ start, end }) => {
      const value = text.slice(start, end);
      const isNextName = syntax === "element" && /^(?:--?[a-z][a-z_-]*|[A-Z]+(?:_[A-Z]+)+)$/.test(value);
      // In a message such as `Unknown key: 'segmentation'`, a word is the name of a mapping's key.
      const isMappingKey = /^key$/i.test(name) && !separator.includes("=") && consistsOfWords(value);
      return !isNextName && !isMappingKey && isSecretValue(value, sensitivity);
    });
  }
  const isEmpty = /^= +$/.test(separator) && matchAt(/\w{1,40}=/y, text, offset) !== null;
  if (syntax === "literal" || syntax === "element" || isEmpty || (isLoose && /^key$/i.test(name))) return [];
  const fallback = syntax === "assignment" && sensitivity !== "ambiguous" && matchAt(FALLBACK_START, text, offset);
  const range = fallback
    ? findStrings(text, offset + fallback[0].length, 1)[0]
    : findBareValue(text, offset, assignment);
  if (!range) return [];
  const value = text.slice(range.start, range.end);
  if (isLoose && !/^(?=.*\d)(?=.*[a-z])[\w+/=!@#$%-]{8,}$/i.test(value)) return [];
  return isSecretValue(value, sensitivity) ? [range] : [];
}

/** Returns the contents of up to `maximumCount` consecutive string literals at `offset`. */
function findStrings(text: string, offset: number, maximumCount: number): SensitiveRange[] {
  const ranges: SensitiveRange[] = [];
  let position = offset;
  while (ranges.length < maximumCount) {
    const match = matchAt(STRING, text, position);
    const { block, escaped, double, single } = match?.indices?.groups ?? {};
    const [start, end] = block ?? escaped ?? double ?? single ?? [];
    if (!match || start === undefined || end === undefined) break;
    ranges.push({ start, end });
    position += match[0].length;
    position += matchAt(STRING_GAP, text, position)?.[0].length ?? 0;
  }
  return ranges;
}

/** Returns the unquoted value at `offset`, unless it is an expression, prose or the next flag. */
function findBareValue(text: string, offset: number, assignment: Assignment): SensitiveRange | undefined {
  const { name, nameOffset, sensitivity, syntax, separator } = assignment;
  const [start, wordEnd] = matchAt(BARE_VALUE, text, offset)?.indices?.groups?.value ?? [];
  if (start === undefined || wordEnd === undefined) return undefined;
  const word = text.slice(start, wordEnd);
  const value = word.slice(0, word.search(/[,;:)\]}]{0,8}$/));
  const range = { start, end: start + value.length };
  if (name.startsWith("-")) return syntax === "argument" && /^[-&<>]/.test(value) ? undefined : range;
  if (isExpression(word, value, assignment, text)) return undefined;
  const remainder = matchAt(/(?: [^\s#=:,]{1,40}(?!\S)){0,12}/y, text, wordEnd)?.[0] ?? "";
  if (separator === "=" || syntax === "argument" || remainder === "") return range;
  // An unquoted YAML or INI value extends to the end of its line.
  const isLineStart = /(?:^|\n)[ \t+-]*$/.test(text.slice(Math.max(0, nameOffset - 40), nameOffset));
  if (isLineStart && sensitivity === "password") return { start, end: wordEnd + remainder.length };
  return /^[A-Z]?[a-z]+[,.]?$/.test(word) ? undefined : range;
}

function isExpression(word: string, value: string, { name, nameOffset, separator }: Assignment, text: string): boolean {
  const [, reference, bracket] = /^([a-z_][\w.]*)([([]|\)[.[)])?/i.exec(word) ?? [];
  if (reference === undefined || !consistsOfWords(reference)) return false;
  if (bracket) return true;
  if (reference !== value) return false;
  if (reference.includes(".")) return !/\d/.test(reference);
  // `NAME=word` is a shell assignment, and `name: word` is YAML.
  if (separator === "=" ? name === name.toUpperCase() : /^ *:/.test(separator)) return false;
  const isArgument = /^[,)}]/.test(word.slice(value.length));
  // INI keys are neither indented nor subscripts.
  const isStatement =
    /\] ?=/.test(separator) || (separator === " = " && text.slice(Math.max(0, nameOffset - 4), nameOffset) === "    ");
  return !/\d/.test(reference) && (isArgument || isStatement || classifyName(reference) !== undefined);
}
