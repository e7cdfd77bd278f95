import { VLLM_STARTUP_FRAME } from "../frameworks/vllm.ts";
import type { LogExcerpt } from "../log/stream/line.ts";
import { findFrame } from "./evidence.ts";
import type { Phase, RemedyRequest } from "./remedy-request.ts";
import type { MatchContext } from "./rule.ts";

export interface DetectedPhase {
  phase: Phase;
  /** The frame that indicates the phase. */
  frame: LogExcerpt;
}

const FORWARD = / in (?:forward|_call_impl|call)\b/;
const BACKWARD = / in (?:_engine_run_)?backward\b|\.backward\(|autograd\.grad\(/;
const OPTIMIZER =
  /\/optim(?:izers?)?\/\w+\.py:|optimization\.py:\d+ in step|\bopt\w{0,20}\.step\(|scaler\.step\(| in (?:_init_group|initialize_optimizer_states)\b/;
const LOADING =
  / in (?:_apply|from_pretrained|load_state_dict|_load_state_dict\w*|load_checkpoint|_legacy_load|load_tensor|_cuda_deserialize|_ddp_init_helper|_configure_distributed_model|_configure_optimizer)\b|torch\.load\(|\.from_pretrained\(|\b(?:model|net|network)\.(?:to|cuda)\(/;
/** Sharding a model or starting an engine can run a forward pass of its own, but no batch exists yet. */
const SETUP = new RegExp(
  [
    /\/fsdp\/\S{1,200} in (?:__init__|_auto_wrap|fully_shard|_init_param_handle_from_\w{1,20})\b|\b(?:FSDP|FullyShardedDataParallel|fully_shard)\(/,
    /\/accelerate\/\S{1,200} in (?:prepare_model|_prepare_deepspeed|_prepare_fsdp2|fsdp2_prepare_model)\b|\bdeepspeed\.initialize\(/,
    /lightning\/\S{1,200} in (?:_setup_model|model_to_device|init_deepspeed)\b/,
    VLLM_STARTUP_FRAME,
  ]
    .map(({ source }) => source)
    .join("|"),
);
const LAYER_CONSTRUCTION = /\btorch\/nn\/modules\/\w{1,40}\.py:\d{1,6} in __init__\b/;
const EVALUATION =
  / in _{0,2}(?:(?:do|run|on)_)?(?:eval|evaluate|evaluation|val|valid|validate|validation|test|predict|prediction|inference|infer)(?:_\w+)?(?::|$)|\/(?:eval|evaluate|val|validate|test|predict|inference)\.py:/;

/** Returns the phase of the training step that the stack indicates. */
export function detectPhase(context: MatchContext): DetectedPhase | undefined {
  const forward = findFrame(context, FORWARD);
  // Lightning runs forward and backward inside the optimizer's step, so those two are looked for first.
  const candidates: [Phase, LogExcerpt | undefined][] = [
    ["loading", findFrame(context, SETUP)],
    ["backward", findFrame(context, BACKWARD)],
    ["loading", forward ? undefined : (findFrame(context, LOADING) ?? findFrame(context, LAYER_CONSTRUCTION))],
    ["evaluation", findFrame(context, EVALUATION)],
    ["forward", forward ?? findFrame(context, / in training_step\b/)],
    ["optimizer", findFrame(context, OPTIMIZER)],
  ];
  for (const [phase, frame] of candidates) if (frame) return { phase, frame };
  return undefined;
}

/** Requests a smaller batch or input size for the phase that failed. */
export function requestLowerSize(context: MatchContext): RemedyRequest {
  return { id: "lower-size", phase: detectPhase(context)?.phase };
}
