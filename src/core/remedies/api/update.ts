import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { removeMembers } from "../edit/arguments.ts";
import { replaceNode } from "../edit/splice.ts";
import { removeLines } from "../edit/statements.ts";
import { combineChanges, type Change } from "../model/provider.ts";
import type { Reason } from "../propose/candidates.ts";

/** The edits for one use of a changed API, with their unconfirmed preconditions. */
export interface Update extends Change {
  /** Arguments, pairs, imported names and assignments to delete. Neighbors share commas, so they are removed together. */
  removedNodes?: SyntaxNode[];
  reasons?: Reason[];
}

export function combineUpdates(updates: Update[]): Change {
  const removed = [...new Set(updates.flatMap(({ removedNodes = [] }) => removedNodes))];
  const lists = [...new Set(removed.flatMap(({ parent }) => parent ?? []))];
  const removals = lists.flatMap((list) =>
    removeChildren(
      list,
      removed.filter(({ parent }) => parent === list),
    ),
  );
  // The first edit names the line to change, so it comes from the first update.
  const isRemovalFirst = !!updates[0]?.removedNodes?.length;
  return isRemovalFirst
    ? combineChanges({ edits: removals }, ...updates)
    : combineChanges(...updates, { edits: removals });
}

function removeChildren(parent: SyntaxNode, children: SyntaxNode[]): Edit[] {
  if (parent.type === "expression_statement") return [removeLines(parent) ?? replaceNode(parent, "pass")];
  if (parent.type !== "import_from_statement" || children.length < parent.getFields("name").length)
    return removeMembers(children);
  // The new imports are inserted at the end of this line, so its terminator stays.
  return [(parent.start > 0 ? removeLines(parent) : undefined) ?? replaceNode(parent, "")];
}
