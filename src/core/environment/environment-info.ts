/** The results of the environment probes. Sizes are in bytes. Serializable. */
export interface EnvironmentInfo {
  gpus: DriverInfo | ProbeFailure;
  python: PythonInfo | ProbeFailure;
  /** Absent where there is no `/dev/shm`. */
  sharedMemory?: { total: number; free: number };
  /** The value of CUDA_VISIBLE_DEVICES, if it is set. */
  visibleDevices?: string;
}

/** A failed probe: the program is `missing`, or failed for `reason`. */
export interface ProbeFailure {
  missing: boolean;
  reason: string;
}

export interface DriverInfo {
  driver: string;
  cards: GpuInfo[];
}

export interface GpuInfo {
  index: number;
  name: string;
  total?: number;
  used?: number;
  /** 86 for compute capability 8.6. Old drivers do not report it. */
  capability?: number;
  display: boolean;
  exclusive: boolean;
  processes: { pid: number; name: string; used?: number }[];
}

export interface PythonInfo {
  path: string;
  version: string;
  torch: TorchInfo | ProbeFailure;
}

export interface TorchInfo {
  version: string;
  cuda?: string;
  hip?: string;
  architectures: string[];
  devices: number;
  mps: boolean;
  /** PyTorch's warning during device enumeration. */
  warning?: string;
}

export function getProbeResult<T extends object>(value: T | ProbeFailure): T | undefined {
  return "reason" in value ? undefined : value;
}
