import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { readFixtureLogs } from "./logs.ts";
import { classify, splitChunks, chunkSizes } from "./variations.ts";

/** Pieces that steer the stream and the traceback readers into their rarer states. */
const FRAGMENTS = [
  ...["\n", "\r", "\r\n", "\0", "\b", "\t", " ", "    ", "\\n", '"', "│", "╭─", "é", "🔥", "\ufeff", "> ", "  | "],
  ...["\x1b", "\x1b[", "\x1b]", "\x1b[H", "\x1b[2J", "\x1b[?1049h", "\x1b[?1049l", "\x1b[?25l", "\x1b[1;9r", "\x1bM"],
  ...["\x1b[9;80H", "\x1b[3;1H", "\x1b[99999S", "\x1b[K", "\x1b[4C", "\x1b[A", "\x1b[2L"],
  ...["[rank1]: ", "[rank0]:", "3: ", "host| ", '{"log":"', '"}', "$ python train.py\n", "loss=nan", "Killed\n"],
  ...["Traceback (most recent call last):\n", '  File "', '", line 1, in ', "RuntimeError: ", "^^^^", "9".repeat(30)],
  "\nDuring handling of the above exception, another exception occurred:\n\n",
];

/** Splices fixtures, fragments and noise. Nothing may throw, and neither chunks nor snapshots may change the result. */
export function fuzzStream({ seed, runs }: { seed: number; runs: number }) {
  const logs = readFixtureLogs("kinds", "cases", "traceback", "stream").map(({ bytes }) => bytes);
  const slice = fc
    .tuple(fc.nat(logs.length - 1), fc.nat(), fc.integer({ min: 1, max: 3000 }))
    .map(([log, offset, length]) => {
      const start = offset % 3 === 0 ? 0 : offset % (logs[log].length + 1);
      return logs[log].subarray(start, start + length);
    });
  const fragment = fc.constantFrom(...FRAGMENTS).map((text) => Buffer.from(text));
  const parts = fc.array(fc.oneof(slice, fragment, fragment, fc.uint8Array({ maxLength: 6 })), {
    maxLength: 24,
    size: "max",
  });
  const property = fc.property(parts, fc.boolean(), chunkSizes, (chunks, interleave, sizes) => {
    const log = interleave ? interleaveLines(chunks) : Buffer.concat(chunks);
    const classifier = new Classifier();
    for (const [index, chunk] of splitChunks(log, sizes).entries()) {
      classifier.push(chunk);
      if (index % 16 === 0 && index < 160) classifier.snapshot();
    }
    assert.deepEqual(classifier.end(), classify([log]));
  });
  fc.assert(property, { seed, numRuns: runs });
}

/** As when several processes write to one terminal. */
function interleaveLines(chunks: Uint8Array[]) {
  const writers = chunks.map((chunk) =>
    Buffer.from(chunk)
      .toString("latin1")
      .split(/(?<=\n)/),
  );
  const turns = Math.max(0, ...writers.map((lines) => lines.length));
  const text = Array.from({ length: turns }, (_, turn) => writers.map((lines) => lines[turn] ?? "").join("")).join("");
  return Buffer.from(text, "latin1");
}
