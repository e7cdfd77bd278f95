import * as fc from "fast-check";
import { Classifier, type ClassifierOptions } from "../../../src/core/incidents/classifier.ts";

export function classify(chunks: Iterable<string | Uint8Array>, options?: ClassifierOptions) {
  const classifier = new Classifier(options);
  for (const chunk of chunks) classifier.push(chunk);
  return classifier.end();
}

/** The lengths of successive pieces, used round and round. */
export const chunkSizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.integer({ min: 10, max: 900 })), {
  minLength: 3,
  maxLength: 12,
});

export function splitChunks<Log extends string | Uint8Array>(log: Log, sizes: number[]) {
  const chunks: Log[] = [];
  for (let offset = 0; offset < log.length; offset += chunks[chunks.length - 1].length) {
    chunks.push(log.slice(offset, offset + sizes[chunks.length % sizes.length]) as Log);
  }
  return chunks;
}

const ESCAPES = ["\x1b[31m", "\x1b[0m", "\x1b[1;38;5;208m", "\x1b]8;;file:///tmp/a\x1b\\", "\x1b]633;P;Cwd=/a\x07"];

/** Puts escapes anywhere but inside another escape or a character. */
export function insertEscapes(text: string, sizes: number[]) {
  const units = text.match(/\x1b\[[^@-~]*.|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b[ -/]*.|[^]/gu) ?? [];
  let next = 0;
  let used = 0;
  const insertEscape = (unit: string, offset: number) => {
    if (offset < next) return unit;
    next += 1 + (sizes[used % sizes.length] % 40);
    return ESCAPES[used++ % ESCAPES.length] + unit;
  };
  return units.map(insertEscape).join("");
}

/** The last two are in no list of known prefixes. */
export const PREFIXES: ((line: number) => string)[] = [
  () => "[default0]:",
  () => "trainer-1  | ",
  () => "(Worker pid=4121) ",
  (line) => `2026-01-02T03:04:05.${String(line).padStart(6, "0")}Z `,
  () => "gpu-node-7: ",
  (line) => `{job 41 t+${(line / 8).toFixed(2)}s} >> `,
];

export function addPrefix(text: string, prefix: (line: number) => string) {
  return text
    .split(/(?<=\n)/)
    .map((line, index) => prefix(index) + line)
    .join("");
}
