import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { addVariable, canRerun, findVariable, getRestartNote } from "../../propose/variables.ts";

/** Ends each line that enables a debugging flag, so that its removal can be proposed later. */
export const DEBUG_COMMENT = "# For debugging only.";

/** Proposes a debugging variable as an edit and for one rerun. Returns undefined if the run had it set already. */
export async function proposeDebugVariable(
  { name, value, alsoOn = [] }: { name: string; value: string; alsoOn?: string[] },
  detail: string,
  context: RemedyContext,
): Promise<RemedyCandidate[] | undefined> {
  const variable = await findVariable(name, context);
  if (variable && [value, ...alsoOn].includes(variable.value?.toUpperCase() ?? "")) return undefined;
  const existingChange = await variable?.change(value);
  const change = existingChange ?? (await addVariable(name, value, context, DEBUG_COMMENT));
  const candidates = change
    ? [{ ...change, action: `Set ${name}=${value}`, detail: detail + getRestartNote(change) }]
    : [];
  // The project's own definition would win over one that comes from the shell.
  if (existingChange || !canRerun(context)) return candidates;
  const rerun = { action: `Rerun once with ${name}=${value}`, detail: `${detail} No file changes.` };
  return [...candidates, { ...rerun, env: { [name]: value } }];
}
