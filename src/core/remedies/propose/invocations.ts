import { readInvocation, type Invocation } from "../../invocation/read-invocation.ts";
import { isShellScript } from "../../invocation/programs.ts";
import { isGeneratedCopy } from "../../resolve/model/generated-copies.ts";
import { getBaseName, findRoot } from "../../workspace/paths.ts";
import type { RemedyCandidate, RemedyContext } from "../model/provider.ts";
import { addUnconfirmedToAll } from "./candidates.ts";

const MAX_SCRIPTS_READ = 200;
const MAX_GUESSES = 3;

/**
 * Calls `propose` for the run's invocation or, if the command is unknown, for each shell script that matches `pattern`,
 * best first.
 */
export async function proposeForInvocations(
  pattern: RegExp,
  context: RemedyContext,
  propose: (launch: Invocation) => Promise<RemedyCandidate[] | undefined>,
): Promise<RemedyCandidate[] | undefined> {
  const { launch, request, project, placement } = context;
  if (launch.executable || launch.job || request.onlyIfFound) return propose(launch);
  const candidates: RemedyCandidate[] = [];
  for (const path of await findLikelyShellScripts(pattern, context)) {
    const run = { command: `sbatch '${path}'`, cwd: findRoot(project.workspace.roots, path) };
    const found = (await propose(await readInvocation(run, project, placement.script))) ?? [];
    const reason = "The log does not show whether the run used this script.";
    candidates.push(
      ...addUnconfirmedToAll(
        found.filter(({ edits }) => edits?.length),
        reason,
      ),
    );
  }
  return candidates;
}

async function findLikelyShellScripts(
  pattern: RegExp,
  { project, placement, query }: RemedyContext,
): Promise<string[]> {
  const paths = (await project.listFiles())
    .filter((path) => isShellScript(path) && !isGeneratedCopy(path, project))
    .slice(0, MAX_SCRIPTS_READ);
  const log = query.logLines?.join("\n") ?? "";
  const entry = getBaseName(placement.script ?? "").replace(/\.py$/, "");
  const scripts = await Promise.all(
    paths.map(async (path) => {
      const text = (await project.read(path))?.text ?? "";
      const named = [getBaseName(path), /--job-name[= ](\S+)/.exec(text)?.[1]].some(
        (name) => name && log.includes(name),
      );
      const matchesSteps = /\bsrun\b/.test(text) === /^srun: |\bSTEP \d|StepId=\d+\.\d/m.test(log);
      return pattern.test(text) && text.includes(entry)
        ? [{ path, score: 2 * Number(named) + Number(matchesSteps) }]
        : [];
    }),
  );
  const ranked = scripts.flat().sort((a, b) => b.score - a.score);
  return ranked.slice(0, MAX_GUESSES).map(({ path }) => path);
}
