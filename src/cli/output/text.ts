import type { Cause } from "../../core/rules/result.ts";
import type { Explanation } from "../../core/report/explanation.ts";
import {
  formatDiffLines,
  formatChart,
  describeRerun,
  formatSourceLines,
  formatStackLines,
  formatSymptom,
} from "../../core/report/plain.ts";
import type { Remedy, Rerun } from "../../core/remedies/model/remedy.ts";
import { truncateText } from "../../core/text/text.ts";
import type { TextStyle, TextFormatter } from "./style.ts";

const MAX_EXCERPT_LENGTH = 160;
const DIFF_STYLES: Record<string, TextStyle> = { "+": "green", "-": "red", "@": "dim" };

export function formatExplanation(explanation: Explanation, formatter: TextFormatter): string {
  const { fixes, causes, pictures, advice, link, stacks, related, symptoms } = explanation;
  const indentLine = (text: string, textStyle?: TextStyle): string => `  ${formatter.format(text, textStyle)}`;
  const formatSection = <T>(
    heading: string,
    items: T[],
    formatItem: (item: T, index: number) => string | string[],
  ): string[] => (items.length > 0 ? [formatter.format(heading, "bold"), ...items.flatMap(formatItem)] : []);
  const blocks = [
    ...formatHeader(explanation, formatter),
    formatSection("Fixes", fixes, (fix, index) => formatRemedy(fix, index, formatter)),
    formatSection("Likely causes", causes, (cause, index) => formatCause(cause, index, formatter)),
    ...pictures.map((picture) => formatChart(picture).map((line) => indentLine(line))),
    formatSection("What to try", [...advice, ...(link ? [link] : [])], (text) => formatter.wrap("  - ", text)),
    ...stacks.map(({ label, frames }) =>
      formatSection(label, formatStackLines(frames), ({ text, own }) => indentLine(text, own ? undefined : "dim")),
    ),
    formatSection("Secondary errors", symptoms, (symptom) =>
      indentLine(truncateText(formatSymptom(symptom), MAX_EXCERPT_LENGTH), "dim"),
    ),
    formatSection("Related locations", findUnlistedLocations(related, stacks), ({ label, start, message }) =>
      indentLine(`${label}:${start.line}  ${message}`),
    ),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

export function formatDiffLine(line: string, formatter: TextFormatter): string {
  return formatter.format(line, DIFF_STYLES[line.charAt(0)]);
}

function formatHeader(
  { severity, kind, title, location, fixLocation, verdict, confidence, caveats, checkpoint }: Explanation,
  formatter: TextFormatter,
): string[][] {
  const textStyle = severity === "error" ? "red" : "yellow";
  const formatLocation = (prefix: string, range: Explanation["location" | "fixLocation"]): string[] =>
    range
      ? [`  ${prefix} ${formatter.format(`${range.label}:${range.start.line}:${range.start.column}`, "cyan")}`]
      : [];
  return [
    [
      `${formatter.format(`${severity}[${kind}]`, "bold", textStyle)}: ${formatter.format(title, "bold")}`,
      ...formatLocation("at", location),
      ...formatLocation("fix at", fixLocation),
    ],
    location
      ? formatSourceLines(location).map(({ text, marked }) => `  ${formatter.format(text, marked ? textStyle : "dim")}`)
      : [],
    [
      ...formatter.wrap("", verdict),
      ...formatter.wrap("", `${confidence.label}: ${confidence.reason}.`, "dim"),
      ...caveats.flatMap((caveat) => formatter.wrap("", caveat, "yellow")),
      ...(checkpoint ? formatter.wrap("", checkpoint) : []),
    ],
  ];
}

function formatRemedy(
  { id, title, detail, provenance, cost, diff, rerun, applicability, unconfirmed, rerunPlan }: Remedy,
  index: number,
  formatter: TextFormatter,
): string[] {
  const prefix = `  ${index + 1}. `;
  const indent = " ".repeat(prefix.length);
  return [
    `${prefix}${formatter.format(title, "bold")} ${formatter.format(`[${id}] (${applicability})`, "dim")}`,
    ...(detail ? formatter.wrap(indent, detail) : []),
    ...(provenance ? [indent + formatter.format(`Provenance: ${provenance}`, "dim")] : []),
    ...formatRerunPlan(rerunPlan, indent, formatter),
    ...(rerun && (diff.length === 0 || rerunPlan?.status === "resume") ? formatRerun(rerun, indent, formatter) : []),
    ...unconfirmed.flatMap((text) => formatter.wrap(indent, `Unconfirmed: ${text}`, "yellow")),
    ...(cost ? formatter.wrap(indent, `Cost: ${cost}`, "dim") : []),
    ...formatDiffLines(diff).map((line) => (indent + formatDiffLine(line, formatter)).trimEnd()),
  ];
}

export function formatRerunPlan(plan: Remedy["rerunPlan"], indent: string, formatter: TextFormatter): string[] {
  if (plan?.status === "at-risk") return formatter.wrap(indent, `Checkpoint at risk: ${plan.message}`, "yellow");
  return plan ? formatter.wrap(indent, plan.message) : [];
}

/** Returns the command on its own line, unwrapped, so that it can be copied. */
export function formatRerun(rerun: Rerun, indent: string, formatter: TextFormatter): string[] {
  if (rerun.command === undefined) return formatter.wrap(indent, describeRerun(rerun));
  const heading = rerun.commandSource === "log" ? "Check this command, which is from the log, and run it:" : "Run:";
  return [indent + heading, `${indent}  ${formatter.format(rerun.command, "cyan")}`];
}

function formatCause({ text, evidence }: Cause, index: number, formatter: TextFormatter): string[] {
  const prefix = `  ${index + 1}. `;
  const excerpts = evidence.map((excerpt) =>
    truncateText(`log line ${excerpt.logLine}: ${excerpt.text.split("\n")[0]}`, MAX_EXCERPT_LENGTH),
  );
  return [
    ...formatter.wrap(prefix, text),
    ...excerpts.map((excerpt) => " ".repeat(prefix.length) + formatter.format(excerpt, "dim")),
  ];
}

/** Returns the related locations that no printed traceback shows. */
function findUnlistedLocations(related: Explanation["related"], stacks: Explanation["stacks"]): Explanation["related"] {
  const shown = stacks.flatMap((stack) => stack.frames).map((frame) => frame.local);
  return related.filter(({ file, start }) => !shown.some((local) => local?.file === file && local.line === start.line));
}
