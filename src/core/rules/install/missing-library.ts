import type { LogExcerpt } from "../../log/stream/line.ts";
import { findErrorMessage, findFrame, quoteError } from "../evidence.ts";
import type { Explanation } from "../explanation.ts";
import { captureGroups } from "../message.ts";
import { defineRule } from "../rule.ts";

const NAME = String.raw`(?:lib)?(?:cu(?:dnn|blas|dart|fft|rand|solver|sparse|pti|file|tensor)|nccl|nv[A-Za-z]|torch|c10|caffe2|amdhip|hip|roc[a-z]|MIOpen|zlibwapi)[\w.-]{0,60}`;
const MISSING = new RegExp(
  [
    String.raw`\b(${NAME}): (?:cannot open shared object|无法打开共享对象)`,
    String.raw`(?:Could not (?:load|locate|find)(?: dynamic)?(?: library)?|Unable to load any of|[Ff]ailed to load|Library) ['{]?(${NAME}\.(?:so|dll)[\d.]{0,12})`,
    String.raw`\b(${NAME})(?:\*|\[0-9\]){0,2} not found in the system path`,
    String.raw`WinError 126\].{0,300}[\\/](\w{1,60}\.dll)`,
    String.raw`(libdevice) not found|CUDNN_STATUS_SUBLIBRARY_LOADING_FAILED|CUDA Setup failed despite GPU|failed to open (libnvrtc[\w.-]{0,40})`,
  ].join("|"),
);
/** Windows reports the requested DLL, not its missing dependency. */
const WINDOWS_DEPENDENCY = /or one of its dependencies|cudnn_cnn_\w{1,10}64_8\.dll\. Error code (?:126|193)/;

export const installMissingLibraryRule = defineRule({
  kind: "install.missing-library",
  name: "A CUDA library cannot be loaded",
  about:
    "A package needs a shared library of CUDA, cuDNN or PyTorch that the dynamic loader cannot find. The suffix of its name is the version that the package was built for.",
  priority: 17,
  triggers: [
    "error while loading shared libraries",
    "Could not load library ",
    "Could not locate cudnn",
    "Could not locate zlibwapi",
    "Unable to load any of {",
    "SUBLIBRARY_LOADING_FAILED",
  ],
  contextTriggers: ["Could not load dynamic library 'libcudnn"],
  match(context) {
    // Windows does not say which library is missing, so only the importing package shows that it is a framework's.
    const framework =
      /DLL load failed/.test(context.text) &&
      (/importing (?:_C|_ext|\w{0,40}cuda)\b/.test(context.text) ||
        findFrame(context, /\/(?:torch\w{0,10}|tensorflow|jaxlib|cupy|mmcv)\//));
    return findErrorMessage(context, MISSING) ?? (framework ? quoteError(context) : undefined);
  },
  explain(error) {
    const library = captureGroups(error.text, MISSING).find(Boolean)?.replace(/\.$/, "");
    const [version] = captureGroups(library ?? "", /\.so\.(\d[\d.]{0,10})/);
    if (WINDOWS_DEPENDENCY.test(error.text)) return explainMissingDependency(library ?? "A DLL", error);
    const isTorchLibrary = /torch|c10|caffe2/.test(library ?? "");
    return {
      title: `${library ?? "A CUDA library"} cannot be loaded`,
      verdict: "A compiled package depends on a library that is not installed, or not on the library search path.",
      confidence: "certain",
      causes: [
        isTorchLibrary
          ? ["The extension was built for another PyTorch, or was imported before `torch`.", error]
          : [
              `The package was built for ${version ? `version ${version}` : "a version"} of this library, and the environment has another or none.`,
              error,
            ],
        "The file exists, but its directory is not on `LD_LIBRARY_PATH`, or on `PATH` under Windows.",
      ],
      advice:
        "Search the environment for the file. If only another version is there, reinstall the failing package for the CUDA version that your framework uses.",
    };
  },
});

function explainMissingDependency(library: string, error: LogExcerpt): Explanation {
  const cudnn = library.startsWith("cudnn_cnn");
  return {
    title: `${library} cannot be loaded`,
    verdict: "The file may exist: Windows reports the same error when one of its dependencies is missing.",
    confidence: "likely",
    causes: [
      [
        cudnn
          ? "cuDNN 8 needs a 64-bit `zlibwapi.dll`, which it does not include."
          : "The Visual C++ runtime is not installed, or this is a CUDA build on a machine without an NVIDIA driver.",
        error,
      ],
    ],
    advice: cudnn
      ? "Put the 64-bit `zlibwapi.dll` and cuDNN's `bin` directory on `PATH`."
      : "Install the current Visual C++ Redistributable. Without an NVIDIA GPU, install the CPU build.",
  };
}
