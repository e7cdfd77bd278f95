import { containsFrame } from "../../resolve/model/frames.ts";
import { listParentPackages } from "../../resolve/model/packages.ts";
import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { isCell } from "../../workspace/paths.ts";
import { findMainGuard } from "../edit/guard.ts";
import { isImport, mayLoadFramework } from "../edit/statements.ts";
import type { RemedyContext } from "../model/provider.ts";

/** Returns the user's code that runs first: the entry script, or a notebook's first cell that imports anything. */
export async function findEntryModule(context: RemedyContext): Promise<SyntaxNode | undefined> {
  const { launch, placement, project } = context;
  const top = placement.stacks.flatMap(({ frames }) => frames).filter(({ name }) => name === "<module>");
  const isStarted = (path: string): boolean => path === launch.script || top.some(({ local }) => local?.file === path);
  const script = [placement.script, launch.script].find((path) => path !== undefined && !isCell(path));
  const root = script === undefined ? undefined : await parsePython(script, project);
  // The outermost frame of a log may be in a module that something else imported, long after CUDA started.
  if (root && (isStarted(root.source.path) || (project.workspace.cells.length === 0 && isProgram(root)))) {
    return root.children.length > 0 ? root : undefined;
  }
  for (const { path } of project.workspace.cells) {
    const cell = await parsePython(path, project);
    const hasOwnMagic = cell?.source.text.trimStart().startsWith("%%");
    if (!hasOwnMagic && cell?.findDescendants("import_statement", "import_from_statement").length) return cell;
  }
  return undefined;
}

/** Returns the first of the user's code that can load a framework. With `python -m`, that may be a package around the script. */
export async function findFirstModule(context: RemedyContext): Promise<SyntaxNode | undefined> {
  const { project, run } = context;
  for (const path of await listParentPackages(run)) {
    const root = await parsePython(path, project);
    if (root && mayLoadFramework(root)) return root;
  }
  return findEntryModule(context);
}

/** Returns the script's top-level statement that was running, unless it is an import. */
export function findFailingStatement(root: SyntaxNode, context: RemedyContext): SyntaxNode | undefined {
  if (context.placement.location?.drift === "changed") return undefined;
  // The frames inside functions that the script defines are not at its top level.
  const failing = root.children.find((node) => !node.type.endsWith("_definition") && containsFrame(node, context));
  return failing && !isImport(failing) ? failing : undefined;
}

function isProgram(root: SyntaxNode): boolean {
  return findMainGuard(root) !== undefined || root.children.some(({ type }) => type === "for_statement");
}
