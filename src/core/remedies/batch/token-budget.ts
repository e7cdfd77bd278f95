import { findEntryDefinitions } from "../../resolve/search/by-name.ts";
import { createTraceContext } from "../../resolve/trace/expressions.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";
import { getIntegerValue, parseBoolean } from "../analysis/definitions.ts";
import { proposeValue } from "../propose/candidates.ts";

const DETAIL = "With `use_dynamic_bsz`, this many tokens make one micro batch, and no batch size changes that.";
const COST = "Steps take a little longer. The effective batch stays the same.";

/** Halves verl's tokens for each GPU. Undefined where the run's micro batches are not made by tokens. */
export async function proposeTokenBudget(context: RemedyContext): Promise<RemedyCandidate[] | undefined> {
  const trace = createTraceContext(context.run);
  const findEntry = async (tail: string): Promise<ValueDefinition | undefined> =>
    (await findEntryDefinitions((keys) => keys.slice(-2).join(".") === tail, trace))[0];
  if (!parseBoolean((await findEntry("actor.use_dynamic_bsz"))?.value ?? false)) return undefined;
  const budget = await findEntry("actor.ppo_max_token_len_per_gpu");
  const from = getIntegerValue(budget);
  const prompt = getIntegerValue(await findEntry("data.max_prompt_length"));
  const response = getIntegerValue(await findEntry("data.max_response_length"));
  if (!budget || budget.isDerived || !from || !prompt || !response) return [];
  // verl refuses a budget that the longest sample does not fit in.
  const to = Math.max(Math.floor(from / 2), prompt + response);
  const action = `Lower ${budget.name} from ${from} to ${to}`;
  return to < from ? proposeValue(budget, to, { action, detail: DETAIL, cost: COST }, context) : [];
}
