import { addEnvironmentFindings } from "../../core/environment/problems.ts";
import { buildExplanation } from "../../core/report/explanation.ts";
import { convertProseToMarkdown } from "../../core/report/markdown-text.ts";
import { probeEnvironment } from "../../node/environment.ts";
import { getLocalIdentity } from "../../node/identity.ts";
import { createReport, type DiagnosisResult } from "../../service/diagnose.ts";
import { TextFormatter } from "./style.ts";
import { formatExplanation } from "./text.ts";
import { formatJson, writeOutput } from "./write.ts";

export interface ReportOptions {
  json?: boolean;
  markdown?: boolean;
  checkEnv?: boolean;
}

export async function printReport(
  stream: NodeJS.WriteStream,
  result: DiagnosisResult,
  options: ReportOptions,
  extraFields: object = {},
): Promise<void> {
  if (options.checkEnv && result.incidents.length > 0) {
    const environment = await probeEnvironment();
    for (const entry of result.incidents) entry.diagnosis = addEnvironmentFindings(entry.diagnosis, environment);
  }
  if (options.json) return writeOutput(stream, formatJson({ ...createReport(result), ...extraFields }));
  const text = options.markdown ? await formatMarkdown(result) : formatText(result, new TextFormatter(stream));
  return writeOutput(stream, text);
}

/** Prints the report to standard error, after a run's own output. Prints nothing for a healthy run, unless as JSON. */
export async function printAfterOutput(
  result: DiagnosisResult,
  options: ReportOptions,
  extraFields?: object,
): Promise<void> {
  if (result.incidents.length === 0 && !options.json) return;
  await writeOutput(process.stderr, "\n");
  await printReport(process.stderr, result, options, extraFields);
}

async function formatMarkdown({ incidents, limitWarnings, hasUnreadInput }: DiagnosisResult): Promise<string> {
  // Only this output format needs the redaction rules.
  const { renderMarkdownReport } = await import("../../core/report/markdown.ts");
  const reports = incidents.map(({ diagnosis }) =>
    renderMarkdownReport(buildExplanation(diagnosis), getLocalIdentity()),
  );
  const notes = limitWarnings.map((note) => `> ${convertProseToMarkdown(note)}\n`);
  return [...(reports.length > 0 ? reports : [formatNoFailure(hasUnreadInput)]), ...notes].join("\n");
}

function formatText({ incidents, limitWarnings, hasUnreadInput }: DiagnosisResult, formatter: TextFormatter): string {
  const hasSeveralLogs = new Set(incidents.map(({ log }) => log)).size > 1;
  const reports = incidents.map(({ diagnosis, log }) => {
    const source = hasSeveralLogs && log ? `${formatter.format(`In ${log}:`, "dim")}\n` : "";
    return source + formatExplanation(buildExplanation(diagnosis), formatter);
  });
  const notes = limitWarnings.map((note) => `${formatter.format(`Note: ${note}`, "dim")}\n`);
  return [
    reports.length > 0
      ? reports.join(`\n${formatter.format("─".repeat(40), "dim")}\n\n`)
      : formatNoFailure(hasUnreadInput),
    ...notes,
  ].join("\n");
}

function formatNoFailure(hasUnreadInput = false): string {
  return hasUnreadInput ? "Some input could not be read. The rest shows no failure.\n" : "No failure found.\n";
}
