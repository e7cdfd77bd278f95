import { formatBytes, GIB } from "../text/bytes.ts";
import { getArchitecture, supportsCapability } from "../rules/install/architectures.ts";
import { matchesKind } from "../incidents/kind-pattern.ts";
import type { Diagnosis } from "../report/diagnosis.ts";
import {
  getProbeResult,
  type GpuInfo,
  type DriverInfo,
  type EnvironmentInfo,
  type TorchInfo,
} from "./environment-info.ts";

/** `kinds` are the failures that the problem can explain. One that ends in `.*` is a family. */
export interface EnvironmentProblem {
  text: string;
  kinds: string[];
}

const INSTALL_KINDS = ["install.*", "cuda.invalid-device", "checkpoint.map-location"];
/** The minimum driver version for each major version of CUDA. */
const MINIMUM_DRIVER_VERSIONS: Record<number, number> = { 11: 450, 12: 525, 13: 580 };
const BUSY_MEMORY_FRACTION = 0.2;

export function findProblems(environment: EnvironmentInfo): EnvironmentProblem[] {
  const gpus = getProbeResult(environment.gpus);
  const python = getProbeResult(environment.python);
  const torch = python && getProbeResult(python.torch);
  const missingComponents = [
    describeMissingGpu(environment, torch),
    describeMissingTorch(environment),
    describeHiddenDevices(environment),
  ];
  return [
    ...missingComponents.flatMap((text) => (text ? [{ text, kinds: INSTALL_KINDS }] : [])),
    ...(gpus && torch ? findBuildMismatches(gpus, torch) : []),
    ...(gpus?.cards.flatMap(findGpuProblems) ?? []),
    ...findSharedMemoryProblems(environment),
  ];
}

/** Prepends the problems of `environment` that can explain `diagnosis` to its causes. */
export function addEnvironmentFindings(diagnosis: Diagnosis, environment: EnvironmentInfo): Diagnosis {
  const { incident } = diagnosis;

  const causes = findProblems(environment)
    .filter((problem) => matchesKind(incident.kind, problem.kinds))
    .map((problem) => ({ text: `If the run was on this machine: ${problem.text}`, evidence: [] }));
  const reading = { ...incident.reading, causes: [...causes, ...incident.reading.causes] };
  return { ...diagnosis, incident: { ...incident, reading } };
}

function describeMissingGpu({ gpus }: EnvironmentInfo, torch: TorchInfo | undefined): string | undefined {
  if (!("reason" in gpus) || torch?.mps || (torch?.devices ?? 0) > 0) return undefined;
  if (gpus.missing) return "No NVIDIA GPU is usable here: `nvidia-smi`, which comes with the driver, is not installed.";
  return `No NVIDIA GPU is usable here. \`nvidia-smi\` failed: ${gpus.reason}`;
}

function describeMissingTorch({ python }: EnvironmentInfo): string | undefined {
  if ("reason" in python)
    return python.missing ? `Python was not found: ${python.reason}` : `Python failed: ${python.reason}`;
  if (!("reason" in python.torch)) return undefined;
  if (python.torch.missing) return `PyTorch is not installed for \`${python.path}\`.`;
  return `PyTorch is installed for \`${python.path}\`, but does not load: ${python.torch.reason}`;
}

function describeHiddenDevices({ gpus, visibleDevices }: EnvironmentInfo): string | undefined {
  const count = getProbeResult(gpus)?.cards.length;
  if (count === undefined || visibleDevices === undefined) return undefined;
  const setting = `\`CUDA_VISIBLE_DEVICES=${visibleDevices}\``;
  if (["", "-1"].includes(visibleDevices.trim())) return `${setting} hides every GPU.`;
  const invalidIndex = visibleDevices.split(",").find((index) => Number(index) >= count);
  return invalidIndex && `${setting} names GPU ${invalidIndex.trim()}, but the last one is ${count - 1}.`;
}

function findBuildMismatches({ driver, cards }: DriverInfo, torch: TorchInfo): EnvironmentProblem[] {
  const build = `PyTorch ${torch.version}`;
  if (torch.cuda === undefined) {
    return [{ text: `${build} was built without CUDA, so it cannot use the ${cards[0]?.name}.`, kinds: INSTALL_KINDS }];
  }
  const minimumDriver = MINIMUM_DRIVER_VERSIONS[Number.parseInt(torch.cuda)] ?? 0;
  const texts = cards.flatMap(({ name, capability }) => {
    if (
      capability === undefined ||
      torch.architectures.length === 0 ||
      supportsCapability(torch.architectures, capability)
    )
      return [];
    return [`${build} has no kernels for the ${name} (\`sm_${capability}\`). ${getArchitecture(capability).builds}`];
  });
  if (Number.parseInt(driver) < minimumDriver) {
    texts.push(
      `${build} uses CUDA ${torch.cuda}, which needs driver ${minimumDriver} or later. This one is ${driver}.`,
    );
  } else if (torch.devices === 0) {
    texts.push(`The driver sees a GPU, but ${build} does not.${torch.warning ? ` Its warning: ${torch.warning}` : ""}`);
  }
  return [...new Set(texts)].map((text) => ({ text, kinds: INSTALL_KINDS }));
}

function findGpuProblems({ index, total, used, display, exclusive, processes }: GpuInfo): EnvironmentProblem[] {
  const problems: EnvironmentProblem[] = [];
  const largest = processes.toSorted((a, b) => (b.used ?? 0) - (a.used ?? 0))[0];
  const owner = largest ? `process ${largest.pid} (\`${largest.name}\`)` : "a process that is not visible from here";
  if (total !== undefined && used !== undefined && used > total * BUSY_MEMORY_FRACTION) {
    const text = `GPU ${index} has ${formatBytes(used)} of ${formatBytes(total)} in use now, most by ${owner}.`;
    problems.push({ text, kinds: ["memory.gpu", "cudnn.not-initialized", "cublas.not-initialized"] });
  }
  if (exclusive && largest) {
    problems.push({
      text: `GPU ${index} is in exclusive-process mode, and ${owner} is using it.`,
      kinds: ["cuda.device-busy"],
    });
  }
  if (display) {
    const text = `GPU ${index} drives a display, so a watchdog may end kernels that run for seconds.`;
    problems.push({ text, kinds: ["cuda.launch-timeout"] });
  }
  return problems;
}

function findSharedMemoryProblems({ sharedMemory }: EnvironmentInfo): EnvironmentProblem[] {
  if (!sharedMemory || sharedMemory.free >= GIB) return [];
  const sizes = `${formatBytes(sharedMemory.free)} free of ${formatBytes(sharedMemory.total)}`;
  const text = `\`/dev/shm\` has only ${sizes}. DataLoader workers and NCCL need shared memory.`;
  return [{ text, kinds: ["memory.shared", "dataloader.worker-died"] }];
}
