import { findFrame, quoteError } from "../evidence.ts";
import { findDataParallelFrame } from "../indicators.ts";
import { captureGroups, createMessageMatcher, getMessage } from "../message.ts";
import type { RemedyRequest } from "../remedy-request.ts";
import { defineRule, type MatchContext } from "../rule.ts";
import { matchesOperatorError } from "./operator-error.ts";

const matchDeviceMessage = createMessageMatcher(
  /Expected all tensors to be on the same device|Expected object of (?:device type|backend) \w{1,10} but got|[Ee]xpected (?:device|backend) \w{1,10}(?::\d)? but got|[Ee]xpected (?:device|backend) (\w{1,10})(?::\d)? and dtype \w{1,10} but got (?:device|backend) (?!\1)|indices should be either on cpu or on the same device|must have its parameters and buffers on device|arguments are located on different GPUs|tensors are not at the same device|to have the same device as tensor|is on CPU, but expected|Placeholder storage has not been allocated on MPS|must be on the (?:same|current) device|state_steps should not be CUDA tensors|Expected a '\w{1,10}' device type for generator|should be a 1D CPU int64 tensor|cannot be accessed from Triton \(cpu tensor|Received incompatible devices for|Attempted to set the storage of a tensor on device|is not on the expected device|must be (?:a )?CUDA (?:tensor|and dense)|is_cuda\(\) to be true|No backend type associated with device type cpu|tensor from a generator of type|Encountered different devices/,
  // Older messages give the device as part of the tensor's type.
  /(?:type|Input type) \(?(?:Variable\[)?torch\.(?:cuda\.\w{1,30}\W.{0,30}torch\.(?!cuda)|(?!cuda)\w{1,30}\W.{0,30}torch\.cuda\.)/,
  /Input type \((?:MPS\w{1,20}\) and weight type \((?:torch|CPU)|(?:torch|CPU)[\w.]{1,30}\) and weight type \((?:MPS|CUDA)|CUDA\w{1,20}\) and weight type \((?:CPU|torch\.(?!cuda)))/,
);
const DEVICE_WORDS =
  /\b(?:(?:same|different) (?:devices?|GPUs?)|(?:be|is|are|was|not) on (?:the )?(?:CPU|GPU|CUDA)|(?:CPU|CUDA|GPU) tensors?|device mismatch)\b/i;

/** Arguments with rules of their own, for which the usual advice would mislead. */
const SPECIAL_ARGUMENTS = [
  {
    pattern: /should be a 1D CPU int64 tensor/,
    title: "The sequence lengths must stay on the CPU",
    verdict: "`pack_padded_sequence` reads its lengths on the CPU, even when the data is on the GPU.",
    reason: "The lengths were moved to the GPU with the rest of the batch.",
    advice: "Pass `lengths.cpu()`.",
    getRemedies: (): RemedyRequest[] => [{ id: "cpu-lengths" }],
  },
  {
    pattern: /same device as the indexed tensor \(cpu\)/,
    title: "A tensor on the CPU is indexed by one on the GPU",
    verdict: "Indices may be on the CPU for any tensor, but on the GPU only for a tensor that is there too.",
    reason:
      "The indexed tensor was created without `device=`, as by `torch.arange`. Older PyTorch copied the indices silently.",
    advice: "Create that tensor with `device=index.device`, or index it with `index.cpu()`.",
    getRemedies: (): RemedyRequest[] => requestPlacementRemedies("indexed"),
  },
  {
    pattern: /device type for generator|tensor from a generator of type/,
    title: "The random generator is on another device than the output tensor",
    verdict: "A generator samples only on its own device, and a DataLoader shuffles with one on the CPU.",
    reason:
      "`set_default_tensor_type` or `set_default_device` makes every new tensor a GPU tensor, or a generator was created for the other device.",
    advice:
      "Remove that default and move tensors with `.to(device)`, or pass `generator=torch.Generator(device=device)`.",
    getRemedies: (message: string): RemedyRequest[] => [
      {
        id: "generator-device",
        cpuOperand: /(?:found|generator of type) '?cpu/.test(message) ? "generator" : undefined,
      },
    ],
  },
];

export const tensorDeviceMismatchRule = defineRule({
  kind: "tensor.device-mismatch",
  name: "Tensors on different devices",
  about:
    "One operation got tensors from two devices. `tensor.to(device)` returns a copy and must be assigned, and `model.to(device)` moves only registered parameters, buffers and submodules.",
  priority: -3,
  triggers: ["to be on the same device"],
  match: (context) =>
    matchDeviceMessage(context) ?? (matchesOperatorError(context, DEVICE_WORDS) ? getMessage(context) : undefined),
  explain(message, context) {
    const [first, second] = parseDevices(message);
    const error = quoteError(context);
    const special = SPECIAL_ARGUMENTS.find(({ pattern }) => pattern.test(message));
    if (special) {
      const { title, verdict, reason, advice } = special;
      return {
        title,
        verdict,
        confidence: "certain",
        causes: [reason],
        advice,
        remedies: special.getRemedies(message),
      };
    }
    const twoGpus = first?.startsWith("cuda:") && second?.startsWith("cuda:");
    const cpuOperand = findCpuOperand(message, context);
    const isModelOnCpu = cpuOperand === "weights";
    const optimizer = findFrame(context, /\/optim\/(?:adam|sgd|rmsprop)\w*\.py/);
    return {
      title: second ? `Tensors are on different devices: ${first} and ${second}` : "A tensor is on the wrong device",
      verdict: cpuOperand
        ? `The ${isModelOnCpu ? "layer's weights are" : "input is"} still on the CPU, and the ${isModelOnCpu ? "input is" : "weights are"} on the GPU.`
        : "An operation needs all its tensors on one device, and PyTorch does not move them implicitly.",
      confidence: "certain",
      causes: [
        optimizer && ["The optimizer's state was created or loaded before the model moved to the GPU.", optimizer],
        twoGpus && [
          "A hard-coded `.cuda()` or `cuda:0` is used with a model that is replicated or split over several GPUs.",
          error,
          findDataParallelFrame(context),
        ],
        isModelOnCpu && ["The model was not moved, or this layer is in a list instead of an `nn.ModuleList`.", error],
        !twoGpus && !isModelOnCpu && ["A batch was not moved, or the result of `.to(device)` was not assigned.", error],
        !isModelOnCpu &&
          "A tensor created inside `forward`, or stored as a plain attribute, was not moved with the model.",
      ],
      advice:
        "Print `.device` of each tensor in the failing line. Create new ones with `device=x.device`, and keep constants with `register_buffer`.",
      remedies: twoGpus || optimizer ? [] : requestPlacementRemedies(cpuOperand),
    };
  },
});

function parseDevices(message: string): string[] {
  const named = message.toLowerCase().match(/\b(?:cuda:\d+|mps:\d|xpu:\d|(?:cpu|meta)\b)/g) ?? [];
  const devices = [...new Set(named)];
  return devices.length < 2 && /torch\.cuda\.|(?:backend|type) cuda/i.test(message) ? ["cpu", "cuda"] : devices;
}

function requestPlacementRemedies(cpuOperand: RemedyRequest["cpuOperand"]): RemedyRequest[] {
  return (["register-submodules", "register-buffer", "move-to-device"] as const).map((id) => ({ id, cpuOperand }));
}

/** Returns whether a layer's weights or its input is on the CPU, if `message` names an argument with its device. */
function findCpuOperand(message: string, context: MatchContext): "weights" | "input" | undefined {
  const [weightDevice] = captureGroups(message, /weight type \(([\w.]{1,40})/, /parameter tensor at (\w{1,10})/);
  const namesCpu = /\bcpu\b/.test(message);
  if (weightDevice && !/cuda|mps/i.test(weightDevice)) return "weights";
  if (weightDevice) return "input";
  const [argument = "", device] = captureGroups(
    message,
    /but got (\w{1,20}) is on (\w{1,10})(?::\d{1,3})?, different from other tensors on (?:cpu|cuda)/,
    /two devices, (?=\w{1,10}[:\d]{0,4} and \w{1,10}[:\d]{0,4}! \(when checking argument for argument (\w{1,20}))\w{1,10}[:\d]{0,4} and (\w{1,10})/,
  );
  const isInLayer = findFrame(context, /nn\/modules\/(?:sparse|linear|conv|normalization|batchnorm)\.py/) !== undefined;
  if (!isInLayer || !namesCpu) return undefined;
  // `index` and `mat1` are the inputs of an embedding and of a linear layer.
  if (/^(?:index|mat1)$/.test(argument)) return device === "cpu" ? "input" : "weights";
  if (/^(?:weight|mat2)$/.test(argument)) return device === "cpu" ? "weights" : "input";
  return undefined;
}
