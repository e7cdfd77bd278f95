import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getOffset } from "../../text/text.ts";
import type { RemedyContext } from "../model/provider.ts";

/** Returns the calls of the failing statement that satisfy `predicate`, or only the one that Python's carets select. */
export async function findFailingCalls(
  context: RemedyContext,
  predicate: (call: SyntaxNode) => boolean,
): Promise<SyntaxNode[]> {
  const statement = await findLocatedStatement(context);
  const calls = (statement?.findDescendants("call") ?? []).filter(
    (call) => getEnclosingStatement(call) === statement && predicate(call),
  );
  const { location } = context.placement;
  const exact = calls.filter(
    ({ source, start, end }) =>
      location && start === getOffset(source.text, location.start) && end === getOffset(source.text, location.end),
  );
  return exact.length > 0 ? exact : calls;
}

/** Returns the innermost statement at the failure's location, unless that is inferred or the line has changed. */
export async function findLocatedStatement({ placement, project }: RemedyContext): Promise<SyntaxNode | undefined> {
  const { location } = placement;
  if (!location || location.basis === "inferred" || location.drift === "changed") return undefined;
  const root = await parsePython(location.file, project);
  return root && getEnclosingStatement(root.findNodeAt(getOffset(root.source.text, location.start)));
}

/** Returns the innermost statement that contains the node. */
export function getEnclosingStatement(node: SyntaxNode): SyntaxNode | undefined {
  return [node, ...node.getAncestors()].find(({ parent }) => parent?.type === "block" || parent?.type === "module");
}

/** Returns whether the error was raised by the user's own line, and not further down in a library. */
export function isRaisedByUserCode({ placement }: RemedyContext): boolean {
  const stack = placement.stacks.find(({ frames }) => frames.some(({ local }) => local));
  return stack?.frames.at(-1)?.local !== undefined;
}

/** Returns whether the path, function or source of any frame matches. */
export function hasMatchingFrame({ incident }: RemedyContext, pattern: RegExp): boolean {
  return incident.stacks.some(({ frames }) =>
    frames.some(({ path, name = "", source = "" }) => pattern.test(`${path.replaceAll("\\", "/")} ${name} ${source}`)),
  );
}
