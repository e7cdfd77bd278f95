import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { FAILING, generateOutput, HEALTHY } from "./outputs.ts";
import { printTable } from "./table.ts";

const MB = 1e6;
const CHUNK_BYTES = 64 * 1024;
const ROUNDS = 5;

/** Throughput of the built library against the baseline, in one process, by CPU time: the best of a few rounds. */
export function benchStream(logs: string[]): void {
  const { Classifier }: typeof import("../../src/index.ts") = createRequire(import.meta.filename)(
    "../../dist/index.js",
  );
  const classify = (chunks: Buffer[]) => {
    const classifier = new Classifier();
    for (const chunk of chunks) classifier.push(chunk);
    return classifier.end().incidents.filter(({ severity }) => severity === "error").length;
  };
  const measureOutput = (name: string, bytes: Buffer) => {
    const chunks = splitIntoChunks(bytes);
    const best = { baseline: 0, ours: 0 };
    let errors = 0;
    for (let round = 0; round < ROUNDS; round += 1) {
      best.baseline = Math.max(
        best.baseline,
        measureThroughput(bytes, () => runBaseline(chunks)),
      );
      best.ours = Math.max(
        best.ours,
        measureThroughput(bytes, () => (errors = classify(chunks))),
      );
    }
    return {
      Output: name,
      "Baseline, MB/s": best.baseline.toFixed(0),
      "Train Doctor, MB/s": best.ours.toFixed(0),
      Ratio: (best.ours / best.baseline).toFixed(2),
      Errors: errors,
    };
  };
  const repeatBytes = (bytes: Buffer) => Buffer.alloc(bytes.length * Math.ceil((16 * MB) / bytes.length), bytes);
  printTable([
    ...Object.entries(HEALTHY).map(([name, step]) => measureOutput(name, generateOutput(step, 16 * MB))),
    ...logs.map((file) =>
      measureOutput(path.relative(".", file), repeatBytes(Buffer.concat([readFileSync(file), Buffer.from("\n")]))),
    ),
    ...Object.entries(FAILING).map(([name, round]) => measureOutput(name, generateOutput(round, 8 * MB))),
  ]);
}

/** A line matcher: decode, split into lines, strip escapes, test one pattern. */
function runBaseline(chunks: Buffer[]): number {
  const decoder = new TextDecoder();
  let partial = "";
  let matches = 0;
  for (const chunk of chunks) {
    const lines = (partial + decoder.decode(chunk, { stream: true })).split(/\r\n|\r|\n/);
    partial = lines.pop() ?? "";
    for (const line of lines)
      if (/^\s*File "(.+)", line (\d+)/.test(line.replace(/\x1b\[[\d;?]*[a-z]/gi, ""))) matches += 1;
  }
  return matches;
}

function measureThroughput(bytes: Buffer, work: () => unknown): number {
  const start = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(start);
  return bytes.length / (user + system);
}

function splitIntoChunks(bytes: Buffer): Buffer[] {
  const count = Math.ceil(bytes.length / CHUNK_BYTES);
  return Array.from({ length: count }, (_, index) => bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES));
}
