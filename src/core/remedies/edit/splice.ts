import type { Source, SyntaxNode } from "../../syntax/syntax-node.ts";
import { getIndentation, createSourceRange, type Edit } from "../../text/text.ts";

export function replaceRange(source: Source, start: number, end: number, text: string): Edit {
  return { ...createSourceRange(source.path, source.text, start, end), text };
}

export const replaceNode = (node: SyntaxNode, text: string): Edit =>
  replaceRange(node.source, node.start, node.end, text);
export const insertText = (source: Source, offset: number, text: string): Edit =>
  replaceRange(source, offset, offset, text);

/** Inserts `lines` above the line at `offset`, with its indentation. */
export function insertLinesAbove(source: Source, offset: number, lines: string[]): Edit {
  const indent = getLineIndent(source.text, offset);
  const text = lines.map((line) => (line && indent + line) + detectLineEnding(source.text)).join("");
  return insertText(source, findLineStart(source.text, offset), text);
}

/** Inserts `lines` below the line at `offset`. A file without a final newline stays without one. */
export function insertLinesBelow(source: Source, offset: number, lines: string[]): Edit {
  return insertText(
    source,
    findLineEnd(source.text, offset),
    lines.map((line) => detectLineEnding(source.text) + line).join(""),
  );
}

export function findLineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
}

/** Returns the offset of the line terminator. */
export function findLineEnd(text: string, offset: number): number {
  const end = text.indexOf("\n", offset);
  return end === -1 ? text.length : end - Number(text[end - 1] === "\r");
}

export function getLineIndent(text: string, offset: number): string {
  return getIndentation(text.slice(findLineStart(text, offset), findLineEnd(text, offset)));
}

export function startsLine({ source, start }: SyntaxNode): boolean {
  return source.text.slice(findLineStart(source.text, start), start).trim() === "";
}

/** Returns the text after the node on its last line. */
export function getLineRemainder({ source, end }: SyntaxNode): string {
  return source.text.slice(end, findLineEnd(source.text, end));
}

export function detectLineEnding(text: string): string {
  return text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
}

/** Returns `content`, which must need no escapes, in the quotes that most strings in the file of `near` use. */
export function quoteString(content: string, near: SyntaxNode): string {
  const starts = near.root.findDescendants("string_start").filter(({ text }) => !/'''|"""/.test(text));
  const quote = starts.filter(({ text }) => text.endsWith("'")).length * 2 > starts.length ? "'" : '"';
  return quote + content + quote;
}

/** Replaces what is between a Python string's quotes. */
export function replaceStringContent(string: SyntaxNode, content: string): Edit {
  const start = string.children[0]?.end ?? string.start;
  return replaceRange(string.source, start, string.children.at(-1)?.start ?? start, content);
}

/** Inserts `lines` below `statement`, with its indentation. */
export function insertStatementBelow({ source, start, end }: SyntaxNode, ...lines: string[]): Edit {
  return insertLinesBelow(
    source,
    end,
    lines.map((line) => getLineIndent(source.text, start) + line),
  );
}

/** Returns the text of `node`, in parentheses if an attribute access would otherwise apply to only a part of it. */
export function formatPrimary(node: SyntaxNode): string {
  const isPrimary = /^(?:identifier|attribute|subscript|call|parenthesized_expression)$/.test(node.type);
  return isPrimary ? node.text : `(${node.text})`;
}

/** Returns the edit that appends `call`, such as `.float()`, to `node`. */
export function appendMethodCall(node: SyntaxNode, call: string): Edit {
  const text = formatPrimary(node);
  return text === node.text ? insertText(node.source, node.end, call) : replaceNode(node, text + call);
}

export function removeDuplicateEdits(edits: Edit[]): Edit[] {
  return [...new Map(edits.map((edit) => [JSON.stringify(edit), edit])).values()];
}
