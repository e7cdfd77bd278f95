import type { ParsedException } from "../log/traceback/exception.ts";
import { formatException } from "./occurrence.ts";

const MAX_COMPARED_LENGTH = 400;
const EXIT_STATUS = /(?:code|status|[Ss]ignal)[ :=]{1,5}-?\d+/g;

/** Returns a key that is equal for lines that differ only in ranks, process ids, addresses, sizes and times. */
export function computeLineFingerprint(text: string): string {
  // A progress bar or a logger's prefix can fill the start of a line, so its end is compared too.
  const compared =
    text.length > 2 * MAX_COMPARED_LENGTH
      ? text.slice(0, MAX_COMPARED_LENGTH) + text.slice(-MAX_COMPARED_LENGTH)
      : text;
  return compared.replace(/0x[\da-f]+|\d+/g, "#") + (compared.match(EXIT_STATUS)?.join() ?? "");
}

/** Returns a key that is equal for repeats of `failure`, on any rank. */
export function computeExceptionFingerprint(failure: ParsedException): string {
  let root = failure;
  while (root.earlier) root = root.earlier.failure;
  const frame = root.frames.at(-1);
  const location = `${frame?.path}:${frame?.line}:${root.frames.length}:${failure.frames.length}`;
  return `${location} ${failure.ending} ${failure.type} ${computeLineFingerprint(getFirstMessageLine(root))}`;
}

/** Returns the first non-empty line of the formatted exception. */
export function getFirstMessageLine(failure: ParsedException): string {
  const text = formatException({ ...failure, message: failure.message.slice(0, 2 * MAX_COMPARED_LENGTH).trimStart() });
  return text.split("\n", 1)[0] ?? "";
}
