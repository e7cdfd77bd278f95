/** Matches the frames in which a vLLM engine loads weights, profiles memory, and allocates its KV cache. */
export const VLLM_STARTUP_FRAME =
  /\bvllm\/\S{1,200} in (?:from_engine_args|from_vllm_config|load_model|profile_run|capture_model|determine_(?:num_)?available_\w{1,20}|_?(?:initialize|allocate)_(?:kv_)?cache\w{0,20})\b/;

/** Matches the errors that vLLM raises at startup when its KV cache does not fit. */
export const VLLM_STARTUP_ERROR =
  /No available memory for the cache blocks|is less than desired GPU memory utilization|larger than the available KV cache memory/;

/** Matches the startup errors that a higher `gpu_memory_utilization` repairs. */
export const VLLM_CACHE_TOO_SMALL =
  /No available memory for the cache blocks|larger than the available KV cache memory/;

/** Captures the free and the total GiB in the error for a reservation that exceeds the free memory. */
export const VLLM_FREE_MEMORY = /\(([\d.]{1,12})\/([\d.]{1,12}) GiB\) on startup/;

/** Matches the names of the fraction of the GPU that vLLM reserves. */
export const VLLM_UTILIZATION_KEY = /^(?:vllm_)?gpu_mem(?:ory)?_util(?:ization)?$/;
