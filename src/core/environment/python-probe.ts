import { isRecord, parseRecord } from "../text/json.ts";
import { splitLines } from "../text/text.ts";
import type { PythonInfo, TorchInfo, ProbeFailure } from "./environment-info.ts";

const OUTPUT_PREFIX = "train-doctor-probe ";

/** Runs under `python -c`. It removes the working directory from `sys.path`, so that no file there is imported. */
export const PROBE_SCRIPT = `
import sys
sys.path = [entry for entry in sys.path if entry]
import json, warnings
answer = {"path": sys.executable, "version": sys.version.split()[0]}
try:
    import torch
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        devices = torch.cuda.device_count() if torch.cuda.is_available() else 0
    mps = getattr(torch.backends, "mps", None)
    answer["torch"] = {
        "version": str(torch.__version__),
        "cuda": torch.version.cuda,
        "hip": getattr(torch.version, "hip", None),
        # torch.cuda.get_arch_list() is empty whenever no GPU works, which is when the list matters.
        "architectures": getattr(torch._C, "_cuda_getArchFlags", lambda: "")(),
        "devices": devices,
        "mps": bool(mps and mps.is_available()),
        "warning": next((str(w.message) for w in caught if "CUDA" in str(w.message)), None),
    }
except Exception as error:
    answer["missing"] = isinstance(error, ImportError) and getattr(error, "name", None) == "torch"
    answer["error"] = "%s: %s" % (type(error).__name__, error)
print("\\n${OUTPUT_PREFIX}" + json.dumps(answer))
`;

/** Startup hooks may print too, so the result is the line that starts with `OUTPUT_PREFIX`. */
export function parseProbeOutput(output: string): PythonInfo | undefined {
  const line = splitLines(output).findLast((candidate) => candidate.startsWith(OUTPUT_PREFIX));
  const record = line === undefined ? undefined : parseRecord(line.slice(OUTPUT_PREFIX.length));
  if (!record) return undefined;
  return {
    path: getString(record.path) ?? "",
    version: getString(record.version) ?? "",
    torch: parseTorchInfo(record),
  };
}

function parseTorchInfo({ torch, missing, error }: Record<string, unknown>): TorchInfo | ProbeFailure {
  if (!isRecord(torch)) return { missing: missing === true, reason: getString(error) ?? "" };
  return {
    version: getString(torch.version) ?? "",
    cuda: getString(torch.cuda),
    hip: getString(torch.hip),
    architectures: getString(torch.architectures)?.split(" ").filter(Boolean) ?? [],
    devices: Number(torch.devices),
    mps: torch.mps === true,
    warning: getString(torch.warning),
  };
}

function getString(value: unknown): string | undefined {
  return typeof value === "string" ? value : undefined;
}
