import { findConstructors, findLayerCalls } from "../../analysis/layers.ts";
import { LOGIT_LOSSES } from "../../../frameworks/pytorch-labels.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { findCalls, findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import { getReceiver, findArgument, getLiteralValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import { replaceNode } from "../../edit/splice.ts";
import { addImport } from "../../edit/statements.ts";
import type { RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findOutputSizeArgument, findReplacedHeads, selectFailing } from "./layers.ts";
import { getCommonValue } from "./sizes.ts";

type OutputKind = "logits" | "probabilities" | "unknown";

const MAX_DEPTH = 6;

export const bceWithLogits: RemedyProvider = {
  id: "bce-with-logits",
  description: "Replaces `BCELoss` on raw logits with `BCEWithLogitsLoss`, and a threshold of 0.5 on them with 0",
  preconditions: {
    omitted: "The input comes from a sigmoid or softmax, so the invalid value is NaN",
    unsafe: "The model's last layer is not found, the loss also receives probabilities, or the logits are rounded",
  },
  cost: "The model's outputs stay logits. Apply `sigmoid` wherever you need probabilities.",
  async propose(context) {
    const program = await context.getProgram();
    const losses = findLayerCalls(/^(?:BCELoss|binary_cross_entropy)$/, program).map((loss) => ({
      ...loss,
      ...classifyOutput(findArgument(loss.call, "input", 0), program),
    }));
    const failing = selectFailing(losses, program, context).filter(({ kind }) => kind !== "probabilities");
    if (failing.length === 0) return [];
    const changed = [...failing, ...losses.filter(({ kind }) => kind === "logits")];
    const constructors = new Set(changed.map(({ constructorCall }) => constructorCall));
    const heads = new Set(changed.flatMap(({ head }) => head ?? []));
    const isLogits = (node: SyntaxNode | undefined): boolean => {
      const { head } = classifyOutput(node, program);
      return head !== undefined && heads.has(head);
    };
    const thresholds = program.getNodes("comparison_operator").flatMap(({ children }) => {
      const threshold = children.find((side) => getLiteralValue(side) === 0.5);
      return threshold && children.some(isLogits) ? [replaceNode(threshold, "0")] : [];
    });
    const affected = losses.filter(({ constructorCall }) => constructors.has(constructorCall));
    return proposeEdits(
      `Use ${LOGIT_LOSSES[getCalleeName(failing[0]?.constructorCall as SyntaxNode, program)]}`,
      "This loss takes probabilities, and the model returns logits. Its counterpart applies the sigmoid itself.",
      [...[...constructors].flatMap((call) => renameLoss(call, program)), ...thresholds],
      failing.some(({ kind }) => kind === "unknown") &&
        "The source does not show that the model's output has no sigmoid.",
      affected.some(({ kind }) => kind === "probabilities") && "Another call passes probabilities to the same loss.",
      findCalls(/^round$/, program).some(
        (call) => isLogits(findArgument(call, "input", 0)) || isLogits(getReceiver(call)),
      ) && "Other code rounds the model's output as if it were a probability.",
    );
  },
};

/** Returns what `output` holds, and for logits the layer that computes them. */
function classifyOutput(
  output: SyntaxNode | undefined,
  program: Program,
  depth = 0,
): { kind: OutputKind; head?: SyntaxNode } {
  const origins = depth > MAX_DEPTH ? [] : findOriginNodes(output, program, { throughTensorOperations: true });
  const results = origins.map((origin): { kind: OutputKind; head?: SyntaxNode } => {
    if (origin.type === "subscript") return classifyOutput(origin.getField("value"), program, depth + 1);
    if (origin.type !== "call") return { kind: "unknown" };
    const layer =
      [origin, ...findConstructors(origin, program), ...findReplacedHeads(origin, program)].at(-1) ?? origin;
    if (/^(?:sigmoid|softmax)$/i.test(getCalleeName(layer, program))) return { kind: "probabilities" };
    return findOutputSizeArgument(layer, program) ? { kind: "logits", head: layer } : { kind: "unknown" };
  });
  return { kind: getCommonValue(results.map(({ kind }) => kind)) ?? "unknown", head: results[0]?.head };
}

export function renameLoss(call: SyntaxNode, program: Program): Edit[] {
  const callee = call.getField("function");
  const name = LOGIT_LOSSES[getCalleeName(call, program)];
  if (!callee || !name) return [];
  const attribute = callee.getField("attribute");
  if (attribute) return [replaceNode(attribute, name)];
  const module = getQualifiedName(callee, program)?.split(".").slice(0, -1).join(".");
  return [replaceNode(callee, name), ...(module ? [addImport(call.root, `from ${module} import ${name}`)] : [])];
}
