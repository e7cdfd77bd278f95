import assert from "node:assert/strict";
import { describeEnvironment } from "../../../src/core/environment/describe.ts";
import { findProblems, addEnvironmentFindings } from "../../../src/core/environment/problems.ts";
import { parseGpuQueries } from "../../../src/core/environment/nvidia-smi.ts";
import { parseProbeOutput } from "../../../src/core/environment/python-probe.ts";
import { diagnoseLog } from "../../support/project.ts";

// Written in nvidia-smi's documented format, not recorded from a card.
const gpus = parseGpuQueries({
  cards: "0, GPU-a, 535.104.05, 16384, 120, Disabled, Default, Tesla V100-SXM2-16GB\r\n",
  capabilities: "GPU-a, 7.0\r\n",
  processes: "",
});
const torch = { version: "2.6.0", cuda: "12.4", architectures: ["sm_70", "sm_80"], devices: 1, mps: false };
const python = { path: "/env/bin/python", version: "3.12.1", torch };
const healthy = { gpus, python, sharedMemory: { total: 2 ** 34, free: 2 ** 34 } };
const overrideTorch = (change) => ({ python: { ...python, torch: { ...torch, ...change } } });
const busy = parseGpuQueries({
  cards:
    "0, GPU-a, 535.1, 16384, 12288, Disabled, Default, Tesla V100\n1, GPU-b, 535.1, [N/A], [N/A], Disabled, Default, Other",
  capabilities: 'Field "compute_cap" is not a valid field to query.',
  processes: "GPU-a, 41, [N/A], small\nGPU-a, 42, 12000, /opt/a, b/python\n",
});

describe("the environment check", () => {
  it("finds no problem in a healthy environment", () => {
    const { findings, sections } = describeEnvironment(healthy);
    assert.deepEqual(findings, []);
    assert.deepEqual(sections[0].rows[1], ["GPU 0", "Tesla V100-SXM2-16GB, sm_70, 120 MiB of 16 GiB in use"]);
  });

  const cases = {
    "no driver": [{ gpus: { missing: true, reason: "" }, ...overrideTorch({ devices: 0 }) }, /No NVIDIA GPU/],
    "no PyTorch": [{ python: { ...python, torch: { missing: true, reason: "" } } }, /PyTorch is not installed/],
    "a broken PyTorch": [
      { python: { ...python, torch: { missing: false, reason: "OSError: x" } } },
      /not load: OSError/,
    ],
    "a CPU build": [overrideTorch({ cuda: undefined, devices: 0 }), /without CUDA.*V100/],
    "a build for other GPUs": [overrideTorch({ architectures: ["sm_75", "sm_80"] }), /no kernels for the Tesla.*sm_70/],
    "an old driver": [overrideTorch({ cuda: "13.0", devices: 0 }), /needs driver 580/],
    "a device that is not there": [{ visibleDevices: "0,3" }, /names GPU 3/],
    "hidden devices": [{ visibleDevices: "" }, /hides every GPU/],
    "another process": [{ gpus: busy }, /12 GiB of 16 GiB.*process 42 \(`\/opt\/a, b\/python`\)/],
    "a container's /dev/shm": [{ sharedMemory: { total: 2 ** 26, free: 2 ** 26 } }, /64 MiB/],
  };
  for (const [name, [change, expected]] of Object.entries(cases)) {
    it(`names ${name}, and nothing else`, () => {
      const findings = findProblems({ ...healthy, ...change });
      assert.equal(findings.length, 1);
      assert.match(findings[0].text, expected);
    });
  }

  it("adds a problem only to the diagnoses that it can explain", async () => {
    const firstCause = async (message) => {
      const [diagnosis] = await diagnoseLog(
        `Traceback (most recent call last):\n  File "a.py", line 1, in f\n${message}\n`,
      );
      return addEnvironmentFindings(diagnosis, { ...healthy, gpus: busy }).incident.reading.causes[0].text;
    };
    assert.match(await firstCause("RuntimeError: CUDA error: out of memory"), /process 42/);
    assert.doesNotMatch(await firstCause("RuntimeError: CUDA error: misaligned address"), /process 42/);
  });

  it("takes Python's answer from among other output, and refuses a broken one", () => {
    const answer = 'hello\ntrain-doctor-probe {"path":"p","version":"3","missing":true,"error":"e"}\nbye\n';
    assert.deepEqual(parseProbeOutput(answer), { path: "p", version: "3", torch: { missing: true, reason: "e" } });
    assert.equal(parseProbeOutput("train-doctor-probe {"), undefined);
  });
});
