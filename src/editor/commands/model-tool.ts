import * as vscode from "vscode";
import { containsSecret, redact } from "../../core/redaction/redact.ts";
import { buildExplanation } from "../../core/report/explanation.ts";
import { serializeIncident } from "../../core/report/report.ts";
import type { SourceRange } from "../../core/text/text.ts";
import { getLocalIdentity } from "../../node/identity.ts";
import { toUri } from "../common/documents.ts";
import { getFullDiagnosis } from "../panel/full-diagnosis.ts";
import { buildRerunCommand } from "../rerun/rerun.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";
import type { Views } from "../views/register.ts";

const MAX_INCIDENTS = 10;

/** Returns the chat tool's result. It may leave the machine, so it is redacted as a report is. */
export async function describeIncidents({ runs, attempts }: Views): Promise<vscode.LanguageModelToolResult> {
  const active = runs.listActiveIncidents();
  const incidents = await Promise.all(active.slice(0, MAX_INCIDENTS).map((tracked) => describeIncident(tracked, runs)));
  const reruns = attempts.listAttempts().map(({ remedy, run, outcome, refusal }) => ({
    fix: remedy.title,
    result: outcome?.type ?? (run ? "running" : "not-run"),
    message: outcome?.text ?? refusal?.text,
    command: refusal?.command,
  }));
  const result = { incidents, omitted: active.length - incidents.length, reruns: redact(reruns, getLocalIdentity()) };
  return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(JSON.stringify(result))]);
}

/** Returns the incident as `--json` reports it, in the tool's own format for the title, confidence and ranges. */
async function describeIncident(tracked: TrackedIncident, runs: RunStore): Promise<object> {
  const remedies = await runs.getRemedies(tracked);
  const diagnosis = getFullDiagnosis(tracked, remedies);
  const { title, confidence, location, fixLocation } = buildExplanation(diagnosis);
  const reported = serializeIncident(diagnosis, { roots: [], cells: [] });
  const commands = remedies.map((remedy) => remedy.rerun && buildRerunCommand(tracked.run, remedy));
  const redacted = redact({ reported, title, run: tracked.run.label, commands }, getLocalIdentity());
  // An agent needs the real paths to open the files.
  const describeRange = ({ file, start, end }: SourceRange): SourceRange => {
    const uri = toUri(file);
    return { file: uri && uri.scheme !== "file" ? uri.toString() : file, start, end };
  };
  return {
    ...redacted.reported,
    title: redacted.title,
    confidence: confidence.label,
    run: redacted.run,
    location: location ? { ...describeRange(location), basis: location.basis } : null,
    fixLocation: fixLocation && { ...describeRange(fixLocation), remedy: fixLocation.remedy.id },
    remedies: remedies.map(({ edits }, index) => ({
      ...redacted.reported.remedies[index],
      // A redacted edit would damage the file, and so would a subset of the edits.
      ...(edits.some(({ text }) => containsSecret(text))
        ? { edits: [], editsOmitted: "An edit contains a secret. The user can apply this fix in the editor." }
        : { edits: edits.map((edit) => ({ ...describeRange(edit), text: edit.text })) }),
      command: redacted.commands[index],
    })),
  };
}
