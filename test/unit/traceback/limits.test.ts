import assert from "node:assert/strict";
import { TracebackReader } from "../../../src/core/log/traceback/reader.ts";
import {
  LIMIT_WARNINGS,
  INNER_FRAMES,
  MAX_OPEN_PROCESSES,
  OUTER_FRAMES,
} from "../../../src/core/log/traceback/limits.ts";
import { createLines, formatChain, readLog, startReader } from "./read.ts";
import { HEADER, STACK } from "./samples.ts";

const REAL = `${STACK}\nValueError: bad`;
const repeatLines = (count, createLine) => Array.from({ length: count }, (_, index) => createLine(index)).join("\n");

describe("the traceback reader's limits", () => {
  it("keeps the ends of a stack that never ends, and finds the failure after it", () => {
    const { failures, dropped } = readLog(
      `${HEADER}\n${repeatLines(5000, (n) => `  File "r.py", line ${n + 1}, in f`)}\n${REAL}`,
    );
    assert.deepEqual(failures.map(formatChain), ["? r.py:5000", "ValueError net.py:4"]);
    assert.deepEqual([failures[0].frames.length, failures[0].frames[0].line], [OUTER_FRAMES + INNER_FRAMES, 1]);
    assert.deepEqual(dropped, [LIMIT_WARNINGS.frames]);
  });

  it("finds the failure after many headers", () => {
    assert.deepEqual(readLog(`${repeatLines(20_000, () => HEADER)}\n${REAL}`).failures.map(formatChain), [
      "ValueError net.py:4",
    ]);
  });

  it("cuts a message and a chain that never end", () => {
    const message = readLog(`${REAL}\n${repeatLines(5000, () => "\tmore")}`);
    assert.ok(message.failures[0].message.length < 1000);
    assert.deepEqual(message.dropped, [LIMIT_WARNINGS.message]);
    const chain = readLog(
      repeatLines(500, () => `${REAL}\nDuring handling of the above exception, another exception occurred:`),
    );
    assert.ok(formatChain(chain.failures[0]).split("<context>").length < 40);
    assert.deepEqual(chain.dropped, [LIMIT_WARNINGS.chain]);
  });

  it("stops following wrappers that never end", () => {
    const { failures } = readLog(
      repeatLines(500, () => `Original ${STACK}\nOSError: Caught OSError in replica 0 on device 0.`),
    );
    assert.ok(failures.every((failure) => formatChain(failure).split("<wrapped>").length < 10));
    assert.ok(failures.length > 1);
  });

  it("reads whole tracebacks for as many processes as it can when 20,000 interleave", () => {
    const log = REAL.split("\n").map((text) => repeatLines(20_000, (rank) => `@r${rank} ${text}`));
    const { failures, dropped } = readLog(log.join("\n"));
    assert.equal(
      failures.filter((failure) => failure.frames.length === 2 && failure.complete).length,
      MAX_OPEN_PROCESSES,
    );
    assert.deepEqual(dropped, [LIMIT_WARNINGS.processes]);
  });

  it("reads a whole traceback after 20,000 processes have stalled", () => {
    const { failures } = readLog(`${repeatLines(20_000, (rank) => STACK.replace(/^/gm, `@r${rank} `))}\n${REAL}`);
    assert.deepEqual(failures.filter((failure) => failure.complete).map(formatChain), ["ValueError net.py:4"]);
  });

  for (const [name, start] of Object.entries({ stack: STACK, message: REAL, process: REAL.replace(/^/gm, "@a ") })) {
    it(`is idle again when healthy output follows a ${name}`, () => {
      const { reader, failures, lines } = startReader();
      for (const line of createLines(`${start}\n${repeatLines(300, (n) => `step ${n}`)}`)) reader.push(line);
      assert.deepEqual([reader.needsEveryLine, failures.length, lines.length], [false, 1, 300]);
    });
  }

  it("returns failures and other lines in the order in which they began", () => {
    const order = [];
    const reader = new TracebackReader({
      pushException: (f) => order.push(f.type),
      pushLine: (line) => order.push(line.text),
    });
    for (const line of createLines(`${REAL.replace(/^/gm, "@a ")}\nbetween\n${STACK}\nOSError: 2\nafter`))
      reader.push(line);
    reader.end();
    assert.deepEqual(order, ["ValueError", "between", "OSError", "after"]);
  });
});
