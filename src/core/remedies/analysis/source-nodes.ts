import { findPathsContaining } from "../../resolve/model/source-files.ts";
import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";

/** Returns the nodes of `types` in the run's Python files that contain `text`. */
export async function findNodes(
  text: string,
  types: string[],
  { query, project }: RemedyContext,
): Promise<SyntaxNode[]> {
  const paths = await findPathsContaining(text, query, project);
  const roots = await Promise.all(paths.map((path) => parsePython(path, project)));
  return roots.flatMap((root) => root?.findDescendants(...types) ?? []);
}
