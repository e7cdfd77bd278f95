import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import {
  findLineEnd,
  detectLineEnding,
  insertLinesAbove,
  insertLinesBelow,
  getLineRemainder,
  replaceRange,
  findLineStart,
  startsLine,
} from "./splice.ts";

/** Common modules that cannot load a framework. */
const STANDARD_MODULES = new Set(
  `__future__ abc argparse collections contextlib copy csv dataclasses datetime enum functools gc glob io itertools json
  logging math os pathlib pickle random re shutil subprocess sys tempfile time typing warnings`.split(/\s+/),
);

/** Inserts `lines` after the docstring and the standard imports, before any import that can load a framework. */
export function insertBeforeFrameworkImport(root: SyntaxNode, lines: string[], requiredModule: string): Edit {
  const header = findHeaderStatements(root, isStandardImport);
  return insertAfterHeader(
    root,
    header,
    header.some((node) => importsModule(node, requiredModule)) ? [] : [`import ${requiredModule}`],
    lines,
  );
}

export function mayLoadFramework(root: SyntaxNode): boolean {
  return !root.findDescendants("import_statement", "import_from_statement").every(isStandardImport);
}

function isStandardImport(node: SyntaxNode): boolean {
  return isImport(node) && listImportedPackages(node).every((name) => STANDARD_MODULES.has(name));
}

/** Inserts `lines` after the first block of imports. */
export function insertAfterImports(root: SyntaxNode, lines: string[], requiredModule: string): Edit {
  const headerEndIndex = root.children.findIndex((node) => !/import|expression_statement/.test(node.type));
  const top = root.children.slice(0, headerEndIndex === -1 ? undefined : headerEndIndex);
  const imported = top.findIndex((node) => importsModule(node, requiredModule));
  const header = findHeaderStatements(root, (node, index) => index <= imported || isImport(node));
  return insertAfterHeader(root, header, imported === -1 ? [`import ${requiredModule}`] : [], lines);
}

/** Returns an edit that imports `module` at the top of the file, unless it is imported before the node. */
export function ensureImport({ root, start }: SyntaxNode, module: string): Edit[] {
  const imported = root.children.some((node) => node.end <= start && importsModule(node, module));
  return imported ? [] : [addImport(root, `import ${module}`)];
}

export function addImport(root: SyntaxNode, statement: string): Edit {
  return insertAfterHeader(root, findHeaderStatements(root, isImport), [statement], []);
}

/** Returns whether a statement is an `import` after which the module's dotted name can be used. */
function importsModule(node: SyntaxNode, module: string): boolean {
  const names = node.type === "import_statement" ? node.children.filter(({ type }) => type === "dotted_name") : [];
  return names.some(({ text }) => text === module || text.startsWith(`${module}.`));
}

export function isImport({ type }: SyntaxNode): boolean {
  return type === "import_statement" || type === "import_from_statement" || type === "future_import_statement";
}

/**
 * Removes the lines from `first` to `last`, and a doubled blank line. Returns undefined if other code shares those
 * lines.
 */
export function removeLines(first: SyntaxNode, last = first): Edit | undefined {
  if (!startsLine(first) || !endsLine(last)) return undefined;
  const { source } = first;
  const { text } = source;
  const lineEnd = detectLineEnding(text);
  const [start, end] = [findLineStart(text, first.start), findLineEnd(text, last.end)];
  const blankBelow = text.startsWith(lineEnd + lineEnd, end);
  if (start === 0)
    return replaceRange(source, 0, Math.min(text.length, end + lineEnd.length * (blankBelow ? 2 : 1)), "");
  const above = findLineEnd(text, start - 1);
  const blankAbove = above > 0 && findLineStart(text, above) === above;
  return replaceRange(source, blankAbove && blankBelow ? findLineEnd(text, above - 1) : above, end, "");
}

function endsLine(statement: SyntaxNode): boolean {
  return /^(?:#|$)/.test(getLineRemainder(statement).trim());
}

/** Returns the docstring and the statements after it that pass the test, up to the last that ends its line. */
function findHeaderStatements(root: SyntaxNode, predicate: (node: SyntaxNode, index: number) => boolean): SyntaxNode[] {
  const isDocstring = (node: SyntaxNode, index: number): boolean => index === 0 && node.children[0]?.type === "string";
  const end = root.children.findIndex((node, index) => !isDocstring(node, index) && !predicate(node, index));
  const header = root.children.slice(0, end === -1 ? undefined : end);
  return header.slice(0, header.findLastIndex(endsLine) + 1);
}

function insertAfterHeader(root: SyntaxNode, header: SyntaxNode[], imports: string[], lines: string[]): Edit {
  const block = [...imports, ...(lines.length > 0 ? ["", ...lines] : [])];
  const last = header.at(-1);
  if (last)
    return insertLinesBelow(root.source, last.end, imports.length > 0 && !isImport(last) ? ["", ...block] : block);
  return insertLinesAbove(root.source, root.children[0]?.start ?? root.end, [...block, ""]);
}

function listImportedPackages(statement: SyntaxNode): string[] {
  if (statement.type === "future_import_statement") return [];
  const from = statement.getField("module_name");
  return (from ? [from] : statement.children).map(({ text }) => text.split(/[\s.]/, 1)[0] ?? "");
}
