import { findResumeRemovals } from "./resume/resume-argument.ts";
import { isPythonSource, parsePython } from "../syntax/parse.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { validateCandidate } from "./validate/validate-candidate.ts";
import { findShellRemovals, findPythonRemovals, removeDebugSwitch } from "./providers/debug/remove-debug-switch.ts";
import type { Remedy } from "./model/remedy.ts";

/**
 * Returns a removal for each debugging flag in `file`, and for each resume argument that a fix added. It needs no
 * incident.
 */
export async function findDebugFlagRemovals(file: string, project: AnalysisContext): Promise<Remedy[]> {
  const text = (await project.read(file))?.text;
  if (text === undefined) return [];
  const root = isPythonSource(file, text) ? await parsePython(file, project) : undefined;
  const candidates = root
    ? [...findPythonRemovals(root, false), ...findResumeRemovals(root)]
    : findShellRemovals({ path: file, text });
  const remedies = await Promise.all(
    candidates.map((candidate) => validateCandidate(removeDebugSwitch, candidate, project)),
  );
  return remedies.filter((remedy) => remedy !== undefined);
}
