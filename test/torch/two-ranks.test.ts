import { findFreePort, listenOnPort, createProject, verifyRemedy } from "./loop.ts";

const createLauncherFiles = (port) => ({
  "run.sh": `python -m torch.distributed.run --nproc_per_node=2 --master_addr=127.0.0.1 --master_port=${port} train.py\n`,
});

describe("remedies on two gloo ranks", () => {
  for (const [id, kind] of [
    ["find-unused-parameters", "distributed.unused-parameters"],
    ["non-reentrant-checkpoint", "distributed.marked-twice"],
    ["longer-timeout", "distributed.timeout"],
  ]) {
    it(`${id} cures ${kind}`, async () => {
      verifyRemedy(id, kind, createProject(id, createLauncherFiles(await findFreePort())), "sh run.sh");
    });
  }

  it("change-port cures distributed.port-in-use", async () => {
    const port = await findFreePort();
    const other = await listenOnPort(port);
    try {
      verifyRemedy(
        "change-port",
        "distributed.port-in-use",
        createProject("change-port", createLauncherFiles(port)),
        "sh run.sh",
      );
    } finally {
      other.close();
    }
  });
});
