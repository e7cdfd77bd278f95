import { getDataEntries } from "../../../resolve/config/data-entries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { flatMapAsync } from "../../../resolve/model/trace-context.ts";
import { createTraceContext } from "../../../resolve/trace/expressions.ts";
import { getDataNode } from "../../../syntax/data-node.ts";
import { parseData } from "../../../syntax/data.ts";
import { getBaseName, getDirectoryName } from "../../../workspace/paths.ts";
import type { RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { changeStrings, createSubstringDefinition, isEmptyChange } from "./config-values.ts";
import { describeUncertainMatch, findNearestName } from "./nearest-name.ts";

export const renameConfigOption: RemedyProvider = {
  id: "rename-config-option",
  description: "Selects the nearest existing option of a Hydra config group, in the command or a `defaults` list",
  preconditions: { omitted: "No option fits, or several do", unsafe: "The two names share only some of their words" },
  cost: "The run then uses that config file.",
  async propose(context) {
    const { unknownName = "" } = context.request;
    const [group, option] = [getDirectoryName(unknownName), getBaseName(unknownName)];
    const files = (await context.project.listFiles()).filter((path) => /\.ya?ml$/.test(path));
    const siblings = files.filter((path) => getDirectoryName(path).endsWith(`/${group}`));
    const match = findNearestName(
      option,
      siblings.map((path) => getBaseName(path).replace(/\.ya?ml$/, "")),
    );
    if (!match) return [];
    const word = context.run.invocation.args.findLast(({ text }) => text.replace(/^\+/, "") === `${group}=${option}`);
    const parents = files.filter((path) =>
      siblings.some((sibling) => sibling.startsWith(`${getDirectoryName(path)}/`)),
    );
    const definitions = word
      ? [createSubstringDefinition(word, option, word.text.indexOf("="))]
      : (await flatMapAsync(parents, (path) => listDefaults(path, context))).filter(
          ({ keys, value }) => value === option && keys.at(-1)?.endsWith(getBaseName(group)),
        );
    const change = await changeStrings(
      definitions.map((definition) => [definition, match.name]),
      context,
    );
    const candidate = {
      ...change,
      action: `Select ${group}=${match.name}`,
      detail: `The group has no option \`${option}\`.`,
    };
    return isEmptyChange(change) ? [] : [addUnconfirmed(candidate, describeUncertainMatch(option, match))];
  },
};

async function listDefaults(path: string, { project, run }: RemedyContext): Promise<ValueDefinition[]> {
  const [defaults, file] = [getDataNode(await parseData(path, project), ["defaults"]), await project.read(path)];
  const entries = defaults && file ? getDataEntries(defaults, { path, text: file.text }) : [];
  return flatMapAsync(entries, (entry) => entry.resolve(createTraceContext(run)));
}
