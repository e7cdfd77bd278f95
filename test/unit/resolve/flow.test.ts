import assert from "node:assert/strict";
import { getQualifiedName } from "../../../src/core/resolve/flow/bindings.ts";
import { findOrigins } from "../../../src/core/resolve/flow/origins.ts";
import { loadProgram } from "../../../src/core/resolve/flow/program.ts";
import {
  evaluateNumber,
  findCallPaths,
  findDependencies,
  findMethodCalls,
  findOriginNodes,
  findUses,
} from "../../../src/core/resolve/flow/queries.ts";
import { getInvocationContext } from "../../../src/core/resolve/model/invocation-context.ts";
import { createProject, ROOT } from "../../support/project.ts";

/** Loads a program, and returns it with the argument of its one `probe(…)` call. */
async function loadProbe(source) {
  const files = typeof source === "string" ? { "train.py": source } : source;
  const run = await getInvocationContext({ run: { command: "python train.py", cwd: ROOT } }, createProject(files));
  const program = await loadProgram(run);
  const call = program.getNodes("call").find(({ text }) => text.startsWith("probe("));
  return { program, node: call.getField("arguments").children[0] };
}

const getTexts = (nodes) => nodes.map(({ text }) => text).sort();

const MODEL = `from torch import nn
class Base(nn.Module):
    def __init__(self, width):
        self.head = nn.Linear(width, 3)
    def forward(self, x):
        return self.head(x), probe(x)
class Net(Base):
    pass
`;

describe("Python data flow", () => {
  const ORIGINS = {
    "the last assignment": ["x = 1\nx = 2\nprobe(x)\nx = 3", ["2"]],
    "concatenated and unpacked lists": ["rest = [2]\nfor x in [1, *rest] + [3]:\n    probe(x)", ["1", "2", "3"]],
    "both branches": ["x = 1\nif flag:\n    x = 2\nprobe(x)", ["1", "2"]],
    "an earlier iteration": ["x = 1\nfor step in steps:\n    probe(x)\n    x = 2", ["1", "2"]],
    "an unpacked result": ["def load(a):\n    return 0, a\n_, x = load(5)\n_, y = load(6)\nprobe(x)", ["5"]],
    "a keyword and a default": ["def run(a, b=2):\n    probe(b)\nrun(1)\nrun(1, b=3)", ["2", "3"]],
    "an argument of mp.spawn": ["def run(rank, a, b):\n    probe(b)\nmp.spawn(run, args=(1, 2), nprocs=4)", ["2"]],
    "an argument of a Process": ["def run(a, b):\n    probe(a)\nProcess(target=run, args=(1, 2))", ["1"]],
    "an argument of the project's own launch": ["def launch(a):\n    probe(a)\nlaunch(3)", ["3"]],
    "an imported constant": [{ "train.py": "from a.b import N as M\nprobe(M)", "a/b.py": "N = 4" }, ["4"]],
    "a submodule": [{ "train.py": "import a.b\nprobe(a.b.N)", "a/b.py": "N = 4" }, ["4"]],
    "a wildcard import": [{ "train.py": "from c import *\nprobe(N)", "c.py": "N = 4" }, ["4"]],
    "a dataclass field": ["class C:\n    a: int = 1\n    b: int = 2\nc = C(b=5)\nprobe([c.a, c.b][1])", ["5"]],
    "a moved and wrapped model": [
      "from torch.nn.parallel import DistributedDataParallel as DDP\nclass N:\n    pass\nm = DDP(N().to(d))\nprobe(m)",
      ["N()"],
    ],
    "the input of an inherited forward": [
      { "train.py": "from model import Net\ndef fit(m):\n    m(make())\nfit(Net(8).cuda())", "model.py": MODEL },
      ["make()"],
    ],
    "a layer of a list": [
      "class N:\n    def __init__(self):\n        self.all = [Linear(2) for _ in r]\n    def forward(self):\n        for layer in self.all:\n            probe(layer)",
      ["Linear(2)"],
    ],
    "a batch of a TensorDataset": [
      "a, b = random_split(TensorDataset(f(), g()), n)\nfor i, batch in enumerate(tqdm(DataLoader(a))):\n    x, y = batch\n    probe(y.to(d))",
      ["g()"],
    ],
    "a batch of a custom dataset": [
      'class D:\n    def __getitem__(self, i):\n        return {"y": label(i)}\nfor b in DataLoader(D()):\n    b = {k: v.cuda() for k, v in b.items()}\n    probe(b["y"])',
      ["label(i)"],
    ],
    "a collated batch": [
      "def collate(samples):\n    return pad(samples), 7\nfor x, y in DataLoader(d, collate_fn=collate):\n    probe(y)",
      ["7"],
    ],
    "a Lightning batch": [
      "class M:\n    def training_step(self, batch, index):\n        probe(batch[0])\nt.fit(M(), DataLoader(TensorDataset(f(), g())))",
      ["f()"],
    ],
    "a Lightning validation batch": [
      "class M:\n    def validation_step(self, batch, index):\n        probe(batch[0])\nt.fit(M(), a, DataLoader(TensorDataset(f(), g())))",
      ["f()"],
    ],
    "a split array": ["a, b, c, d = train_test_split(f(), g())\nprobe(c)", ["g()"]],
    "a data frame's column": ['frame = DataFrame({"a": f(), "b": g()})\nprobe(frame["b"])', ["g()"]],
    "an unpacked argument": ["def h(a, b, c):\n    probe(c)\nh(1, *(f(), g()))", ["g()"]],
    "a library's attribute": ["args = parser.parse_args()\nsize = args.size\nprobe(size)", ["args.size"]],
    "a recursive function": ["def f(a):\n    probe(a)\n    f(a)\nf(1)", ["1"]],
  };
  for (const [name, [source, expected]] of Object.entries(ORIGINS)) {
    it(`finds the origin of ${name}`, async () => {
      const { node, program } = await loadProbe(source);
      assert.deepEqual(getTexts(findOriginNodes(node, program)), expected);
    });
  }

  it("continues through tensor operations on request", async () => {
    const { node, program } = await loadProbe("import torch\ny = torch.from_numpy(load()).view(-1)\nprobe(y[:8])");
    const [origin] = findOrigins(node, program, { throughTensorOperations: true });
    assert.equal(origin.node.text, "load()");
    assert.ok(getTexts(origin.chain).includes("torch.from_numpy(load())"));
  });

  it("resolves import aliases", async () => {
    const { node, program } = await loadProbe("import torch.nn.functional as F\nprobe(F.relu)");
    assert.equal(getQualifiedName(node, program), "torch.nn.functional.relu");
  });

  it("evaluates constant arithmetic", async () => {
    const { node, program } = await loadProbe('SIDE = 28\nNAMES = ["a", "b"]\nprobe(len(NAMES) * (SIDE // 4))');
    assert.equal(evaluateNumber(node, program), 14);
  });

  it("finds the uses and method calls of one object only", async () => {
    const source = "a = A()\nb = A()\ndef check(m):\n    m.eval()\ncheck(a)\nb.eval()\nprobe(a)";
    const { node, program } = await loadProbe(source);
    assert.deepEqual(getTexts(findMethodCalls(node, /^eval$/, program)), ["m.eval()"]);
    assert.deepEqual(getTexts(findUses(findOriginNodes(node, program)[0], program)), ["a", "a", "m"]);
  });

  it("finds dependencies through operators and augmented assignments", async () => {
    const { node, program } = await loadProbe("u = unused()\np = penalty()\nloss = 2 * ce(x)\nloss += p\nprobe(loss)");
    const calls = findDependencies(node, program).filter(({ type }) => type === "call");
    assert.deepEqual(getTexts(calls), ["ce(x)", "penalty()"]);
  });

  it("finds the calls that lead to a node", async () => {
    const { node, program } = await loadProbe("def a():\n    probe(x)\ndef b():\n    a()\nb()");
    assert.deepEqual(
      findCallPaths(node, program).map((path) => path.map(({ text }) => text)),
      [["x", "a()", "b()"]],
    );
  });
});
