import { isCell } from "../../../workspace/paths.ts";
import { addMainGuard } from "../../edit/guard.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { findEntryModule, findFailingStatement } from "../../analysis/entry.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL =
  "Each spawned worker imports the script. Under the guard, the training code runs in the main process only.";

export const mainGuard: RemedyProvider = {
  id: "main-guard",
  description: 'Puts the work under `if __name__ == "__main__":`. Definitions, and the globals they use, stay outside',
  preconditions: { omitted: "In a notebook" },
  cost: "Names that are set under the guard no longer exist in the workers, or for code that imports this file.",
  getAdvice: () => ({ title: 'Put the script\'s work under if __name__ == "__main__"', detail: DETAIL }),
  async propose(context) {
    const root = await findEntryModule(context);
    if (root && isCell(root.source.path)) return undefined;
    const failing = root && findFailingStatement(root, context);
    if (!failing) return [];
    return proposeEdits("Put the work under a main guard", DETAIL, addMainGuard(failing));
  },
};
