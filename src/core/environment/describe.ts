import { formatBytes } from "../text/bytes.ts";
import { findProblems } from "./problems.ts";
import type { GpuInfo, EnvironmentInfo } from "./environment-info.ts";

/** The environment as the panel and the CLI show it. `findings` are prose. */
export interface EnvironmentReport {
  findings: string[];
  sections: { title: string; rows: Row[] }[];
}

type Row = [label: string, value: string];

export function describeEnvironment(environment: EnvironmentInfo): EnvironmentReport {
  const { sharedMemory: shared } = environment;
  const sharedMemoryText = shared
    ? `${formatBytes(shared.free)} free of ${formatBytes(shared.total)}`
    : "none on this system";
  return {
    findings: findProblems(environment).map((problem) => problem.text),
    sections: [
      { title: "GPUs", rows: getDriverRows(environment) },
      { title: "Python", rows: getPythonRows(environment) },
      { title: "Shared memory", rows: [["/dev/shm", sharedMemoryText]] },
    ],
  };
}

function getDriverRows({ gpus, visibleDevices }: EnvironmentInfo): Row[] {
  const visible: Row[] = visibleDevices === undefined ? [] : [["CUDA_VISIBLE_DEVICES", visibleDevices || "empty"]];
  if ("reason" in gpus) return [["NVIDIA driver", gpus.missing ? "not installed" : "not responding"], ...visible];
  return [["NVIDIA driver", gpus.driver], ...visible, ...gpus.cards.flatMap(getGpuRows)];
}

function getGpuRows({ index, name, capability, total, used, processes }: GpuInfo): Row[] {
  const memory = total !== undefined && used !== undefined && `${formatBytes(used)} of ${formatBytes(total)} in use`;
  return [
    [`GPU ${index}`, [name, capability && `sm_${capability}`, memory].filter(Boolean).join(", ")],
    ...processes.map(({ pid, name: program, used: usedBytes }): Row => {
      return [`Process ${pid}`, usedBytes === undefined ? program : `${program}, ${formatBytes(usedBytes)}`];
    }),
  ];
}

function getPythonRows({ python }: EnvironmentInfo): Row[] {
  if ("reason" in python) return [["Interpreter", python.missing ? "not found" : "not responding"]];
  const { torch } = python;
  const interpreter: Row = ["Interpreter", `${python.path} (${python.version})`];
  if ("reason" in torch) return [interpreter, ["PyTorch", torch.missing ? "not installed" : "does not load"]];
  const build = torch.cuda ? `CUDA ${torch.cuda}` : torch.hip ? `ROCm ${torch.hip}` : "no CUDA";
  return [
    interpreter,
    ["PyTorch", `${torch.version}, built with ${build}`],
    ["Architectures", torch.architectures.join(" ") || "none"],
    ["Visible GPUs", torch.mps ? "Apple's, through MPS" : String(torch.devices)],
  ];
}
