import { findOrigins } from "../../../resolve/flow/origins.ts";
import { getCalleeName } from "../../../resolve/flow/queries.ts";
import { formatPrimary, quoteString, replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingLoad } from "./failing-load.ts";

const WRAPPER_PREFIX = /^(?:module\.|_orig_mod\.)+$/;

export const stateDictPrefix: RemedyProvider = {
  id: "state-dict-prefix",
  description:
    "Removes a prefix such as `module.` or `_orig_mod.` from a checkpoint's keys, or loads into the wrapped model",
  preconditions: { unsafe: "The prefix does not explain every missing and unexpected key" },
  cost: "The checkpoint file keeps its keys, so other programs that load it need the same change.",
  async propose(context) {
    const load = await findFailingLoad(context);
    if (!load || !context.request.keyPrefix) return undefined;
    const { prefix, isInCheckpoint, isExact } = context.request.keyPrefix;
    const { model, stateDict } = load;
    const risk = !isExact && "The keys also differ in other ways than this prefix.";
    const detail = "Every weight is then loaded, and `load_state_dict` still checks the keys.";
    if (isInCheckpoint) {
      const text = `{key.removeprefix(${quoteString(prefix, model)}): value for key, value in ${formatPrimary(stateDict)}.items()}`;
      return proposeEdits(
        `Remove "${prefix}" from the checkpoint's keys`,
        detail,
        [replaceNode(stateDict, text)],
        risk,
      );
    }
    const program = await context.getProgram();
    const name = prefix.slice(0, -1);
    // Another run may leave the model unwrapped, as with `if gpu_count > 1: model = DataParallel(model)`.
    const isAlwaysWrapped = findOrigins(model, program, { allCallers: true }).every(({ chain }) =>
      chain.some((node) => node.type === "call" && /DataParallel$|^compile$/.test(getCalleeName(node, program))),
    );
    let inner = `${model.text}.get_submodule(${quoteString(name, model)})`;
    if (/^[a-z_][\w.]*$/i.test(name) && !/\.\d/.test(name)) inner = `${model.text}.${name}`;
    if (WRAPPER_PREFIX.test(prefix) && !isAlwaysWrapped && !name.includes("."))
      inner = `getattr(${model.text}, ${quoteString(name, model)}, ${model.text})`;
    return proposeEdits(`Load into ${model.text}.${name}`, detail, [replaceNode(model, inner)], risk);
  },
};
