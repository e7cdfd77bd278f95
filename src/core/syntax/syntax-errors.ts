import type { Node } from "@vscode/tree-sitter-wasm";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { getDataFormat, parseDataText } from "./data.ts";
import { isPythonSource, maskMagics } from "./parse.ts";
import { parseShell } from "./shell.ts";
import { withTree } from "./tree-sitter.ts";

/** Returns whether `text`, as the new content of `path`, has no more syntax errors than the current content. */
export async function hasNoNewSyntaxErrors(path: string, text: string, project: AnalysisContext): Promise<boolean> {
  const format = getDataFormat(path);
  if (format) return (await parseDataText(format, text)) !== undefined;
  const countSyntaxErrors = async (content: string): Promise<number | undefined> =>
    isPythonSource(path, text)
      ? withTree(maskMagics(path, content), project.loadWasm, (tree) => countErrors(tree.rootNode))
      : parseShell(content).errors;
  const after = await countSyntaxErrors(text);
  if (after === undefined) return false;
  // The parsers reject a few valid files, and those can still be edited elsewhere.
  return after === 0 || after <= ((await countSyntaxErrors((await project.read(path))?.text ?? "")) ?? 0);
}

function countErrors(root: Node): number {
  let count = 0;
  const stack = [root];
  for (let node; (node = stack.pop());) {
    if (node.isError || node.isMissing) count += 1;
    else if (node.hasError) for (const child of node.children) if (child) stack.push(child);
  }
  return count;
}
