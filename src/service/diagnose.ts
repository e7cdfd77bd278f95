import path from "node:path";
import { Classifier } from "../core/incidents/classifier.ts";
import { locateIncident } from "../core/locate/locate.ts";
import { UNENDED_ESCAPE_WARNING } from "../core/log/stream/escapes.ts";
import { findCheckpointSummary, findRemedies, type RemedyQuery } from "../core/remedies/find-remedies.ts";
import { lacksRequiredCause, reviseIncident, type Diagnosis } from "../core/report/diagnosis.ts";
import { serializeIncident, type Report } from "../core/report/report.ts";
import { compareSeverity, type Incident, type Snapshot } from "../core/incidents/incident.ts";
import type { Remedy, Rerun } from "../core/remedies/model/remedy.ts";
import { formatRerunCommand } from "../core/remedies/rerun-command.ts";
import type { AnalysisContext, RunContext } from "../core/workspace/analysis-context.ts";
import type { DiagnosisContext } from "./context.ts";
import type { LogSource } from "./log-source.ts";

/** The incidents of all the inputs of one call, most relevant first. */
export interface DiagnosisResult {
  incidents: DiagnosedIncident[];
  limitWarnings: string[];
  /** Some input that may contain a failure was not read. `limitWarnings` names it. */
  hasUnreadInput?: boolean;
}

export interface DiagnosedIncident {
  diagnosis: Diagnosis;
  project: AnalysisContext;
  /** The name of the log, for the user. */
  log?: string;
  source?: LogSource;
  /** The runs in the log, as `Snapshot.runs` lists them. */
  runs: Snapshot["runs"];
}

/** Classifies `chunks` as one log, and diagnoses its incidents. */
export async function diagnoseStream(
  chunks: AsyncIterable<string | Uint8Array> | Iterable<string | Uint8Array>,
  context: DiagnosisContext,
): Promise<DiagnosisResult> {
  const classifier = new Classifier({ config: context.project.config });
  for await (const chunk of chunks) {
    context.project.signal?.throwIfAborted();
    classifier.push(chunk);
  }
  return diagnoseSnapshot(classifier.end(context.run.exitCode), context);
}

export async function diagnoseSnapshot(snapshot: Snapshot, context: DiagnosisContext): Promise<DiagnosisResult> {
  const { project, run, requestedRemedyId } = context;
  const incidents: DiagnosedIncident[] = [];
  const warnings = new Set(snapshot.dropped);
  const onError = (error: unknown): unknown => warnings.add(`The search for fixes failed: ${String(error)}`);
  for (const incident of [...snapshot.incidents, ...(snapshot.suspectedIncidents ?? [])]) {
    // A command that the log echoes is parsed to resolve parameters, and never executed.
    const command = run.command ?? snapshot.runs.find(({ index }) => index === incident.run)?.command;
    const diagnosis = await diagnoseIncident(incident, { ...run, command }, project, onError, requestedRemedyId);
    if (lacksRequiredCause(incident, diagnosis.placement)) continue;
    const commandSource = run.command === undefined ? "log" : "caller";
    const remedies = diagnosis.remedies?.map((remedy) => addRerunCommand(remedy, command, commandSource));
    incidents.push({ diagnosis: { ...diagnosis, remedies }, project, runs: snapshot.runs });
  }
  incidents.sort((a, b) => compareSeverity(a.diagnosis.incident, b.diagnosis.incident));
  return {
    incidents,
    limitWarnings: [...warnings, ...project.workspace.limitWarnings],
    hasUnreadInput: warnings.has(UNENDED_ESCAPE_WARNING),
  };
}

/** Locates `classified` and finds its fixes. With `onError`, a failed search for fixes yields a diagnosis without any. */
export async function diagnoseIncident(
  classified: Incident,
  run: RunContext,
  project: AnalysisContext,
  onError?: (error: unknown) => void,
  requestedRemedyId?: string,
): Promise<Diagnosis> {
  const placement = await locateIncident(classified, run, project);
  const incident = reviseIncident(classified, placement);
  if (lacksRequiredCause(incident, placement)) return { incident, placement };
  const fixes = await findFixes({ incident, placement, run, requestedRemedyId }, project).catch((error: unknown) => {
    if (!onError || project.signal?.aborted) throw error;
    onError(error);
    return { remedies: [] };
  });
  return { incident, placement, ...fixes };
}

/** The slow half of `diagnoseIncident`, for a front end that shows the location first. */
export async function findFixes(
  query: RemedyQuery,
  project: AnalysisContext,
): Promise<{ remedies: Remedy[] } & Pick<Diagnosis, "checkpoints">> {
  return { remedies: await findRemedies(query, project), checkpoints: await findCheckpointSummary(query, project) };
}

function addRerunCommand(remedy: Remedy, original: string | undefined, commandSource: Rerun["commandSource"]): Remedy {
  if (!remedy.rerun || original === undefined) return remedy;
  const command = formatRerunCommand(
    original,
    { ...remedy.rerun, cliWords: getCliWords() },
    process.platform === "win32" ? "pwsh" : "bash",
  );
  return command === undefined ? remedy : { ...remedy, rerun: { ...remedy.rerun, command, commandSource } };
}

/** Returns the words that started this process, if it is the executable or `dist/cli.js` run by its path. */
function getCliWords(): string[] | undefined {
  const [, script] = process.argv;
  if (script === process.execPath) return [script];
  return script === path.join(import.meta.dirname, "cli.js") ? [process.execPath, script] : undefined;
}

export function createReport(result: DiagnosisResult): Report {
  const incidents = result.incidents.map(({ diagnosis, project, log }) => ({
    ...serializeIncident(diagnosis, project.workspace),
    log,
  }));
  return { version: 1, incidents, dropped: result.limitWarnings };
}
