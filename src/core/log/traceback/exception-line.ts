export interface ExceptionLine {
  type: string;
  message: string;
  /** Two processes that print at once produce `KeyErrorKeyError: : 1212`. */
  copies: number;
}

/** Parses `Type: message` or a lone `Type`. Other text has that form too, so callers must check the name. */
export function parseExceptionLine(text: string): ExceptionLine | undefined {
  const plain = stripMarkdown(text.trim());
  const match = TYPE.exec(plain);
  if (!match) return undefined;
  const [whole, name = ""] = match;
  const type = findRepeatedUnit(name);
  const copies = name.length / type.length;
  const message = stripRepeatedTypes(plain.slice(whole.length), type);
  return { type, message: copies > 1 ? findRepeatedUnit(message) : message, copies };
}

/** Finds an exception behind other text: a prefix that was not recognised, or another process's half line. */
export function findExceptionLine(text: string): ExceptionLine | undefined {
  const end = text.search(/(?:Error|Exception): (?!#)/);
  if (end === -1 || /\b(?:except|raise) /.test(text.slice(0, end))) return undefined;
  return parseExceptionLine(text.slice(findNameStart(text, end)));
}

/** Returns the start of the dotted name that extends to `offset`. */
export function findNameStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && offset - start < MAX_NAME_LENGTH && /[\w.]/.test(text.charAt(start - 1))) start -= 1;
  return start;
}

/** Returns whether `type` is unambiguously an exception name. */
export function isExceptionName(type: string): boolean {
  return /(?:Error|Exception|ExceptionGroup|KeyboardInterrupt|SystemExit|StopIteration)(?:\([\w.]+\))?$/.test(type);
}

/** Returns whether `type` may be a class, such as `_queue.Empty`, `cv2.error` or `OutOfResources`. */
export function isClassName(type: string): boolean {
  if (type.includes(".")) return /\.(?:_?[A-Z]\w*|\w*error|timeout)$/.test(type) && !type.startsWith("self.");
  return /^_?[A-Z]+[a-z]+[A-Z]/.test(type);
}

const MAX_NAME_LENGTH = 200;
const TYPE = /^([a-z_][\w.<>]{0,200}(?:\([\w.]{1,100}Error\)|\(\w{1,60}\)(?=: ray::))?)(?::(?!:)|：|$)/i;

function stripMarkdown(text: string): string {
  const mark = /^(?:\*\*|`{1,3})/.exec(text)?.[0];
  return mark ? text.slice(mark.length).replace(mark, "") : text;
}

/** More processes produce `KeyError: KeyErrorKeyError: : text`. */
function stripRepeatedTypes(message: string, type: string): string {
  let rest = message.replace(/^[: ]+/, "");
  while (rest.startsWith(type) && /^[:A-Z]/.test(rest.slice(type.length))) {
    rest = rest.slice(type.length).replace(/^[: ]+/, "");
  }
  return rest;
}

function findRepeatedUnit(text: string): string {
  return text.slice(0, (text + text).indexOf(text, 1));
}
