import { createStatusPattern, STATUS_TRIGGERS } from "../cuda/status.ts";
import { findErrorMessage } from "../evidence.ts";
import { defineRule } from "../rule.ts";

interface Problem {
  pattern: RegExp;
  title: string;
  reason: string;
  advice: string;
  /** The message itself gives the reason. */
  stated?: boolean;
}

const PROBLEMS: Problem[] = [
  {
    pattern:
      /driver on your system is too old|driver version is insufficient|compiled with an unsupported toolchain|InsufficientDriver|INSUFFICIENT_DRIVER|UNSUPPORTED_PTX_VERSION|INCOMPATIBLE_CUDA_DRIVER/,
    title: "The NVIDIA driver is too old for this build",
    stated: true,
    reason: "The framework was built for a newer CUDA than the driver supports.",
    advice:
      "Update the driver, or install a build for the CUDA version that `nvidia-smi` shows at its top right, or an older one.",
  },
  {
    pattern:
      /Found no NVIDIA driver|driver is a stub library|couldn't communicate with the NVIDIA driver|libcuda\.so(?:\.1)?: cannot open/,
    title: "No NVIDIA driver was found",
    stated: true,
    reason: "The machine has no NVIDIA GPU or driver, or the container or job was started without access to one.",
    advice:
      "If `nvidia-smi` works on the host, start the container with `--gpus all`, and keep CUDA's `stubs` directory off the library path.",
  },
  {
    pattern:
      /forward compatibility was attempted|unsupported display driver|Driver\/library version mismatch|SYSTEM_DRIVER_MISMATCH|COMPAT_NOT_SUPPORTED|LibRmVersionMismatch/,
    title: "NVIDIA driver/library version mismatch",
    stated: true,
    reason:
      "The driver was updated without a reboot, or a container includes compatibility libraries that this GPU cannot use.",
    advice: "Reboot. In a container, update the host's driver or use an image for an older CUDA.",
  },
  {
    pattern: /system not yet initialized|SYSTEM_NOT_READY/,
    title: "The GPUs are not ready: the fabric manager is not running",
    reason: "Machines with NVSwitch need the `nvidia-fabricmanager` service, in the driver's exact version.",
    advice: "Check `systemctl status nvidia-fabricmanager`, or contact the administrator.",
  },
  {
    pattern:
      /CUDA unknown error - this may be|CUDA driver initialization failed|nvmlInit(?:\(\) failed|_v2_\(\).{0,80}PeerToPeer)|Error at driver init(?!.{0,60}NO_DEVICE)|NVMLError_DriverNotLoaded|Unexpected error from (?:cuda|hip)GetDeviceCount|unknown error at .{0,200}THCGeneral\.cpp:\d\d\b/,
    title: "The NVIDIA driver failed to initialize",
    reason:
      "The driver is in a bad state, as it often is after a suspend or an update. `CUDA_VISIBLE_DEVICES` is rarely the cause.",
    advice: "Reboot, or reload the module: `sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm`.",
  },
  {
    pattern: createStatusPattern("initialization error", "initializationerror"),
    title: "CUDA failed to initialize",
    reason:
      "The driver could not initialize in this process. This also happens in a process forked after CUDA was initialized.",
    advice: "Check that `nvidia-smi` works, and that a new Python process can run `torch.zeros(1).cuda()`.",
  },
];

export const installDriverRule = defineRule({
  kind: "install.driver",
  name: "NVIDIA driver problem",
  about:
    "CUDA could not initialize because the driver is missing, too old for the framework's build, mismatched with its libraries, or in an error state after a suspend. The training code is not the cause.",
  priority: 19,
  triggers: [
    ...STATUS_TRIGGERS,
    "Found no NVIDIA driver",
    "driver version is insufficient",
    "driver on your system is too old",
  ],
  match(context) {
    for (const problem of PROBLEMS) {
      const error = findErrorMessage(context, problem.pattern);
      if (error) return { problem, error };
    }
    return undefined;
  },
  explain: ({ problem, error }) => ({
    title: problem.title,
    verdict: "The error is in the environment, so any program that uses this CUDA build would fail on this machine.",
    confidence: problem.stated ? "certain" : "likely",
    causes: [[problem.reason, error]],
    advice: problem.advice,
  }),
});
