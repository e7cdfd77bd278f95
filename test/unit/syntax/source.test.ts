import assert from "node:assert/strict";
import { parseData } from "../../../src/core/syntax/data.ts";
import { getDataNode } from "../../../src/core/syntax/data-node.ts";
import { parsePython } from "../../../src/core/syntax/parse.ts";
import { hasNoNewSyntaxErrors } from "../../../src/core/syntax/syntax-errors.ts";
import { MAX_SOURCE_LENGTH } from "../../../src/core/syntax/tree-sitter.ts";
import { createProject } from "../../support/project.ts";

describe("parseData", () => {
  const FILES = {
    "a.yaml": "x: !!python/tuple [1]\na:\n  b: 1\n  b: 32 # last wins\n---\nother: 1",
    "a.json": '// note\n{"a": {"b": 32,}}',
    "a.toml": "x = 1979-05-27\na.c = {d = 1}\na.b = 32\n[[e]]\nf = 1",
    "a.ini": "b = 1\n[a]\nb: 32 ; note",
  };
  for (const [name, text] of Object.entries(FILES)) {
    it(`returns the range of a value in ${name}`, async () => {
      const node = getDataNode(await parseData(`/work/${name}`, createProject(FILES)), ["a", "b"]);
      assert.deepEqual([node.value, text.slice(node.start, node.end)], [32, "32"]);
    });
  }

  it("returns undefined for an invalid or deeply nested file", async () => {
    const files = { "a.yaml": "a: [1", "a.json": "{", "a.toml": "a = ", "b.json": "[".repeat(200_000) };
    for (const name of Object.keys(files))
      assert.equal(await parseData(`/work/${name}`, createProject(files)), undefined);
  });
});

describe("parsePython", () => {
  it("returns undefined for a huge file, and parses the next", async () => {
    const project = createProject({ "a.py": "x = 1\n".repeat(MAX_SOURCE_LENGTH), "b.py": "f(x)  # call" });
    assert.equal(await parsePython("/work/a.py", project), undefined);
    assert.equal((await parsePython("/work/b.py", project)).findDescendants("call")[0].text, "f(x)");
  });

  it("survives nesting that would overflow the stack", async () => {
    const project = createProject({ "a.py": `x = ${"(".repeat(20_000)}1${")".repeat(20_000)}\ny = 2` });
    assert.equal((await parsePython("/work/a.py", project)).findDescendants("assignment").at(-1).text, "y = 2");
  });
});

describe("stillParses", () => {
  const CASES = [
    ["a.py", "f(1)", "f(1, x=2)", true],
    ["a.py", "f(1)", "f(1,, x=2)", false],
    ["a.py", "f(1)\nx = = 1", "f(2)\nx = = 1", true],
    ["n.ipynb#cell=1", "if a:\n  !ls\nf(1)", "if a:\n  !ls\nf(2)", true],
    ["a.yaml", "a: 1", "a: 1\n b: 2", false],
    ["job", "python a.py", 'python "a.py', false],
  ];
  for (const [name, before, after, expected] of CASES) {
    it(`is ${expected} for ${JSON.stringify(after)}`, async () => {
      assert.equal(await hasNoNewSyntaxErrors(`/work/${name}`, after, createProject({ [name]: before })), expected);
    });
  }
});
