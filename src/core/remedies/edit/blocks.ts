import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { detectLineEnding, findLineEnd, findLineStart, getLineIndent, replaceRange, startsLine } from "./splice.ts";

/** Indents the consecutive `statements` under `header`, after the optional first statement `opening`. */
export function wrapInBlock(statements: SyntaxNode[], header: string, opening?: string): Edit[] {
  const [first, last] = [statements[0], statements.at(-1)];
  if (!first || !last || !startsLine(first)) return [];
  const { root, source } = first;
  const { text } = source;
  const indented = root.findDescendants("block").find((block) => startsLine(block) && block.parent?.parent === root);
  const indentUnit = indented ? getLineIndent(text, indented.start) : "    ";
  const strings = statements
    .flatMap((node) => node.findDescendants("string"))
    .filter((node) => node.text.includes("\n"));
  const [start, end] = [findLineStart(text, first.start), findLineEnd(text, last.end)];
  const body = text.slice(start, end).replace(/(?<=^|\n)[^\r\n]/g, (char, index: number) => {
    return strings.some((string) => string.start < start + index && start + index < string.end)
      ? char
      : indentUnit + char;
  });
  const lines = [header, ...(opening ? [indentUnit + opening] : [])].map(
    (line) => getLineIndent(text, first.start) + line,
  );
  return [replaceRange(source, start, end, [...lines, body].join(detectLineEnding(text)))];
}
