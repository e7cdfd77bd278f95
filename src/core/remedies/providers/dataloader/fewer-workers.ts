import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { findFailingLoader, getWorkersArgument, findWorkerDefinitions } from "../../analysis/loaders.ts";
import { getIntegerValue } from "../../analysis/definitions.ts";
import { proposeEdits, proposeForEach, proposeValue } from "../../propose/candidates.ts";

const DETAIL = "Each worker of each rank holds its own copy of the dataset, open files and batches in shared memory.";

export const fewerWorkers: RemedyProvider = {
  id: "fewer-workers",
  description: "Halves `num_workers`",
  preconditions: { omitted: "There are fewer than 2" },
  cost: "The GPU may have to wait for data.",
  getAdvice: () => ({
    title: "Use fewer DataLoader workers",
    detail: `Halve \`num_workers\`. ${DETAIL}`,
    parameter: "workers",
  }),
  async propose(context) {
    const loader = await findFailingLoader(context);
    const definitions = await findWorkerDefinitions(loader, context);
    if (definitions[0]?.isCertain && (getIntegerValue(definitions[0]) ?? 2) < 2) return undefined;
    const count = loader && getWorkersArgument(loader);
    if (definitions.length === 0 && count?.text.includes("cpu_count")) {
      return proposeEdits("Set num_workers=2", DETAIL, [replaceNode(count, "2")]);
    }
    return proposeForEach(definitions, async (definition) => {
      const from = getIntegerValue(definition) ?? 0;
      const to = Math.floor(from / 2);
      const action = `Lower ${definition.name} from ${from} to ${to}`;
      return to > 0 ? proposeValue(definition, to, { action, detail: DETAIL }, context) : [];
    });
  },
};
