import { parsePython } from "../../syntax/parse.ts";
import { getCalleeLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { ParameterId } from "../model/definition.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  markUncertain,
  takeWithinLimit,
  type TraceContext,
  type TraceResult,
} from "../model/trace-context.ts";

const MAX_FRAMES = 8;
const MAX_SLICES = 8;
/** A shorter slice is more likely a selection of columns. */
const MIN_LENGTH = 1024;
const NOT_A_LENGTH = /class|vocab|dim|feat|hidden|channel|label|col|top|gene|embed/i;

/** Finds a size that has no conventional name and no loader, by the slices that use it. */
export async function findSliceSizes(parameter: ParameterId, context: TraceContext): TraceResult {
  if (parameter === "train-batch") return findLoopStep(context);
  return parameter === "sequence-length" ? findTruncationLength(context) : [];
}

/** Traces `n` in the `for i in range(0, len(x), n)` or `for rows in order.split(n)` that encloses a frame. */
function findLoopStep(context: TraceContext): TraceResult {
  const { query, project } = context.run;
  return findFirstNonEmpty(
    ...(query.frames ?? []).slice(0, MAX_FRAMES).map(({ file, line }) => async () => {
      const loops = (await parsePython(file, project))?.findDescendants("for_statement") ?? [];
      const enclosing = loops.filter(({ span }) => span.start.line <= line && line <= span.end.line);
      return context.trace(enclosing.flatMap((loop) => getLoopStep(loop) ?? [])[0], [], context);
    }),
  );
}

function getLoopStep(loop: SyntaxNode): SyntaxNode | undefined {
  const call = loop.getField("right");
  if (call?.type !== "call" || loop.findAncestor("function_definition")?.getField("name")?.text === "forward")
    return undefined;
  const [first, , step] = getPositionalArguments(call);
  if (getCalleeLastName(call) === "split") return /perm|order|ind|idx/i.test(call.text) ? first : undefined;
  if (getCalleeLastName(call) !== "range" || step?.type !== "identifier") return undefined;
  // A slice of the second axis iterates over time steps, not samples.
  const slicesRows = (slice: SyntaxNode): boolean =>
    slice.parent?.children[1] === slice && slice.text.includes(step.text);
  return loop.findDescendants("slice").some(slicesRows) ? step : undefined;
}

/** Traces `n` in `tokens[:, :n]` in the entry script. */
async function findTruncationLength(context: TraceContext): TraceResult {
  const { script, project } = context.run;
  const subscripts = (script === undefined ? undefined : await parsePython(script, project))?.findDescendants(
    "subscript",
  );
  const bounds = (subscripts ?? []).flatMap(({ children: [, rows, columns, more] }) =>
    rows?.text === ":" && !more && columns?.text.startsWith(":") ? columns.children : [],
  );
  const named = bounds.filter(({ type, text }) => /^(?:identifier|attribute)$/.test(type) && !NOT_A_LENGTH.test(text));
  const found = await flatMapAsync(takeWithinLimit(named, MAX_SLICES, context), (bound) =>
    context.trace(bound, [], context),
  );
  return markUncertain(found.filter(({ value }) => Number(value) >= MIN_LENGTH));
}
