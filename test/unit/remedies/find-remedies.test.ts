import assert from "node:assert/strict";
import { mock } from "node:test";
import { PROVIDERS } from "../../../src/core/remedies/providers/index.ts";
import { findDebugFlagRemovals } from "../../../src/core/remedies/debug-flag-removals.ts";
import { createProject } from "../../support/project.ts";
import { getTextAfter, applyRemedy, getTextBefore, findExampleRemedies } from "./example.ts";

const createScript = (batch) => `import torch

loader = torch.utils.data.DataLoader(data, batch_size=${batch})
¶step(loader)
`;
const request = [{ id: "lower-size" }, { id: "launch-blocking" }];

describe("findRemedies", () => {
  it("loses only the remedies of a provider that throws, and reports the error", async () => {
    const stub = mock.method(PROVIDERS["lower-size"], "propose", () => Promise.reject(new TypeError("broken")));
    const example = { request, files: { "train.py": createScript(64) } };
    const { remedies, project } = await findExampleRemedies(example, { allowsFailure: true }).finally(() =>
      stub.mock.restore(),
    );
    assert.deepEqual(new Set(remedies.map(({ id }) => id)), new Set(["launch-blocking"]));
    assert.match([...project.workspace.limitWarnings].join(), /lower-size.*broken/);
  });

  it("stops when a timer aborts the signal during the search", async () => {
    const controller = new AbortController();
    const stub = mock.method(PROVIDERS["lower-size"], "propose", async () => void setTimeout(() => controller.abort()));
    const search = findExampleRemedies(
      { request, files: { "train.py": createScript(64) } },
      { signal: controller.signal },
    );
    await assert.rejects(
      search.finally(() => stub.mock.restore()),
      { name: "AbortError" },
    );
  });

  it("finds the backward pass of an out-of-memory run among more imports than it parses", async () => {
    const names = Array.from({ length: 40 }, (_, index) => `filler${index}`);
    const files = {
      "train.py": `import ${names.join(", ")}, steps
total = 0
for x in loader:
    ¶loss = model(x)
    steps.descend(loss)
    total += loss
`,
      ...Object.fromEntries(names.map((name) => [`${name}.py`, `TEXT = "${"x".repeat(2038)}"\n`])),
      "steps.py": `def descend(loss):\n    loss.backward()\nTEXT = "${"x".repeat(4000)}"\n`,
    };
    const { remedies } = await findExampleRemedies({ request: [{ id: "detach-accumulated" }, request[0]], files });
    assert.equal(remedies[0].id, "detach-accumulated");
  });

  it("offers both repairs, as unsafe, for a label that equals the class count", async () => {
    const text =
      'import torch\ny = torch.tensor(frame["stars"])\nmodel = nn.Linear(4, 5)\n¶F.cross_entropy(model(x), y)\n';
    const requests = ["class-count", "zero-based-labels"].map((id) => ({ id, label: 5 }));
    const { remedies } = await findExampleRemedies({ request: requests, files: { "train.py": text } });
    assert.deepEqual(
      remedies.map(({ id, applicability }) => [id, applicability]),
      requests.map(({ id }) => [id, "unsafe"]),
    );
    assert.deepEqual(remedies[0].unconfirmed, remedies[1].unconfirmed);
  });

  it("keeps the rule's order, and offers a debugging switch for one rerun too", async () => {
    const { remedies } = await findExampleRemedies({ request, files: { "train.py": createScript(64) } });
    assert.deepEqual(
      remedies.map(({ title, diagnostic, rerun }) => [title, diagnostic, rerun?.env]),
      [
        ["Lower batch_size from 64 to 32 in train.py", false, undefined],
        ["Set CUDA_LAUNCH_BLOCKING=1 in train.py", true, undefined],
        ["Rerun once with CUDA_LAUNCH_BLOCKING=1", true, { CUDA_LAUNCH_BLOCKING: "1" }],
      ],
    );
  });

  it("edits no file for any size when the batch is on the command line", async () => {
    const options = 'p = argparse.ArgumentParser()\np.add_argument("--batch-size", type=int)\nargs = p.parse_args()\n';
    const files = {
      "train.py": `${options}IMAGE_SIZE = 512\ndata = Photos(IMAGE_SIZE)\n${createScript("args.batch_size")}`,
    };
    const { remedies } = await findExampleRemedies({
      request: request[0],
      files,
      command: "python train.py --batch-size 8",
    });
    assert.deepEqual(
      remedies.map(({ title }) => title),
      ["Lower --batch-size from 8 to 4 on the command line"],
    );
  });

  it("tells two definitions in one file apart by their lines", async () => {
    const choice = "if big():\n    image_size = 512\nelse:\n    image_size = 512\n";
    const files = { "train.py": `${choice}data = Photos(image_size=image_size)\n¶step(data)\n` };
    const { remedies } = await findExampleRemedies({ request: request[0], files });
    assert.deepEqual(
      remedies.map(({ title }) => title.split(" in ")[1]),
      ["train.py, line 4", "train.py, line 2"],
    );
    assert.notEqual(remedies[0].key, remedies[1].key);
  });

  it("also offers no workers for every loader", async () => {
    const loaders = (train, val) =>
      `train_loader = DataLoader(a, num_workers=${train})\nval_loader = DataLoader(b, num_workers=${val})\n`;
    const { files, remedies } = await findExampleRemedies({
      request: { id: "no-workers" },
      files: { "train.py": loaders(8, 2) },
    });
    assert.deepEqual(
      remedies.map((remedy) => applyRemedy(files, remedy)["train.py"]),
      [loaders(0, 2), loaders(0, 0)],
    );
  });

  it("gives the diff and the setting's own place", async () => {
    const [{ diff, setting }] = (await findExampleRemedies({ request, files: { "train.py": createScript(64) } }))
      .remedies;
    assert.deepEqual(setting.start, { line: 3, column: 55 });
    assert.deepEqual(
      diff.map(({ label, firstLine, lines }) => [label, firstLine, lines.map(({ change }) => change).join("")]),
      [["train.py", 1, "  -+ "]],
    );
  });

  it("moves the value that did not help to the end, and not the next value", async () => {
    const [{ attemptKey }] = (await findExampleRemedies({ request, files: { "train.py": createScript(64) } })).remedies;
    const listRemedies = async (batchSize) =>
      (await findExampleRemedies({ request, files: { "train.py": createScript(batchSize) } }, { tried: [attemptKey] }))
        .remedies;
    assert.equal((await listRemedies(64)).at(-1).title, "Lower batch_size from 64 to 32 in train.py");
    assert.equal((await listRemedies(32))[0].title, "Lower batch_size from 32 to 16 in train.py");
  });

  it("lists a safe repair before an unsafe one", async () => {
    const files = { "train.py": "¶loss = criterion(out.view(-1), labels)\n" };
    const { remedies } = await findExampleRemedies({ request: [{ id: "long-targets" }, { id: "reshape" }], files });
    assert.deepEqual(
      remedies.map(({ id, applicability }) => `${id} ${applicability}`),
      ["reshape safe", "long-targets unsafe"],
    );
  });

  it("lists a debugging flag's removal only after another change, unless it is requested", async () => {
    const flag = 'import os\nos.environ["NCCL_DEBUG"] = "INFO"  # For debugging only.\n';
    const listIds = async (request) =>
      (await findExampleRemedies({ request: request, files: { "train.py": flag + createScript(8) } })).remedies.map(
        ({ id }) => id,
      );
    assert.deepEqual(await listIds({ id: "reshape" }), ["reshape"]);
    assert.deepEqual(await listIds({ id: "lower-size" }), ["lower-size", "remove-debug-switch"]);
    assert.deepEqual(await listIds({ id: "remove-debug-switch" }), ["remove-debug-switch"]);
  });

  it("offers to take out a switch that it wrote, and not one of the user's", async () => {
    const other = { id: "remove-debug-switch" };
    const { files, remedies } = await findExampleRemedies({
      request: request[1],
      files: { "train.py": createScript(8) },
    });
    const written = applyRemedy(files, remedies[0]);
    const next = await findExampleRemedies({ request: other, files: written });
    assert.deepEqual(applyRemedy(written, next.remedies[0]), files);
    const own = { "train.py": written["train.py"].replace(/ {2}#.*/, "") };
    assert.deepEqual((await findExampleRemedies({ request: other, files: own })).remedies, []);
  });
});

describe("switchRemovals", () => {
  for (const createScript of [
    "«CUDA_LAUNCH_BLOCKING=1 →»python train.py\n",
    'cd src && A=1 «NCCL_DEBUG="INFO" →»torchrun train.py\n',
    "«export NCCL_DEBUG=INFO  # verbose\r\n→»python train.py\r\n",
    "export A=1« NCCL_DEBUG=INFO→»\n",
    'if [ -n "$DEBUG" ]; then\n  «export CUDA_LAUNCH_BLOCKING=1→:»\nfi\n',
    "# NCCL_DEBUG=INFO python train.py\necho NCCL_DEBUG=INFO\n",
  ]) {
    it(`edits the shell script ${JSON.stringify(createScript)}`, async () => {
      const files = { "run.sh": getTextBefore(createScript) };
      const [removal] = await findDebugFlagRemovals("/work/run.sh", createProject(files));
      assert.deepEqual(applyRemedy(files, removal), { "run.sh": getTextAfter(createScript) });
    });
  }

  it("needs no incident", async () => {
    const files = { "a.py": "import torch\ntorch.autograd.set_detect_anomaly(True)\nfit()\n" };
    const [removal] = await findDebugFlagRemovals("/work/a.py", createProject(files));
    assert.deepEqual(applyRemedy(files, removal), { "a.py": "import torch\nfit()\n" });
  });
});
