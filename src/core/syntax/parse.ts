import { getExtension, isCell } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { SyntaxNode } from "./syntax-node.ts";
import { copyTree, withTree } from "./tree-sitter.ts";

/** Returns the `module` node of a Python file or notebook cell, or undefined if it is missing or too large. */
export function parsePython(path: string, project: AnalysisContext): Promise<SyntaxNode | undefined> {
  return project.memoize(`parse python ${path}`, async () => {
    const text = (await project.read(path))?.text;
    if (text === undefined) return undefined;
    return withTree(maskMagics(path, text), project.loadWasm, (tree) => copyTree(tree, { path, text }));
  });
}

/** Replaces IPython's `!command` and `%magic` lines with expressions of the same length, so that blocks parse. */
export function maskMagics(path: string, text: string): string {
  const maskLine = (_: string, indent: string, rest: string): string => `${indent}0${" ".repeat(rest.length)}`;
  return isCell(path) ? text.replace(/^([ \t]*)[!%]([^\r\n]*)/gm, maskLine) : text;
}

/** Job scripts have any extension or none, so whatever is not Python or data counts as shell. */
export function isPythonSource(path: string, text: string): boolean {
  return isCell(path) || getExtension(path) === ".py" || /^#![^\n]*python/.test(text);
}
