import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import xterm from "@xterm/headless";
import * as fc from "fast-check";
import { Classifier } from "../../../src/core/incidents/classifier.ts";
import { EscapeParser } from "../../../src/core/log/stream/escapes.ts";
import { Grid } from "../../../src/core/log/stream/grid.ts";
import { openStream, readTexts, TRACEBACK } from "./read.ts";

const readRecording = (name: string, program = "tmux") =>
  readFileSync(join(import.meta.dirname, "../../fixtures/stream", `${program}-${name}.log`));
const findFailure = (texts: string[]) =>
  texts.filter((text) => !/^(?:step |ste?p?$|s$|\[exited|\[screen is|$)/.test(text));

describe("recordings of tmux and GNU screen", () => {
  for (const name of ["scrolling", "fast-output", "redraws", "pane-beside", "pane-below"]) {
    it(`reads the traceback once in ${name}`, () => {
      const texts = readTexts(readRecording(name));
      assert.deepEqual(findFailure(texts), TRACEBACK);
      assert.deepEqual(readTexts(readRecording(name), 7), texts);
    });
  }

  it("reads three runs at a prompt once each, with scrolling back and a cleared screen between", () => {
    const texts = readTexts(readRecording("three-runs"));
    assert.equal(texts.filter((text) => /^bash-5.2# python3 job.py/.test(text)).length, 3);
    assert.deepEqual(
      texts.filter((text) => /Traceback|File|Error/.test(text)),
      [1, 2, 3].flatMap(() => [0, 1, 3, 6].map((line) => TRACEBACK[line])),
    );
  });

  for (const name of ["redraw", "status-line"]) {
    it(`reads the traceback once in GNU screen's ${name}`, () => {
      assert.deepEqual(findFailure(readTexts(readRecording(name, "screen"))), TRACEBACK);
    });
  }

  for (const name of ["skipped-scroll", "skipped-repaint"]) {
    it(`omits the callers that precede missing frames in ${name}`, () => {
      const classifier = new Classifier();
      classifier.push(readRecording(name));
      const [{ stacks }] = classifier.end().incidents;
      assert.deepEqual(
        stacks.flatMap(({ frames }) => frames.map((frame) => frame.name)),
        ["loads", "decode", "raw_decode"],
      );
    });
  }

  it("shows what is still on the screen", () => {
    const log = readRecording("scrolling");
    const { stream, lines } = openStream();
    stream.push(log.subarray(0, log.lastIndexOf("\x1b[H")));
    assert.deepEqual(findFailure([...lines, ...stream.peek()].map(({ text }) => text)), TRACEBACK);
  });

  it("takes the last row for text once it has scrolled with the others", () => {
    assert.deepEqual(readTexts("\x1b[?1049h\x1b[1;3ra\r\nb\r\nc\r\nKilled"), ["a", "b", "c", "Killed"]);
  });

  it("leaves out the history that copy mode shows", () => {
    const page = `\x1b[H${TRACEBACK[0]}      [20/300]\r\n${TRACEBACK.slice(1).join("\r\n")}`;
    assert.deepEqual(readTexts(`\x1b[?1049h\x1b[1;24rone\r\ntwo\r\n${page}\x1b[Hone\r\ntwo\r\n`), ["one", "two"]);
  });
});

describe("written samples of ConPTY", () => {
  const plain = `${TRACEBACK.join("\r\n")}\r\n`;
  const compressSpaces = (text: string) =>
    text.replace(/ {2,}/g, (spaces) => `\x1b[${spaces.length}X\x1b[${spaces.length}C`);
  const drawByRow = (top: number) =>
    TRACEBACK.map((text, row) => `\x1b[${top + row};${text.search(/\S/) + 1}H${text.trimStart()}`).join("");
  const samples = {
    "rows placed from the top": `\x1b[?25l\x1b[2J\x1b[m\x1b[H${drawByRow(1)}\x1b[?25h`,
    "rows placed in mid-screen": drawByRow(9),
    "skipped spaces": compressSpaces(plain),
    "a wrap on the bottom row": `\x1b[?25l${plain.replace(/^(.{79})(.)(.+)/gm, "$1$2\r\n\x1b[29;80H$2$3")}`,
    "a repaint after a resize": `${plain}\x1b[?25l\x1b[8;30;100t\x1b[H${plain.replaceAll("\r", "\x1b[K\r")}\x1b[8;1H`,
  };
  for (const [name, log] of Object.entries(samples)) {
    it(`reads ${name}`, () => {
      assert.deepEqual(readTexts(log), TRACEBACK);
      assert.deepEqual(readTexts(log, 1), TRACEBACK);
    });
  }

  it("reads on after the screen was cleared", () => {
    const steps = Array.from({ length: 400 }, (_, step) => `step ${step}`);
    assert.deepEqual(readTexts(`before\r\n\x1b[H\x1b[2J${steps.join("\r\n")}\r\n${plain}`), [
      "before",
      ...steps,
      ...TRACEBACK,
    ]);
  });
});

describe("the grid", () => {
  it("agrees with xterm.js on random drawing", async () => {
    const small = fc.integer({ min: 1, max: 8 });
    const step = fc.oneof(
      fc.constantFrom("abc", "de", "\n", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[J", "\x1bM", "\x1b[1;8r", "\x1b[3;6r"),
      fc.tuple(small, small).map(([row, column]) => `\x1b[${row};${column}H`),
      fc.tuple(small, fc.constantFrom(..."CDGdXP@ST")).map(([count, final]) => `\x1b[${count}${final}`),
    );
    const property = fc.asyncProperty(fc.array(step, { maxLength: 40, size: "max" }), async (steps) => {
      const all = ["\x1b[1;8r", ...steps];
      const terminal = new xterm.Terminal({ cols: 400, rows: 8, scrollback: 0, allowProposedApi: true });
      await new Promise<void>((done) => terminal.write(all.join(""), done));
      const rows = [...Array(8).keys()];
      const grid = draw(all);
      assert.deepEqual(
        rows.map((y) => grid.rows[y]?.text.trimEnd() ?? ""),
        rows.map((y) => terminal.buffer.active.getLine(y)?.translateToString().trimEnd()),
      );
      terminal.dispose();
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

function draw(steps: string[]) {
  const grid = new Grid({ onBeforeChange() {}, onBeforeScroll() {}, commit() {} });
  const parser = new EscapeParser({
    acceptsControl: () => true,
    writeText: (bytes) => (String(bytes) === "\n" ? grid.lineFeed() : grid.print(String(bytes))),
    applyControl(final, parameters) {
      const [first = 0, second = 0] = parameters?.split(";").map(Number) ?? [];
      if (parameters === undefined) grid.applyEscape(final);
      else grid.applyControl(final, first, second);
    },
  });
  for (const step of steps) parser.push(Buffer.from(step));
  return grid;
}
