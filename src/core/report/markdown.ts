import type { Cause } from "../rules/result.ts";
import { redact, type Identity } from "../redaction/redact.ts";
import type { Remedy } from "../remedies/model/remedy.ts";
import type { Explanation } from "./explanation.ts";
import { formatCodeBlock, formatCodeSpan, convertProseToMarkdown } from "./markdown-text.ts";
import { minimizeDiff } from "./minimal-diff.ts";
import {
  formatDiffLines,
  formatChart,
  describeRerun,
  formatSourceLines,
  formatStackLines,
  formatSymptom,
} from "./plain.ts";

/** Returns `explanation` as redacted Markdown for a bug report. Its source and diffs have no context lines. */
export function renderMarkdownReport(explanation: Explanation, identity: Identity = {}): string {
  const redacted = redact(explanation, identity);
  const { location, confidence, advice, link, symptoms } = redacted;
  const locationText = location ? ` at ${formatCodeSpan(`${location.label}:${location.start.line}`)}` : "";
  const blocks = [
    `## ${convertProseToMarkdown(redacted.title)}`,
    `${formatCodeSpan(redacted.kind)}${locationText}. **${confidence.label}**: ${confidence.reason}.`,
    convertProseToMarkdown(redacted.verdict),
    ...(location ? [renderLines(formatSourceLines(location).filter((line) => line.marked))] : []),
    ...redacted.caveats.map((caveat) => `> ${convertProseToMarkdown(caveat)}`),
    ...(redacted.checkpoint ? [convertProseToMarkdown(redacted.checkpoint)] : []),
    ...renderSection("Error", [
      formatCodeBlock(redacted.error.text),
      ...redacted.pictures.map((chart) => formatCodeBlock(formatChart(chart).join("\n"))),
    ]),
    ...renderSection("Fixes", redacted.fixes.map(renderRemedy)),
    ...renderSection("Likely causes", redacted.causes.map(renderCause)),
    ...renderSection(
      "What to try",
      [...advice, ...(link ? [link] : [])].map((text) => `- ${convertProseToMarkdown(text)}`),
    ),
    ...redacted.stacks.flatMap(({ label, frames }) =>
      renderSection(label, frames.length > 0 ? [renderLines(formatStackLines(frames))] : []),
    ),
    ...renderSection(
      "Secondary errors",
      symptoms.map((symptom) => `- ${formatCodeSpan(formatSymptom(symptom))}`),
    ),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function renderSection(heading: string, blocks: string[]): string[] {
  return blocks.length > 0 ? [`### ${convertProseToMarkdown(heading)}`, ...blocks] : [];
}

function renderLines(lines: { text: string }[]): string {
  return formatCodeBlock(lines.map((line) => line.text).join("\n"));
}

function renderRemedy({ title, detail, provenance, cost, diff, rerun, rerunPlan }: Remedy, index: number): string {
  const prose = [
    detail,
    provenance ? `Provenance: ${provenance}` : "",
    rerunPlan?.message ?? "",
    rerun && diff.length === 0 ? describeRerun(rerun) : "",
    cost && `Cost: ${cost}`,
  ].filter(Boolean);
  const blocks = diff.length > 0 ? [formatCodeBlock(formatDiffLines(minimizeDiff(diff)).join("\n"), "diff")] : [];
  return renderListItem(index, [
    `**${convertProseToMarkdown(title)}**`,
    ...prose.map(convertProseToMarkdown),
    ...blocks,
  ]);
}

function renderCause({ text, evidence }: Cause, index: number): string {
  const quotes = evidence.map((quote) => `- Log line ${quote.logLine}: ${formatCodeSpan(quote.text)}`);
  return renderListItem(index, [convertProseToMarkdown(text), ...quotes]);
}

function renderListItem(index: number, blocks: string[]): string {
  const marker = `${index + 1}. `;
  return marker + blocks.join("\n\n").replaceAll(/\n(?=[^\n])/g, `\n${" ".repeat(marker.length)}`);
}
