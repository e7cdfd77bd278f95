import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument, getCalleeLastName, getStringValue } from "../../../syntax/python.ts";
import { findExpressionDefinitions } from "../../analysis/definitions.ts";
import { getMemberKey } from "../../edit/arguments.ts";
import { replaceStringContent } from "../../edit/splice.ts";
import { combineChanges, type RemedyProvider } from "../../model/provider.ts";
import { addUnconfirmed } from "../../propose/candidates.ts";
import { changeStrings, isEmptyChange, listConfigDefinitions } from "./config-values.ts";
import { describeUncertainMatch, findNearestName, splitWords, type NameMatch } from "./nearest-name.ts";

const MONITOR_KEY = /^(?:monitor|metric_for_best_model)$/;

export const renameMetric: RemedyProvider = {
  id: "rename-metric",
  description: "Makes every callback and scheduler that monitors a missing metric monitor the nearest logged one",
  preconditions: {
    omitted: "No logged metric fits, or several do",
    unsafe: "The metric is of another split, or the names share only some of their words",
  },
  cost: "Early stopping, scheduling and the choice of the best checkpoint then follow that metric.",
  async propose(context) {
    const { unknownName: name = "", knownNames = [] } = context.request;
    const program = await context.getProgram();
    const match = findNearestMetric(name, knownNames);
    // A metric that the code logs is missing for another reason, such as a validation loop that did not run.
    const isLogged = program
      .getNodes("call")
      .some((call) => getCalleeLastName(call) === "log" && getStringValue(findArgument(call, "name", 0)) === name);
    if (!match || isLogged) return [];
    const monitors = [
      ...program
        .getNodes("keyword_argument", "pair")
        .filter((member) => MONITOR_KEY.test(getMemberKey(member)))
        .map((member) => member.getField("value")),
      ...program
        .getNodes("call")
        .filter((call) => getCalleeLastName(call) === "EarlyStopping")
        .map((call) => findArgument(call, "monitor", 0)),
    ].flatMap((node) => node ?? []);
    // Transformers adds the prefix `eval_` to `metric_for_best_model`.
    const isMissing = (value: unknown): boolean => value === name || `eval_${String(value)}` === name;
    const traced = await Promise.all(monitors.map((node) => findExpressionDefinitions(node, context)));
    const configured = (await listConfigDefinitions(context)).filter(({ keys }) => MONITOR_KEY.test(keys.at(-1) ?? ""));
    const definitions = [...traced.flat(), ...configured].filter(
      ({ value, syntax }) => isMissing(value) && syntax !== "python",
    );
    const literals = [
      ...monitors.flatMap((node) => findOriginNodes(node, program)),
      ...program
        .getNodes("string")
        .filter((node) =>
          traced.flat().some(({ range }) => range.file === node.source.path && range.start === node.start),
        ),
    ];
    const edits = literals
      .filter((node) => isMissing(getStringValue(node)))
      .map((node) => replaceStringContent(node, match.name));
    const change = combineChanges(
      { edits },
      await changeStrings(
        definitions.map((definition) => [definition, match.name]),
        context,
      ),
    );
    const candidate = {
      ...change,
      action: `Monitor ${match.name}`,
      detail: `The run logs \`${match.name}\` and no \`${name}\`.`,
    };
    return isEmptyChange(change) ? [] : [addUnconfirmed(candidate, describeUncertainMatch(name, match))];
  },
};

function findNearestMetric(name: string, metrics: string[]): NameMatch | undefined {
  const match = findNearestName(name, metrics);
  if (match)
    return splitWords(match.name).join() === [...splitWords(name), "epoch"].join()
      ? { ...match, basis: "synonym" }
      : match;
  const [otherSplit, ambiguous] = metrics.filter((metric) => splitWords(metric).at(-1) === splitWords(name).at(-1));
  return otherSplit !== undefined && ambiguous === undefined ? { name: otherSplit, basis: "partial" } : undefined;
}
