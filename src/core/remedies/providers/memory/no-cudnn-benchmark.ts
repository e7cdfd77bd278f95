import { findNodes } from "../../analysis/source-nodes.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider, RemedyContext } from "../../model/provider.ts";
import { findDefinitions, parseBoolean } from "../../analysis/definitions.ts";
import { addUnconfirmedToAll, proposeEdits, proposeFirst, proposeFlag } from "../../propose/candidates.ts";

const DETAIL = "cuDNN then stops trying several algorithms, each with its own workspace, for every new input shape.";

/** It has no advice: benchmarking is off unless the project turns it on. */
export const noCudnnBenchmark: RemedyProvider = {
  id: "no-cudnn-benchmark",
  description: "Sets `cudnn.benchmark = False`, where the project turns it on",
  preconditions: { omitted: "It is off", unsafe: "Its value is unknown" },
  cost: "Convolutions on inputs of a fixed size may be somewhat slower.",
  async propose(context) {
    const definitions = await findDefinitions("cudnn-benchmark", context);
    const [value] = await findBenchmarkValues(context);
    const edits = value && [replaceNode(value, "False")];
    const inPlace = proposeEdits("Set cudnn.benchmark = False", DETAIL, edits);
    if (value?.type === "true") return inPlace;
    return proposeFirst(
      () => proposeFlag(definitions, false, DETAIL, context),
      () =>
        definitions[0] && parseBoolean(definitions[0].value) === false
          ? undefined
          : addUnconfirmedToAll(inPlace, "The source does not show that benchmarking was on in this run."),
    );
  },
};

async function findBenchmarkValues(context: RemedyContext): Promise<SyntaxNode[]> {
  return (await findNodes("cudnn.benchmark", ["assignment"], context))
    .filter((assignment) => assignment.getField("left")?.text.endsWith("cudnn.benchmark"))
    .flatMap((assignment) => assignment.getField("right") ?? [])
    .filter(({ type }) => type !== "false");
}
