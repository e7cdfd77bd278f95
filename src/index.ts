// The library: the same classifier and fixes that the editor and the CLI use.
import { DEFAULT_CONFIG, type Config } from "./core/config/config.ts";
import type { Report } from "./core/report/report.ts";
import { createAnalysisContext, toAbsolutePath } from "./service/context.ts";
import { createReport, diagnoseStream } from "./service/diagnose.ts";

export { Classifier, type ClassifierOptions } from "./core/incidents/classifier.ts";
export type { Config, TeamRule } from "./core/config/config.ts";
export type { Report, ReportedIncident, ReportedRemedy } from "./core/report/report.ts";
export type { Incident, Snapshot } from "./core/incidents/incident.ts";

export interface DiagnoseOptions {
  /** The project's root directory, or several. Without one, no file is read. */
  workspace?: string | string[];
  /** The run's working directory. */
  cwd?: string;
  /** The run's command line. It is parsed, never executed. */
  command?: string;
  exitCode?: number;
  config?: Partial<Config>;
  signal?: AbortSignal;
}

export type Log = string | Uint8Array | AsyncIterable<string | Uint8Array>;

/** Returns the report that `train-doctor diagnose --json` prints. */
export async function diagnose(log: Log, options: DiagnoseOptions = {}): Promise<Report> {
  const { workspace = [], command, exitCode, signal } = options;
  const roots = [workspace].flat().map(toAbsolutePath);
  const cwd = options.cwd === undefined ? (command === undefined ? undefined : roots[0]) : toAbsolutePath(options.cwd);
  const project = createAnalysisContext({ roots, config: { ...DEFAULT_CONFIG, ...options.config }, signal });
  const chunks = typeof log === "string" || log instanceof Uint8Array ? [log] : log;
  return createReport(await diagnoseStream(chunks, { project, run: { command, cwd, exitCode } }));
}
