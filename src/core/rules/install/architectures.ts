/** An NVIDIA GPU architecture, and the official PyTorch builds that support it. */
export interface Architecture {
  name: string;
  builds: string;
}

/** Newest first. Each entry covers the compute capabilities from `from` up to the preceding entry. */
const ARCHITECTURES: [from: number, name: string, builds: string][] = [
  [
    100,
    "Blackwell",
    "Install a PyTorch build for CUDA 12.8 or later: `cu130` or `cu129` for PyTorch 2.13, which has no `cu128` build. `cu126` and older have no kernels for it.",
  ],
  [90, "Hopper", "Install a PyTorch build for CUDA 11.8 or later, such as `cu126`."],
  [89, "Ada", "Install a PyTorch build for CUDA 11.8 or later. It runs `sm_86` code, so `sm_89` need not be listed."],
  [80, "Ampere", "Install a PyTorch build for CUDA 11 or later, such as `cu118` or `cu126`."],
  [75, "Turing", "Any official PyTorch build from `cu116` on supports it."],
  [70, "Volta", "Install the `cu126` build of PyTorch. Current builds for newer CUDA versions have dropped it."],
  [60, "Pascal", "Install the `cu126` or `cu118` build of PyTorch. Builds for newer CUDA versions have dropped it."],
  [50, "Maxwell", "Install the `cu126` or `cu118` build of PyTorch. Builds for newer CUDA versions have dropped it."],
  [37, "Kepler", "Install an older PyTorch, built for `cu116` to `cu118`. No CUDA 12 build supports it."],
];

const JETPACK_BUILD =
  "Install the PyTorch build that NVIDIA publishes for your JetPack version. PyTorch's own builds have no kernels for it.";
const THOR_BUILD =
  "Install an aarch64 PyTorch build for CUDA 13 (`cu130` or later). Builds for CUDA 12 have no kernels for it.";

/** Jetson modules do not run the code of other GPUs with the same major version. */
const JETSON_MODULES = new Map<number, Architecture>([
  [53, { name: "Jetson Nano or TX1", builds: JETPACK_BUILD }],
  [62, { name: "Jetson TX2", builds: JETPACK_BUILD }],
  [72, { name: "Jetson Xavier", builds: JETPACK_BUILD }],
  [87, { name: "Jetson Orin", builds: JETPACK_BUILD }],
  [101, { name: "Jetson Thor", builds: THOR_BUILD }],
  [110, { name: "Jetson Thor", builds: THOR_BUILD }],
]);

/** `capability` has no decimal point: 86 for `sm_86`. */
export function getArchitecture(capability: number): Architecture {
  const [, name, builds] = ARCHITECTURES.find(([from]) => capability >= from) ?? [
    0,
    capability >= 30 ? "Kepler" : "Fermi",
    "No current PyTorch build supports it: use a newer GPU, or build an old PyTorch from source.",
  ];
  return JETSON_MODULES.get(capability) ?? { name, builds };
}

/** A cubin (`sm_80`) runs on later GPUs of the same major version. PTX (`compute_80`) runs on all later GPUs. */
export function supportsCapability(architectures: readonly string[], capability: number): boolean {
  return architectures.some((entry) => {
    const built = Number(/\d+/.exec(entry)?.[0]);
    if (entry.startsWith("compute_")) return built <= capability;
    // CUDA 13 renamed Thor's `sm_101` to `sm_110`.
    if (JETSON_MODULES.has(capability) || JETSON_MODULES.has(built))
      return built === capability || (built === 101 && capability === 110);
    return built <= capability && Math.floor(built / 10) === Math.floor(capability / 10);
  });
}
