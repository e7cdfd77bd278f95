import { createRequire } from "node:module";
import { PROVIDERS } from "../../../../src/core/remedies/providers/index.ts";

const load = createRequire(import.meta.filename);

/** Each remedy has a file of examples, named by its id. */
export const EXAMPLES = Object.keys(PROVIDERS).flatMap((id) =>
  load(`./${id}.ts`).default.map((example) => ({ ...example, request: { id, ...example.request } })),
);
