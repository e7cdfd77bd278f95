import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import type { Snapshot } from "../../../src/core/incidents/incident.ts";
import { readFixtureLogs } from "./logs.ts";
import { classify, insertEscapes, splitChunks, chunkSizes, addPrefix, PREFIXES } from "./variations.ts";

/** A prefix may add a rank, and stays on the lines of the excerpt that come before it is recognised. */
const summarizeSnapshot = ({ incidents }: Snapshot) =>
  incidents.map(({ kind, severity, count, stacks }) => ({
    kind,
    severity,
    count,
    frames: stacks.map(({ frames }) => frames.map(({ path, line }) => `${path}:${line}`)),
  }));

describe("the result for every fixture", () => {
  const logs = readFixtureLogs("kinds", "cases", "traceback").map((log, seed) => ({
    ...log,
    text: log.bytes.toString(),
    seed,
  }));
  const expected = new Map<string, Snapshot>();
  before(() => logs.forEach(({ name, bytes }) => expected.set(name, classify([bytes]))));

  function testInvariant(
    title: string,
    vary: (log: (typeof logs)[number], sizes: number[]) => Snapshot,
    view = (snapshot: Snapshot): unknown => snapshot,
  ) {
    it(title, () => {
      for (const log of logs) {
        const property = fc.property(chunkSizes, (sizes) => {
          assert.deepEqual({ [log.name]: view(vary(log, sizes)) }, { [log.name]: view(expected.get(log.name)!) });
        });
        fc.assert(property, { seed: log.seed, numRuns: 1, endOnFailure: true });
      }
    });
  }

  it("covers logs that fail and logs that do not", () => {
    const failing = [...expected.values()].filter(({ incidents }) => incidents.length > 0).length;
    assert.ok(failing > 50 && failing < logs.length);
  });

  testInvariant("is the same without the prefilter", ({ bytes }) => classify([bytes], { gate: false }));
  testInvariant("is the same for any chunk boundaries", ({ bytes }, sizes) => classify(splitChunks(bytes, sizes)));
  testInvariant("is the same in colour", ({ text }, sizes) => classify(splitChunks(insertEscapes(text, sizes), sizes)));
  testInvariant("is the same with CRLF", ({ text }, sizes) =>
    classify(splitChunks(text.replaceAll("\n", "\r\n"), sizes)),
  );
  testInvariant("is the same in UTF-16", ({ text }, sizes) =>
    classify(splitChunks(Buffer.from(`\ufeff${text}`, "utf16le"), sizes)),
  );

  testInvariant("is not changed by snapshots", ({ bytes }, sizes) => {
    const classifier = new Classifier();
    for (const chunk of splitChunks(
      bytes,
      sizes.map((size) => size + Math.ceil(bytes.length / 10)),
    )) {
      classifier.push(chunk);
      classifier.snapshot();
    }
    return classifier.end();
  });

  for (const prefix of PREFIXES) {
    testInvariant(
      `is the same after "${prefix(0)}"`,
      ({ text }) => classify([addPrefix(text, prefix)]),
      summarizeSnapshot,
    );
  }
});
