import { findFileLine, type LogFileStart } from "../../core/incidents/log-groups.ts";
import { getBaseName } from "../../core/workspace/paths.ts";
import type { PrimaryLocation } from "../../core/locate/locations.ts";
import type { LogExcerpt } from "../../core/log/stream/line.ts";
import type { Hunk } from "../../core/remedies/model/remedy.ts";
import { getIndentation, truncateText } from "../../core/text/text.ts";
import { stripInstallDirectory } from "../common/plain-text.ts";
import { markup, renderButton, type Content, type Html } from "./html.ts";

const MAX_EXCERPT_LENGTH = 280;

/** Renders the failing line with its context, underlined as in the editor. */
export function renderSourceExcerpt({ file, label, start, end, source }: PrimaryLocation): Html {
  const indent = getCommonIndent(source.lines);
  const rows = source.lines.map((text, index) => {
    const line = source.firstLine + index;
    if (line < start.line || line > end.line) return renderRow("", line, text.slice(indent));
    const from = Math.max(getIndentation(text).length, line === start.line ? start.column - 1 : 0);
    const to = Math.max(from, line === end.line ? end.column - 1 : text.length);
    return renderRow("marked", line, highlightRange(text.slice(indent), from - indent, to - indent));
  });
  const hasText = (text: string): boolean => text.trim() !== "";
  const shown = rows.slice(Math.max(0, source.lines.findIndex(hasText)), source.lines.findLastIndex(hasText) + 1);
  return renderBlock(renderLocationLink({ file, label, ...start }), shown);
}

/** Renders the changed lines with one line of context. */
export function renderDiff({ file, label, firstLine, lines }: Hunk): Html {
  const first = lines.findIndex(({ change }) => change !== " ");
  const shown = lines.slice(Math.max(0, first - 1), lines.findLastIndex(({ change }) => change !== " ") + 2);
  const indent = getCommonIndent(shown.map(({ text }) => text));
  const rows = shown.map(({ change, text }, index) => {
    const dedented = text.slice(indent);
    if (change === " ") return renderRow("", "", dedented);
    const counterpart = shown[change === "-" ? index + 1 : index - 1];
    const isPair = counterpart !== undefined && counterpart.change !== change && counterpart.change !== " ";
    const content = isPair ? highlightDifference(dedented, counterpart.text.slice(indent)) : dedented;
    if (change === "-") return renderRow("removed", "−", markup`<del>${content}</del>`);
    return renderRow("added", "+", markup`<ins>${content}</ins>`);
  });
  return renderBlock(renderLocationLink({ file, label, line: firstLine + first }), rows);
}

/** Renders a log excerpt with a link to its line. */
export function renderLogExcerpt({ text, logLine }: LogExcerpt, logFiles: readonly LogFileStart[] = []): Html {
  const fileLine = findFileLine(logFiles, logLine);
  const shown = truncateText(stripInstallDirectory(text.trim()), MAX_EXCERPT_LENGTH);
  const link = renderButton(
    { type: "showLog", logLine, text: shown },
    "link",
    fileLine ? `${getBaseName(fileLine.path)}:${fileLine.line}` : `log:${logLine}`,
    "Show this line in the log",
  );
  return markup`<div class="quote"><samp>${shown}</samp>${link}</div>`;
}

export function renderLocationLink(location: { file: string; label: string; line: number; column?: number }): Html {
  const { file, label, line, column } = location;
  return renderButton({ type: "open", file, line, column }, "link", `${label}:${line}`);
}

/** Highlights the tokens of `text` that differ from `other`. */
function highlightDifference(text: string, other: string): Html {
  const [tokens, otherTokens] = [text.split(/\b/), other.split(/\b/)];
  const shortest = Math.min(tokens.length, otherTokens.length);
  let [head, tail] = [0, 0];
  while (head < shortest && tokens[head] === otherTokens[head]) head += 1;
  while (head + tail < shortest && tokens.at(-1 - tail) === otherTokens.at(-1 - tail)) tail += 1;
  const getPrefixLength = (count: number): number => tokens.slice(0, count).join("").length;
  return highlightRange(text, getPrefixLength(head), getPrefixLength(tokens.length - tail));
}

function highlightRange(text: string, from: number, to: number): Html {
  return markup`${text.slice(0, from)}<mark>${text.slice(from, to)}</mark>${text.slice(to)}`;
}

function renderBlock(heading: Html, rows: Html[]): Html {
  return markup`<div class="code"><div class="file">${heading}</div><div class="rows">${rows}</div></div>`;
}

function renderRow(style: string, gutter: string | number, text: Content): Html {
  return markup`<div class="row ${style}"><span class="gutter">${gutter}</span><span class="text">${text}</span></div>`;
}

function getCommonIndent(lines: string[]): number {
  const indents = lines.filter((line) => line.trim() !== "").map((line) => getIndentation(line).length);
  return indents.length === 0 ? 0 : Math.min(...indents);
}
