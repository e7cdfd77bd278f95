import { parseFlags } from "../../../resolve/model/command-entries.ts";
import { getFieldNames } from "../../../resolve/python/definitions.ts";
import { listOptions } from "../../../resolve/python/options.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { changeStrings, createSubstringDefinition, isEmptyChange } from "./config-values.ts";
import { describeUncertainMatch, findNearestName } from "./nearest-name.ts";

export const renameFlag: RemedyProvider = {
  id: "rename-flag",
  description: "Replaces each rejected flag with the nearest one that the script declares",
  preconditions: {
    omitted: "No declared flag fits, or several do",
    unsafe: "The two flags share only some of their words, or the command passes both",
  },
  cost: "The flag's value then takes effect.",
  async propose(context) {
    const { modules } = await context.getProgram();
    const declared = modules.flatMap((module) => [
      ...listOptions(module).flatMap(({ flags, negatedFlags = [] }) => [...flags, ...negatedFlags]),
      ...(/HfArgumentParser|\btyro\b/.test(module.text) ? module.findDescendants("class_definition") : [])
        .flatMap(getFieldNames)
        .flatMap((name) => (name ? `--${name}` : [])),
    ]);
    const passed = parseFlags(context.run.invocation.args).toReversed();
    const { unknownNames = [], knownNames = [] } = context.request;
    // argparse reports a missing required flag before an unrecognized one.
    const isRejected = (name: string): boolean =>
      unknownNames.includes(name) || (!declared.includes(name) && findNearestName(name, knownNames) !== undefined);
    const renames = passed.flatMap(({ name, word }) => {
      const match = isRejected(name) ? findNearestName(name, declared) : undefined;
      return match ? [{ name, word, match }] : [];
    });
    const change = await changeStrings(
      renames.map(({ name, word, match }) => [createSubstringDefinition(word, name), match.name]),
      context,
    );
    if (isEmptyChange(change)) return [];
    const action = `Change ${renames.map(({ name, match }) => `${name} to ${match.name}`).join(", ")}`;
    const reasons = renames.flatMap(({ name, match }) => [
      describeUncertainMatch(name, match),
      passed.some((flag) => flag.name === match.name) && `The command already passes \`${match.name}\`.`,
    ]);
    return [addUnconfirmed({ ...change, action, detail: "The script's parser declares that name." }, ...reasons)];
  },
};
