import assert from "node:assert/strict";
import { TRACEBACK_TRIGGERS } from "../../../src/core/log/traceback/reader.ts";
import { createLines, formatChain, readLog, startReader } from "./read.ts";
import { HEADER, SAMPLES, STACK } from "./samples.ts";

describe("traceback formats", () => {
  for (const [name, log, ...expected] of SAMPLES) {
    it(`reads ${name}`, () => assert.deepEqual(readLog(log).failures.map(formatChain), expected));
  }

  it("peeks at what ending would return, at every line, and changes nothing by it", () => {
    for (const [name, log] of SAMPLES) {
      const { reader, failures } = startReader();
      for (const line of createLines(log)) {
        const prefixText = log.split("\n").slice(0, line.number).join("\n");
        assert.deepEqual(
          [...failures, ...reader.peek([line]).failures],
          readLog(prefixText).failures,
          `${name}, ${line.number}`,
        );
        reader.push(line);
      }
      reader.end();
      assert.deepEqual(failures, readLog(log).failures, name);
    }
  });

  it("needs only the lines that contain a trigger, and the one before, while no traceback is open", () => {
    const isTrigger = (line) => TRACEBACK_TRIGGERS.some((trigger) => line?.text.includes(trigger));
    for (const [name, log] of SAMPLES) {
      const { reader, failures } = startReader();
      createLines(log).forEach((line, index, all) => {
        if (reader.needsEveryLine || isTrigger(line) || isTrigger(all[index + 1])) reader.push(line);
      });
      reader.end();
      assert.deepEqual(failures, readLog(log).failures, name);
    }
  });

  it("keeps a frame's source and what its carets underline", () => {
    const [{ frames }] = readLog(`${STACK}\n           ~~~~~~~^^^\nValueError: bad`).failures;
    assert.deepEqual(frames[1], {
      path: "/app/net.py",
      line: 4,
      name: "forward",
      source: "return self.fc(x)",
      carets: { start: 7, end: 17 },
      logLine: 4,
    });
  });

  it("uses carets after accented letters, but not after wide ones", () => {
    const readCarets = (name) =>
      readLog(`  File "a.py", line 1, in f\n    ${name} = f(x)\n         ^^^^\nOSError: 2`).failures[0].frames[0]
        .carets;
    assert.deepEqual([readCarets("éß"), readCarets("大小")], [{ start: 5, end: 9 }, undefined]);
  });

  it("does not take source for the name that Markdown dropped", () => {
    const ends = ["in sys.exit(main())", "in x = f()", "in main"];
    const [{ frames }] = readLog(`${ends.map((end) => `File "a.py", line 1, ${end}\n`).join("")}OSError: 2`).failures;
    assert.deepEqual(
      frames.map((frame) => frame.name),
      [undefined, undefined, "main"],
    );
  });

  it("trusts no source while processes print through each other", () => {
    const [{ frames }] = readLog(`${HEADER}\n${STACK}\nValueError: bad`).failures;
    assert.deepEqual(
      frames.map((frame) => frame.source),
      [undefined, undefined],
    );
  });

  it("knows a notebook cell in each of its spellings", () => {
    const paths = ["<ipython-input-7-1a2b>", "/tmp/ipykernel_12/345.py", "/app/ipython_tools.py"];
    const log = `${HEADER}\n${paths.map((path) => `  File "${path}", line 1, in f\n`).join("")}  Cell In[3], line 2\nOSError: 2`;
    assert.deepEqual(
      readLog(log).failures[0].frames.map((frame) => frame.cell),
      [{ executionCount: 7 }, {}, undefined, { executionCount: 3 }],
    );
  });

  it("says where it happened, and what introduced it", () => {
    const [failure] = readLog(`Exception in thread Thread-1:\n${STACK}\nOSError: 2`).failures;
    assert.deepEqual([failure.where, failure.precedingLine], ["in thread Thread-1", "Exception in thread Thread-1:"]);
  });
});
