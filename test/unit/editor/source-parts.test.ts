import assert from "node:assert/strict";
import { CellOutputs } from "../../../src/editor/sources/cell-outputs.ts";
import { createChannelFilter, parseDocumentName, parseFileName } from "../../../src/editor/sources/channels/names.ts";
import { Interleaver } from "../../../src/editor/sources/interleave.ts";
import { createDebugContext, createTaskContext } from "../../../src/editor/sources/launch-context.ts";

describe("the command of a task or a launch configuration", () => {
  const variables = { directory: "/work", file: "/work/src/train.py" };
  const tasks = [
    [{ commandLine: "python ${relativeFile} > log" }, "python src/train.py > log", "/work"],
    [
      { command: "${command:python.interpreterPath}", args: ["${file}", { value: "a b" }] },
      "python /work/src/train.py 'a b'",
      "/work",
    ],
    [
      { process: "/my env/python", args: ["it's"], options: { cwd: "${fileDirname}" } },
      "'/my env/python' 'it'\\''s'",
      "/work/src",
    ],
    [{ commandLine: "sh run.sh ${input:size}", options: { cwd: "jobs" } }, "sh run.sh ${input:size}", "/work/jobs"],
  ];
  for (const [execution, command, cwd] of tasks) {
    it(command, () => assert.deepEqual(createTaskContext(execution, variables), { command, cwd, env: undefined }));
  }

  it("takes a module, arguments as one string, and variables", () => {
    const configuration = {
      type: "debugpy",
      module: "torch.distributed.run",
      args: "t.py -b 8",
      env: { A: "1", B: null },
    };
    const command = "python -m torch.distributed.run t.py -b 8";
    assert.deepEqual(createDebugContext(configuration, "/work"), { command, cwd: "/work", env: { A: "1" } });
    assert.equal(createDebugContext({ type: "debugpy", request: "attach" }, "/work").command, undefined);
  });
});

describe("a debugger's two streams", () => {
  it("never share a line", () => {
    const text = new Interleaver();
    const pieces = [
      ["ep", true],
      ["Runtime", false],
      ["och 1\nepo", true],
      ["Error: x\n", false],
    ];
    const joined = pieces.map(([piece, isStdout]) => text.add(piece, isStdout)).join("") + text.flush();
    assert.equal(joined, "RuntimeError: x\nepoch 1\nepo");
  });

  it("hold back only so much behind a progress bar", () => {
    const text = new Interleaver();
    text.add("\r 10%", false);
    assert.equal(text.add("line\n".repeat(4000), true).length, 20_001);
  });
});

describe("a cell's outputs", () => {
  const stream = (text) => ({ items: [{ mime: "application/vnd.code.notebook.stdout", data: Buffer.from(text) }] });
  const error = (fields) => ({
    items: [{ mime: "application/vnd.code.notebook.error", data: Buffer.from(JSON.stringify(fields)) }],
  });
  const read = (...changes) => {
    const outputs = new CellOutputs();
    return changes.map((each, index) => Buffer.concat(outputs.readNew(each, index === changes.length - 1)).toString());
  };

  it("are read once, with a line that is still being redrawn left for later", () => {
    const last = [
      stream("a\n100%\nb"),
      { items: [{ mime: "image/png", data: Buffer.of(1) }] },
      error({ name: "E", message: "m" }),
    ];
    assert.deepEqual(read([stream("a\n10%")], [stream("a\n100%\n")], last), ["a\n", "100%\n", "b\nE: m\n"]);
  });

  it("are read again when they are cleared or replaced", () => {
    assert.deepEqual(read([stream("a\n")], [], [stream("a\n")], [stream("b\nc\n")]), ["a\n", "", "a\n", "b\nc\n"]);
  });
});

describe("the names of output channels", () => {
  it("are the same for a channel's document and its file", () => {
    const paths = ["extension-output-a.b-c-#12-Run: x", "a.b.Run x.log", "a.b.Run x", "exthost", "tasks"];
    assert.deepEqual(paths.map(parseDocumentName), ["Run x", "Run x", "Run x", undefined, undefined]);
    assert.deepEqual(["3-Run x.log", "3-Run x.1.log"].map(parseFileName), ["Run x", undefined]);
  });

  it("choose which are read", () => {
    const names = ["Code", "Python", "Pylance", "Python Language Server", "GitHub Copilot", "Train Doctor", "Runs old"];
    assert.deepEqual(names.filter(createChannelFilter([], ["runs: *"])), ["Code"]);
    assert.deepEqual(names.filter(createChannelFilter(["Python", "Train*"], [])), ["Python"]);
  });
});
