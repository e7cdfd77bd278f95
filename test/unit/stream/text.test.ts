import assert from "node:assert/strict";
import { readLines, openStream, readTexts, TRACEBACK } from "./read.ts";

const cases: [name: string, log: string, lines: string[]][] = [
  ["colour inside a path", 'File "\x1b[35m/a/\x1b[1;4mb\x1b[0m.py"\n', ['File "/a/b.py"']],
  ["links and shell marks", "\x1b]633;C\x07a\x1b]8;;file:///x\x1b\\b\x1b]8;;\x1b\\\n", ["ab"]],
  ["character sets and modes", "\x1b(B\x1b[?2004l\x1b=a\x1b[K\n", ["a"]],
  ["a title that is never closed", "a\x1b]0;title\nb\n", ["a", "b"]],
  ["an escape that a line break cuts", "a\x1b[3\nb\n", ["a", "b"]],
  ["CRLF, doubled too", "a\r\n\r\nb\r\r\n  \r\nc", ["a", "", "b", "", "c"]],
  ["redraws", "\r 1%\r    \r 2%\rdone\n", [" 1%", " 2%", "done"]],
  ["nested bars", "a\n\r 1%\x1b[Aerror\n", ["a", " 1%", "error"]],
  ["NUL bytes", "\0\0\0\0\0ab\0c\n", ["abc"]],
  ["a corrected command", "pythn\b \bon\n", ["python"]],
  ["Keras's backspaces", "loss: nan\b\b\b\b\rnext\n", ["loss: nan", "next"]],
  ["pasted spaces", "\xa0\xa0File\n", ["  File"]],
  ["Ray's note on repeats", "Killed [repeated 3x across cluster]\n", ["Killed"]],
  ["docker's JSON log", '{"log":"\\u001b[31ma \\"b\\"\\r\\n","stream":"stderr"}\n', ['a "b"']],
  ["Kaggle's JSON log", '[{"stream_name":"stderr","data":"a\\n"}\n,{"data":"b\\n"}]\n', ["a", "b"]],
  ["a JSON logger", `${JSON.stringify({ msg: "no", exc_info: TRACEBACK.join("\n") })}\n`, ["no", ...TRACEBACK]],
  ["a nested stack", '{"message":"no","error":{"stack_trace":"a\\nb"}}\n', ["no", "a", "b"]],
  ["metrics in JSON", '{"event":"step","loss":"nan"}\n{"a": 1}\n', ['{"event":"step","loss":"nan"}', '{"a": 1}']],
  ["JSON in a message", 'ValueError: {"message":"no"}\n', ['ValueError: {"message":"no"}']],
  ["escaped line breaks", `${JSON.stringify(`${TRACEBACK.join("\n")}\n`).slice(1)}\n`, TRACEBACK],
  ["syslog's line breaks", `${TRACEBACK.join("#012")}\n`, TRACEBACK],
  [
    "escaped line breaks around a Windows path",
    'Traceback (most recent call last):\\n  File "C:\\new\\net.py", line 1\\nKeyError: 1\n',
    ["Traceback (most recent call last):", '  File "C:\\new\\net.py", line 1', "KeyError: 1"],
  ],
  ["a Windows path", 'File "C:\\new\\train.py", line 1\n', ['File "C:\\new\\train.py", line 1']],
  ["a traceback in a variable", "  └ 'call last):\\n  a'\n", ["  └ 'call last):\\n  a'"]],
];

describe("terminal and pasted text", () => {
  for (const [name, log, lines] of cases) {
    it(`reads ${name}`, () => {
      assert.deepEqual(readTexts(log), lines);
      assert.deepEqual(readTexts(Buffer.from(log), 1), lines);
    });
  }

  it("assigns redraws the number of their line", () => {
    assert.deepEqual(
      readLines("a\r\n\rb\rc\n\nd").map(({ number }) => number),
      [1, 2, 2, 3, 4],
    );
  });

  it("shows a partial line without consuming it", () => {
    const { stream, lines } = openStream();
    stream.push("first\n[rank2]: sec");
    assert.deepEqual(stream.peek(), [{ text: "sec", number: 2, processKey: "rank2", rank: 2 }]);
    stream.push("ond\n");
    assert.deepEqual(
      lines.map(({ text }) => text),
      ["first", "second"],
    );
  });
});

describe("encodings", () => {
  const text = "café █ 模型 🔥\r\nend";
  const encodeUtf16 = (value: string) => Buffer.from(value, "utf16le");
  const logs = {
    "UTF-8": Buffer.from(text),
    "UTF-8 with a byte order mark": Buffer.from(`\ufeff${text}`),
    "UTF-16LE": encodeUtf16(`\ufeff${text}`),
    "UTF-16BE": encodeUtf16(`\ufeff${text}`).swap16(),
    "a string": text,
  };
  for (const [name, log] of Object.entries(logs)) {
    it(`reads ${name}, cut anywhere`, () => {
      for (const size of [1, 2, 3, 100]) assert.deepEqual(readTexts(log, size), ["café █ 模型 🔥", "end"]);
    });
  }

  it("replaces only the bytes that are not valid UTF-8", () => {
    const log = Buffer.concat([Buffer.from("/home/zoë ", "latin1"), Buffer.from("█é")]);
    assert.deepEqual(readTexts(log), ["/home/zo\ufffd █é"]);
    for (const size of [1, 100])
      assert.deepEqual(readTexts(Buffer.from("\xff a\nb", "latin1"), size), ["\ufffd a", "b"]);
  });

  it("reads UTF-16 that PowerShell appended to a plain file", () => {
    assert.deepEqual(readTexts(Buffer.concat([Buffer.from("start\n"), encodeUtf16("Killed\r\n")])), [
      "start",
      "Killed",
    ]);
  });

  it("reads the ASCII text of UTF-16 without a byte order mark", () => {
    const log = encodeUtf16("Killed\r\nend");
    for (const bytes of [log, Buffer.from(log).swap16()]) assert.deepEqual(readTexts(bytes), ["Killed", "end"]);
  });

  it("reads a stream of one byte", () => {
    assert.deepEqual(readTexts(Buffer.from("k")), ["k"]);
  });
});
