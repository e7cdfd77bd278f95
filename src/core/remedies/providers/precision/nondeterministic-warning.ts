import { findCalls } from "../../../resolve/flow/queries.ts";
import { findArgument } from "../../../syntax/python.ts";
import { setArgument } from "../../edit/arguments.ts";
import { quoteString } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";

const DETAIL = "Operations that have a deterministic implementation still use it, and the others print a warning.";

export const nondeterministicWarning: RemedyProvider = {
  id: "nondeterministic-warning",
  description: 'Passes `warn_only=True` to `use_deterministic_algorithms`, or `deterministic="warn"` to Lightning',
  cost: "Runs with one seed can differ slightly, because of this operation.",
  async propose(context) {
    const program = await context.getProgram();
    const modeEdits = findCalls(/^(?:use_deterministic_algorithms|enable_full_determinism)$/, program)
      .filter((call) => findArgument(call, "mode", 0)?.type !== "false")
      .flatMap((call) => setArgument(call, "warn_only", "True", 1));
    const trainerEdits = findCalls(/^Trainer$/, program)
      .filter((call) => findArgument(call, "deterministic")?.type === "true")
      .flatMap((call) => setArgument(call, "deterministic", quoteString("warn", call)));
    return proposeEdits("Only warn about nondeterministic operations", DETAIL, [...modeEdits, ...trainerEdits]);
  },
};
