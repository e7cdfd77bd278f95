import type { RemedyContext } from "../model/provider.ts";
import { findPathsContaining } from "../../resolve/model/source-files.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";

const SHAPE_CONSUMER = String.raw`(?:(?:Embedding|Parameter|Linear|register_buffer)\(|(?:n_positions|max_position_embeddings|im(?:g|age)_size)=)`;

/** Returns whether the run's code uses a name of `setting` in the shape of a parameter, such as a position embedding. */
export async function affectsParameterShape(
  { name, keys }: ValueDefinition,
  { query, project }: RemedyContext,
): Promise<boolean> {
  const names = [name, keys.at(-1) ?? name].map((text) => text.replace(/^-+/, "").replace(/\W/g, "_"));
  const pattern = new RegExp(`${SHAPE_CONSUMER}.{0,120}\\b(?:${names.join("|")})\\b`);
  return (await findPathsContaining(pattern, query, project)).length > 0;
}
