import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import type { Edit } from "../../../text/text.ts";
import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { findFailingConflicts, findFurtherConflicts } from "./placement/conflicts.ts";
import type { Inference } from "./placement/tensors.ts";
import type { Repair } from "./move-edits.ts";
import { createRepairs } from "./repairs.ts";

/** A moved tensor can conflict with another CPU tensor, which the next pass finds. */
const MAX_PASSES = 3;

/**
 * Returns the one candidate that repairs the failing operation and the later conflicts in the same files, if the repair
 * of the failing operation belongs to the requested remedy.
 */
export async function proposeDeviceRepair(context: RemedyContext, detail: string): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const { repairs, isAssumed } = program.memoize(`device repairs ${JSON.stringify(context.placement.location)}`, () =>
    planRepairs(context, { program, allCallers: false, moved: new Set(), cache: new Map() }),
  );
  const [first] = repairs;
  if (first?.remedyId !== context.request.id) return [];
  return proposeEdits(
    first.action,
    detail,
    mergeEdits(repairs.flatMap(({ edits }) => edits)),
    isAssumed && "The source does not show that this value is a tensor on the CPU.",
  );
}

function planRepairs(context: RemedyContext, inference: Inference): { repairs: Repair[]; isAssumed: boolean } {
  const { program } = inference;
  const failing = findFailingConflicts(context, inference);
  const repairs = failing.flatMap((conflict) => createRepairs(conflict, inference));
  const modules = program.modules.filter(
    (module) =>
      program.cells.includes(module) ||
      program.frames.some(({ file }) => file === module.source.path) ||
      module.findDescendants("for_statement").some((loop) => /loader/i.test(loop.getField("right")?.text ?? "")),
  );
  for (let pass = 0, repairCount = 0; pass < MAX_PASSES && repairs.length > repairCount; pass += 1) {
    repairCount = repairs.length;
    const moved = new Set<SyntaxNode>(repairs.flatMap((repair) => repair.moved));
    const next = { program, allCallers: true, moved, cache: new Map() };
    const further = findFurtherConflicts(modules, next).flatMap((conflict) => createRepairs(conflict, next));
    repairs.push(...further.filter((repair) => !repair.moved.every((node) => moved.has(node))));
  }
  return { repairs, isAssumed: failing.some(({ isAssumed }) => isAssumed) };
}

/** Drops repeated edits, and joins insertions at one position. */
function mergeEdits(edits: Edit[]): Edit[] {
  const groups = new Map<string, Edit[]>();
  for (const edit of edits) {
    const key = JSON.stringify([edit.file, edit.start, edit.end]);
    groups.set(key, [...(groups.get(key) ?? []), edit]);
  }
  return [...groups.values()].map((group) => ({
    ...(group[0] as Edit),
    text: [...new Set(group.map(({ text }) => text))].join(""),
  }));
}
