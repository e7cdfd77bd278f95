import { VLLM_UTILIZATION_KEY } from "../../frameworks/vllm.ts";
import { getIntegerValue } from "../analysis/definitions.ts";
import { usesTrlConfig } from "../analysis/framework-definitions.ts";
import { findNamedDefinitions } from "../analysis/named-definitions.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";
import { proposeForEach, proposeValue } from "../propose/candidates.ts";

const MAX_UTILIZATION = 0.95;
const UTILIZATION_STEP = 0.05;
/** GRPO compares the completions of one prompt, so it needs at least two. */
const MIN_GENERATION_COUNT = 2;
const MAX_GENERATION_COUNT = 1024;

/** Proposes to change the fraction of the GPU that vLLM reserves, in the direction of `request.vllmReservation`. */
export async function proposeVllmUtilization(context: RemedyContext): Promise<RemedyCandidate[]> {
  const { vllmReservation, freeFraction } = context.request;
  const isTooSmall = vllmReservation === "too-small";
  const detail = "vLLM reserves this fraction of the GPU at startup, for its weights and its KV cache.";
  const cost = isTooSmall
    ? "Less memory remains for training on the same GPU."
    : "The KV cache holds fewer sequences, so generation is slower.";
  return proposeForEach(await findNamedDefinitions(VLLM_UTILIZATION_KEY, context), async (definition) => {
    const from = Number(definition.value);
    const target = isTooSmall ? Math.min(MAX_UTILIZATION, from * 1.5) : (freeFraction ?? from * 0.75) * 0.9;
    const to = Number((Math.round(target / UTILIZATION_STEP) * UTILIZATION_STEP).toFixed(2));
    if (!(to > 0 && (isTooSmall ? to > from : to < from))) return [];
    const action = `${isTooSmall ? "Raise" : "Lower"} ${definition.name} from ${from} to ${to}`;
    return proposeValue(definition, to, { action, detail, cost }, context);
  });
}

/** Proposes a divisor of TRL's `num_generations`, so that the generation batch remains a multiple of it. */
export async function proposeFewerGenerations(context: RemedyContext): Promise<RemedyCandidate[]> {
  if (!(await usesTrlConfig(context))) return [];
  const detail = "Each prompt's completions are generated together, so memory grows with their number.";
  const cost = "Advantages are estimated from smaller groups, so they are noisier.";
  return proposeForEach(await findNamedDefinitions(/^num_generations$/, context), async (definition) => {
    const from = getIntegerValue(definition) ?? 0;
    let to = Math.min(MAX_GENERATION_COUNT, Math.floor(from / 2));
    while (to >= MIN_GENERATION_COUNT && from % to !== 0) to -= 1;
    if (to < MIN_GENERATION_COUNT) return [];
    return proposeValue(
      definition,
      to,
      { action: `Lower ${definition.name} from ${from} to ${to}`, detail, cost },
      context,
    );
  });
}
