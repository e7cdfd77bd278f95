import assert from "node:assert/strict";
import { isLibraryPath } from "../../../src/core/workspace/library-paths.ts";
import { resolveFrames } from "../../../src/core/locate/resolve-frame.ts";
import { createProject } from "../../support/project.ts";
import { parseFrame, getLocationLabel, locateFrames } from "./support.ts";

const ENTRY = "/far/app/train.py:1 <module>";

/** A name, the frames, the workspace, the mark, and options. */
const CASES = [
  ["the longest tail", ["/far/app/src/utils.py:5"], ["utils.py", "pkg/src/utils.py"], "pkg/src/utils.py:5"],
  ["only the name", ["/far/old/net.py:5"], ["models/net.py"], "models/net.py:5"],
  ["Windows", ["c:\\My Work\\项目\\Net.py:5"], ["net.py", "项目/net.py"], "项目/net.py:5"],
  ["dots in a path", ["../..//enc/a.py:5"], ["enc/a.py", "dec/a.py"], "enc/a.py:5"],
  ["a name that Markdown ate", ["/far/app/model/init.py:5"], ["model/__init__.py"], "model/__init__.py:5"],
  ["the run's directory", ["train.py:5"], ["a/train.py", "b/train.py"], "b/train.py:5", { run: { cwd: "/work/b" } }],
  [
    "the directory that the command changed to",
    ["net.py:5"],
    ["a/net.py", "b/net.py", "b/train.py"],
    "b/net.py:5",
    { run: { cwd: "/work", command: "cd b && python train.py" } },
  ],
  ["the other frames", ["/far/b/step.py:1", "main.py:5"], ["a/main.py", "b/main.py", "b/step.py"], "b/main.py:5"],
  ["the quoted source", ["net.py:1 | y = f(x)"], { "net.py": "z = 1", "b/net.py": "y = f(x)" }, "b/net.py:1"],
  ["not a tool's copy", ["/far/net.py:5"], ["build/net.py", "src/models/net.py"], "src/models/net.py:5"],
  [
    "not an installed copy",
    [ENTRY, "/env/lib/python3.9/site-packages/app/net.py:5"],
    ["train.py", "app/net.py"],
    "train.py:1",
  ],
  [
    "not an environment in the workspace",
    ["/work/train.py:1", "/work/qg/lib/python3.6/site-packages/rnn.py:5"],
    ["train.py", "qg/lib/python3.6/site-packages/rnn.py"],
    "train.py:1",
  ],
  [
    "not a package in an odd directory",
    [ENTRY, "/libs/transformers/utils/io.py:5"],
    ["train.py", "utils/io.py"],
    "train.py:1",
  ],
  ["Ray's copy of the project", [ENTRY, "/tmp/ray/working_dir_files/pkg/train.py:5 fit"], ["train.py"], "train.py:5"],
  [
    "an example in a clone of a package",
    ["train.py:1 <module>", "/far/diffusers/examples/net.py:5 f", "/far/diffusers/src/diffusers/unet.py:9 f"],
    ["train.py", "net.py"],
    "net.py:5",
  ],
  [
    "not a namesake of a relative script",
    ["tools/train.py:1", "/far/lib/apis/train.py:5 fit"],
    ["tools/train.py"],
    "tools/train.py:1",
  ],
  [
    "one file under a relative and an absolute path",
    ["train.py:1", "/far/app/train.py:5 fit"],
    ["train.py"],
    "train.py:5",
  ],
  ["not torch in an odd directory", ["/libs/torch/distributed/run.py:5 <module>"], ["run.py"], undefined],
  ["not torch in a frozen program", ["torch/nn/modules/module.py:5"], ["nets/module.py"], undefined],
  ["not a namesake in another project", [ENTRY, "/far/lib/apis/train.py:5 fit"], ["train.py"], "train.py:1"],
  [
    "not a namesake without the function",
    ["train.py:1", "/far/lib/util.py:1 load | x = read()"],
    { "train.py": "go()", "util.py": "def save(): pass" },
    "train.py:1",
  ],
  [
    "a project in a directory named like a package",
    ["/far/lightning/train.py:1 <module>", "/far/lightning/net.py:5"],
    ["train.py", "net.py"],
    "net.py:5",
  ],
  [
    "a vendored package",
    [ENTRY, "/far/app/transformers/trainer.py:5"],
    ["train.py", "transformers/trainer.py"],
    "transformers/trainer.py:5",
  ],
  [
    "not what the settings call library code, nor its namesake",
    [ENTRY, "/far/app/vendor/net.py:5"],
    ["train.py", "vendor/net.py", "net.py"],
    "train.py:1",
    { config: { libraryPaths: ["vendor"] } },
  ],
  [
    "a mapping, even from an installed copy",
    ["/env/site-packages/app/net.py:5"],
    ["app/net.py", "src/net.py"],
    "src/net.py:5",
    { config: { pathMappings: { "/env/site-packages/app": "src" } } },
  ],
  [
    "a mapped file that lacks the frame's function",
    ["/far/net.py:5 forward"],
    { "src/net.py": "x = 1\n".repeat(9) },
    "src/net.py:5",
    { config: { pathMappings: { "/far": "src" } } },
  ],
  [
    "the root whose name is in the path",
    ["/far/two/net.py:5"],
    ["/one/net.py", "/two/net.py"],
    "two/net.py:5",
    { workspace: { roots: ["/one", "/two"] } },
  ],
  [
    "nothing outside the workspace",
    ["/etc/a.py:5", "../etc/a.py:5"],
    ["/etc/a.py"],
    undefined,
    { run: { cwd: "/work" } },
  ],
  [
    "nothing through a mapping's parent",
    ["/far/a.py:5"],
    ["/etc/a.py"],
    undefined,
    { config: { pathMappings: { "/far": "../etc" } } },
  ],
];

describe("logged paths", () => {
  for (const [name, frames, files, expected, options] of CASES) {
    it(`finds ${name}`, async () => assert.equal(await getLocationLabel(frames, files, options), expected));
  }

  it("does not list the workspace when a tail has the quoted line", async () => {
    const project = createProject({ "src/net.py": "y = f(x)" });
    project.workspace.listFiles = () => assert.fail("listed the workspace");
    const [found] = (
      await resolveFrames([parseFrame("/far/app/src/net.py:1 | y = f(x)")], undefined, project)
    ).values();
    assert.deepEqual(found, { file: "/work/src/net.py", line: 1, elsewhere: true });
  });

  it("says that a run with this workspace's own paths was here", async () => {
    for (const frame of ["/work/net.py:1", "net.py:1"])
      assert.equal((await locateFrames([frame], ["net.py"])).elsewhere, false);
  });

  it("tells library paths from a project's directories of the same names", () => {
    const libraries = [
      "/usr/lib/python3.10/queue.py",
      "D:\\Anaconda3\\envs\\a\\lib\\runpy.py",
      "E:\\tools\\py\\Lib\\multiprocessing\\spawn.py",
      "/opt/conda/bin/torchrun",
      "/a/pkg-1.0-py3.6.egg/pkg/train.py",
      "/home/a/.vscode-server/extensions/ms-python.debugpy/launcher.py",
      "/tmp/torchinductor_dev/ab/cab.py",
      "/root/.cache/huggingface/modules/transformers_modules/a/modeling.py",
      "<frozen runpy>",
    ];
    const own = [
      "lib/nets/base.py",
      "/app/bin/fit.py",
      "D:\\app\\lib\\utils.py",
      "/app/envs/maze/scripts/run.py",
      "env/scripts/a.py",
      "<HOME>/app/train.py",
    ];
    assert.deepEqual([...libraries, ...own].filter(isLibraryPath), libraries);
  });
});
