import { CLASS_INDEX_LOSS } from "../../../frameworks/dtypes.ts";
import { findLayerCalls } from "../../analysis/layers.ts";
import { DEFAULT_IGNORE_INDEX } from "../../../frameworks/pytorch-labels.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { canAlias, findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { setArgument } from "../../edit/arguments.ts";
import { replaceNode } from "../../edit/splice.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { analyzeLabels } from "./label-analysis.ts";
import { isObservedSentinel } from "./observed-range.ts";
import { inferValueRange } from "./value-range.ts";

export const ignoreIndex: RemedyProvider = {
  id: "ignore-index",
  description: "Passes the label of unlabeled or padded positions to each loss as `ignore_index`",
  preconditions: {
    omitted: "That label is one of only two, as in labels of -1 and 1 or a mask of 0 and 255",
    unsafe:
      "Neither the source nor inspection shows that the label is no class, or the loss already ignores another label in the data",
  },
  cost: "Positions with this label no longer contribute to the loss.",
  async propose(context) {
    const analysis = await analyzeLabels(context);
    if (analysis?.sentinel === undefined) return [];
    const { loss, sentinel, fills, bounds, isComplete, classCount, sizes } = analysis;
    const { program } = sizes;
    const hasOneClass = bounds !== undefined && bounds.minimum === bounds.maximum;
    if (fills.length > 0 ? isComplete && hasOneClass : classCount === 2) return [];
    const reasons = [
      fills.length === 0 &&
        !isObservedSentinel(context.request.indexRange) &&
        `The source does not show that ${sentinel} marks unlabeled positions. If it is a class, the model will not learn it.`,
      hasOneClass && classCount === 2 && `${sentinel} may be the second of two classes.`,
    ];
    const detail = `The labels contain ${sentinel}, which is no class, and the loss does not skip it.`;
    if (!loss) {
      const edits = fills.map((fill) => replaceNode(findLiteral(fill, program) ?? fill, String(DEFAULT_IGNORE_INDEX)));
      return proposeEdits(`Mark ignored labels with ${DEFAULT_IGNORE_INDEX}`, detail, edits, ...reasons);
    }

    const constructors = new Set<SyntaxNode>();
    const losses = findLayerCalls(CLASS_INDEX_LOSS, program);
    if (!losses.some(({ call }) => call === loss.call)) return [];
    for (const { call, constructorCall } of [loss, ...losses]) {
      const target = findArgument(call, "target", 1);
      if (!target) continue;
      const range = await inferValueRange(target, sizes);
      const hasSentinel = range.some((interval) => interval?.minimum === sentinel);
      const isUntraced = range.every((interval) => !interval) && !findArgument(constructorCall, "ignore_index");
      if (!hasSentinel && !isUntraced && !canAlias(target, analysis.targets[0], program)) continue;
      constructors.add(constructorCall);
      const argument = findArgument(constructorCall, "ignore_index");
      const ignored = argument ? await sizes.evaluate(argument) : DEFAULT_IGNORE_INDEX;
      if (ignored !== sentinel && range.some((interval) => interval && interval.minimum === ignored))
        reasons.push(`The labels also contain ${ignored}, which the loss would no longer skip.`);
    }
    const edits = [...constructors].flatMap((call) =>
      setArgument(call, "ignore_index", formatSentinel(sentinel, fills, call)),
    );
    return proposeEdits(`Set ignore_index=${sentinel}`, detail, edits, ...reasons);
  },
};

function findLiteral(fill: SyntaxNode, program: Program): SyntaxNode | undefined {
  const [origin, other] = findOriginNodes(fill, program);
  return !other && /ignor|label/i.test(fill.text) && /^-?\d+$/.test(origin?.text ?? "") ? origin : undefined;
}

/** Returns the name of the constant for `sentinel` if the file of `call` binds it first, and else the number. */
function formatSentinel(sentinel: number, [fill]: SyntaxNode[], call: SyntaxNode): string {
  const isBound = call.root.children.some((statement) => {
    const names =
      statement.type === "import_from_statement"
        ? statement.getFields("name")
        : [statement.children[0]?.getField("left")];
    return statement.end <= call.start && names.some((name) => name?.text === fill?.text);
  });
  return fill && /^[A-Z_]+$/.test(fill.text) && isBound ? fill.text : String(sentinel);
}
