import { isGeneratedCopy } from "../../resolve/model/generated-copies.ts";
import { getBaseName } from "../../workspace/paths.ts";
import { createRunEvidence } from "../analysis/run-evidence.ts";
import { hasFileEdits, type RemedyCandidate, type RemedyContext } from "../model/provider.ts";
import { addUnconfirmed } from "./candidates.ts";

const MAX_FILES_READ = 200;
const MAX_GUESSES = 4;
const UNCONFIRMED = "The log does not show whether this is the script that ran.";

/**
 * Calls `propose` for the entry script or, if that is unknown, for each program of the workspace that matches
 * `pattern`.
 */
export async function proposeForScripts(
  pattern: RegExp,
  context: RemedyContext,
  propose: (context: RemedyContext) => Promise<RemedyCandidate[] | undefined>,
): Promise<RemedyCandidate[] | undefined> {
  const { query, launch, project } = context;
  const candidates = await propose(context);
  const isKnown = (query.script ?? launch.script ?? query.run.command) !== undefined;
  if (isKnown || project.workspace.cells.length > 0 || candidates?.length !== 0) return candidates;
  for (const script of await findLikelyPrograms(pattern, context)) {
    const [best] = (await propose({ ...context, ...(await createRunEvidence({ ...query, script }, project)) })) ?? [];
    if (best && hasFileEdits(best)) candidates.push(addUnconfirmed(best, UNCONFIRMED));
  }
  return candidates;
}

async function findLikelyPrograms(pattern: RegExp, { project }: RemedyContext): Promise<string[]> {
  const scoreName = (path: string): number => Number(/train|tune|main/i.test(getBaseName(path)));
  const paths = (await project.listFiles())
    .filter((path) => path.endsWith(".py") && !isGeneratedCopy(path, project))
    .sort((a, b) => scoreName(b) - scoreName(a))
    .slice(0, MAX_FILES_READ);
  const texts = await Promise.all(paths.map(async (path) => (await project.read(path))?.text ?? ""));
  const isProgram = (text: string): boolean => /^(?:if __name__|for )|\.fit\(/m.test(text) && pattern.test(text);
  return paths.filter((_, index) => isProgram(texts[index] ?? "")).slice(0, MAX_GUESSES);
}
