import { PREALLOCATING_LIBRARIES } from "../../../frameworks/preallocation.ts";
import { findPathsContaining } from "../../../resolve/model/source-files.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeForEach } from "../../propose/candidates.ts";
import { addVariable, findVariable, getRestartNote } from "../../propose/variables.ts";

export const noPreallocation: RemedyProvider = {
  id: "no-preallocation",
  description: "Stops JAX or TensorFlow from reserving the GPU that PyTorch needs, before they are imported",
  preconditions: {
    omitted: "The run imports neither, already limits them, or the log shows another process using the memory",
  },
  cost: "That library allocates memory as it needs it, which can fragment its pool.",
  propose: (context) =>
    proposeForEach(PREALLOCATING_LIBRARIES, async ({ name, importPattern, limitPattern, variable, value }) => {
      const isMentioned = async (pattern: RegExp): Promise<boolean> =>
        (await findPathsContaining(pattern, context.query, context.project)).length > 0;
      if (!(await isMentioned(importPattern)) || (await isMentioned(limitPattern))) return [];
      const existing = await findVariable(variable, context);
      if (existing?.value?.toLowerCase() === value) return [];
      const change = existing ? await existing.change(value) : await addVariable(variable, value, context);
      const detail = `${name} reserves most of the GPU's memory when it starts, and PyTorch cannot use that memory.`;
      return change
        ? [{ ...change, action: `Set ${variable}=${value}`, subject: name, detail: detail + getRestartNote(change) }]
        : [];
    }),
};
