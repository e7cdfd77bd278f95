import type { Writable } from "node:stream";
import { describeError, UserError } from "../../service/errors.ts";

/** Resolves when `stream` has accepted `data`, which applies backpressure. */
export function writeOutput(stream: Writable, data: string | Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    stream.write(data, (error) =>
      error ? reject(new UserError(`cannot write the output: ${describeError(error)}`)) : resolve(),
    );
  });
}

export function writeLines(stream: Writable, lines: readonly string[]): Promise<void> {
  return writeOutput(stream, lines.map((line) => `${line}\n`).join(""));
}

/** Also escapes C1 control codes and bidirectional marks, which a terminal would interpret. */
export function formatJson(value: unknown): string {
  const escapeCharacter = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, null, 2).replaceAll(/[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, escapeCharacter)}\n`;
}
