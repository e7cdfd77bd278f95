import {
  VLLM_CACHE_TOO_SMALL,
  VLLM_FREE_MEMORY,
  VLLM_STARTUP_ERROR,
  VLLM_STARTUP_FRAME,
} from "../../frameworks/vllm.ts";
import type { LogExcerpt } from "../../log/stream/line.ts";
import { isLibraryPath } from "../../workspace/library-paths.ts";
import { filterTruthy, findFrame, getFrames } from "../evidence.ts";
import { findAttentionFrame } from "../indicators.ts";
import { captureGroups, getMessage } from "../message.ts";
import { detectPhase } from "../phase.ts";
import type { Phase, RemedyRequest } from "../remedy-request.ts";
import type { Explanation } from "../explanation.ts";
import type { MatchContext } from "../rule.ts";
import { parseRequestedBytes } from "./gpu-stats.ts";

export interface MemoryDemand extends Pick<Explanation, "causes" | "site"> {
  advice: string[];
  remedies: RemedyRequest[];
  /** The suffix after "out of memory" in a title. */
  when: string;
}

const PHASES: Record<Phase | "unknown" | "vllm", { when: string; reason: string; advice: string }> = {
  unknown: {
    when: "",
    reason: "The model and one batch together need more than the GPU has.",
    advice:
      "If it failed only after many steps, look for one very long sample, or for `total += loss` without `.item()`.",
  },
  forward: {
    when: " in the forward pass",
    reason:
      "The activations of one batch do not fit in addition to the model. They grow with the batch size and the input size.",
    advice:
      "If earlier steps passed, look for one very long sample, or for losses and outputs kept without `.detach()`.",
  },
  backward: {
    when: " in the backward pass",
    reason: "The forward pass succeeded, but its saved activations and the gradients do not fit together.",
    advice: "Mixed precision, if it is not on yet, roughly halves the activations.",
  },
  evaluation: {
    when: " during evaluation",
    reason: "Evaluation has its own batch size, and may also keep gradients or gather every prediction on the GPU.",
    advice: "Evaluate under `torch.no_grad()`, and move each batch's results to the CPU.",
  },
  optimizer: {
    when: " in the optimizer step",
    reason:
      "The optimizer's state does not fit: Adam keeps two more copies of every weight. A smaller batch does not reduce it.",
    advice:
      "Train fewer parameters (LoRA, frozen layers), use an 8-bit optimizer or `foreach=False`, or shard with FSDP or ZeRO.",
  },
  vllm: {
    when: " while starting vLLM",
    reason: "vLLM reserves its weights and KV cache at startup, before any training batch exists.",
    advice:
      "Lower `gpu_memory_utilization` (`vllm_gpu_memory_utilization` in TRL) if an allocation failed, or raise it if the KV cache is too small. A lower `max_model_len` needs less cache.",
  },
  loading: {
    when: " while loading the model",
    reason: "The weights alone exceed the free memory. No batch has run yet, so the batch size is irrelevant.",
    advice: "Load in half precision or quantized, shard the model across several GPUs, or use a smaller one.",
  },
};

/**
 * Returns the causes of the run's own memory usage, and the remedies for the phase that failed. `demandRatio` is the
 * failed allocation plus the allocated memory, divided by the available memory.
 */
export function analyzeDemand(context: MatchContext, error: LogExcerpt, demandRatio = 1): MemoryDemand {
  const { phase, frame } = detectPhase(context) ?? {};
  const isVllmStartup = VLLM_STARTUP_ERROR.test(error.text) || findFrame(context, VLLM_STARTUP_FRAME) !== undefined;
  const { when, reason, advice } = PHASES[isVllmStartup ? "vllm" : (phase ?? "unknown")];
  const scalesWithBatch = phase !== "optimizer" && phase !== "loading" && !isVllmStartup;
  const attention = scalesWithBatch ? findAttentionFrame(context) : undefined;
  const restoring = phase === "loading" && /serialization\.py|torch\.load\(/.test(frame?.text ?? "");
  const inNotebook = getFrames(context).some(({ cell }) => cell !== undefined);
  return {
    when,
    causes: [
      restoring && ["`torch.load` restores a second copy of the weights to the GPU that saved them.", frame],
      [reason, error, frame && !isLibraryPath(frame.text) ? frame : undefined],
      attention && ["It failed in attention, where memory can grow quadratically with the sequence length.", attention],
    ],
    advice: filterTruthy([
      advice,
      inNotebook &&
        "Restart the notebook's kernel first: earlier cells, and this error's own traceback, keep their tensors on the GPU.",
    ]),
    remedies: filterTruthy([
      restoring && { id: "map-location" },
      ...(isVllmStartup ? [requestVllmReservation(error)] : requestSourceRepairs(context, phase)),
      scalesWithBatch && { id: "offload-outputs", demandRatio },
      scalesWithBatch && { id: "lower-size", phase, shrink: demandRatio > 2 ? demandRatio : undefined, demandRatio },
      scalesWithBatch && phase !== "evaluation" && { id: "gradient-checkpointing", phase, onlyIfFound: true },
    ]),
    site: scalesWithBatch ? (phase === "evaluation" ? "eval-loader" : "train-loader") : undefined,
  };
}

/** Requests the remedies for mistakes that waste memory. Each is listed only if the source shows its mistake. */
export function requestSourceRepairs(context: MatchContext, phase: Phase | undefined): RemedyRequest[] {
  if (phase === "loading") return [];
  if (phase === "optimizer") return [{ id: "smaller-optimizer-state", phase }];
  return [
    { id: "reduce-gathered-logits", phase },
    requestBroadcastRemoval(context),
    { id: "evaluation-no-grad", phase },
    { id: "detach-accumulated", phase },
    { id: "fused-attention", phase },
  ];
}

export function requestBroadcastRemoval(context: MatchContext): RemedyRequest {
  return { id: "remove-outer-broadcast", requestedBytes: parseRequestedBytes(getMessage(context)) };
}

function requestVllmReservation({ text }: LogExcerpt): RemedyRequest {
  const [free, total] = captureGroups(text, VLLM_FREE_MEMORY);
  return {
    id: "lower-size",
    phase: "loading",
    vllmReservation: VLLM_CACHE_TOO_SMALL.test(text) ? "too-small" : "too-large",
    freeFraction: Number(free) / Number(total) || undefined,
    onlyIfFound: true,
  };
}
