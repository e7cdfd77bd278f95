import assert from "node:assert/strict";
import { locateIncident } from "../../../src/core/locate/locate.ts";
import { findRemedies } from "../../../src/core/remedies/find-remedies.ts";
import { applyEdits } from "../../../src/core/text/text.ts";
import { AnalysisContext } from "../../../src/core/workspace/analysis-context.ts";
import { createProject, ROOT } from "../../support/project.ts";

/**
 * An example is one project before and after a remedy: `«old→new»` marks each change, and `¶` each line that is a
 * frame of the traceback, outermost first. It may also have:
 * - `request`: the facts of the rule's request. `command`: `python train.py` by default, or null for none.
 * - `library`: paths of further frames, inside installed packages.
 * - `error`: the text of the error. `progress`: the training progress that the log shows. `job`: the scheduler's figures.
 * - `title`, `rerun`, `applicability`: those of the first remedy. `outcome`: "advice" or "nothing", where there is no change.
 */
export const getTextBefore = (text) => text.replace(/«([^→]*)→[^»]*»/g, "$1");
export const getTextAfter = (text) => text.replace(/«[^→]*→([^»]*)»/g, "$1").replaceAll("¶", "");

export function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));
}

export async function findExampleRemedies(example, { tried, editable = true, config, signal, allowsFailure } = {}) {
  const marked = mapValues(example.files, getTextBefore);
  const files = mapValues(marked, (text) => text.replaceAll("¶", ""));
  const cells = Object.keys(files)
    .filter((name) => name.includes("#cell="))
    .map((name, index) => ({ path: `${ROOT}/${name}`, notebook: `${ROOT}/${name.split("#")[0]}`, index }))
    .map((cell, index, all) => ({ ...cell, executionCount: index + 1, ran: index === all.length - 1 }));
  const project = createProject(
    mapValues(files, (text) => ({ text, editable })),
    config,
    { cells },
  );
  const command = example.command === undefined && cells.length === 0 ? "python train.py" : example.command;
  const run = { command: command ?? undefined, cwd: `${ROOT}${example.cwd ?? ""}`, job: example.job };
  const incident = createIncident(example, marked);
  const placement = await locateIncident(incident, run, project);
  const remedies = await findRemedies(
    { incident, placement, run, tried, requestedRemedyId: example.request.id },
    new AnalysisContext(project.workspace, project.config, project.loadWasm, signal),
  );
  // A provider's exception becomes a warning, which must not pass as "no remedy".
  if (!allowsFailure) assert.doesNotMatch([...project.workspace.limitWarnings].join("\n"), /search for the fix/);
  return { files, project, run, remedies };
}

export function applyRemedy(files, remedy) {
  const getFileEdits = (name) => remedy?.edits.filter(({ file }) => file === `${ROOT}/${name}`) ?? [];
  return mapValues(files, (text, name) => applyEdits(text, getFileEdits(name)));
}

function createIncident(
  { request, kind = "python.exception", library = [], log = [], error = "", errorLine = 1, symptoms = [], progress },
  marked,
) {
  const own = Object.entries(marked).flatMap(([name, text], index) =>
    text.split("\n").flatMap((line, at) => {
      const cell = name.includes("#cell=") ? { executionCount: index + 1 } : undefined;
      const source = line.replaceAll("¶", "").trim();
      const frame = { path: cell ? `In[${index + 1}]` : `${ROOT}/${name}`, line: at + 1, source, cell, logLine: 1 };
      return line.includes("¶") ? [frame] : [];
    }),
  );
  const frames = [...own, ...library.map((path) => ({ path: `/env/site-packages/${path}`, line: 1, logLine: 1 }))];
  return {
    id: "1",
    kind,
    severity: "error",
    count: 1,
    reading: {
      title: "",
      verdict: "",
      confidence: "likely",
      causes: [],
      advice: [],
      remedies: [request].flat().filter(({ id }) => id !== "remove-debug-switch"),
    },
    error: { text: error, logLine: errorLine },
    stacks: [{ label: "Traceback", frames }],
    symptoms,
    progress,
    ranks: [],
    run: 0,
    usesFramework: true,
    excerpt: log.map((text, index) => ({ text, logLine: index + 1 })),
  };
}
