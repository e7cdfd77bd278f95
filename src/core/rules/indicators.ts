import type { LogExcerpt } from "../log/stream/line.ts";
import { findContextLine, findFrame } from "./evidence.ts";
import type { MatchContext } from "./rule.ts";

// Each function returns the frame or log line that indicates a property of the machine or the model.

/** WSL mounts Windows drives as `/mnt/c`, `/mnt/d` and so on. */
export function findWslFrame(context: MatchContext): LogExcerpt | undefined {
  return findFrame(context, /^\/mnt\/[a-z]\/|\/lib\/wsl\//);
}

export function findWindowsFrame(context: MatchContext): LogExcerpt | undefined {
  return findFrame(context, /^[a-z]:\//i);
}

export function findAttentionFrame(context: MatchContext): LogExcerpt | undefined {
  return findFrame(context, /attention|attn/i);
}

export function findDataParallelFrame(context: MatchContext): LogExcerpt | undefined {
  return findFrame(context, /\/(?:data_parallel|parallel_apply)\.py:/);
}

export function findBackwardFrame(context: MatchContext): LogExcerpt | undefined {
  return findFrame(context, /\bbackward\b/);
}

export function findHalfPrecisionLine(context: MatchContext): LogExcerpt | undefined {
  return findContextLine(
    context,
    /CUDA_R_16B?F|cublasHgemm|CUDNN_DATA_(?:HALF|BFLOAT16)|dtype=torch\.(?:half|b?float16)/,
  );
}

export function isRocm({ text }: MatchContext): boolean {
  return /\bHIP\b|hipError|HIPBLAS|miopen|AMD_SERIALIZE|HSA_STATUS|Memory access fault by GPU/.test(text);
}
