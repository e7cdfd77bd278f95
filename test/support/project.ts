import { Classifier } from "../../src/core/incidents/classifier.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/config.ts";
import { diagnoseIncident } from "../../src/service/diagnose.ts";
import { isCell, isInside, resolve } from "../../src/core/workspace/paths.ts";
import { AnalysisContext } from "../../src/core/workspace/analysis-context.ts";
import { loadWasm } from "../../src/node/wasm.ts";

export const ROOT = "/work";

/** A project in memory. Names are relative to ROOT or absolute; a value is text, or `{ text, editable }`. */
export function createProject(files = {}, config = {}, { roots = [ROOT], cells = [] } = {}) {
  const filesByPath = new Map(Object.entries(files).map(([name, file]) => [resolve(ROOT, name), file]));
  const workspace = {
    roots,
    cells,
    exists: async (path) => filesByPath.has(path),
    read: async (path) => {
      const file = filesByPath.get(path);
      return typeof file === "string" ? { text: file.replace(/^\uFEFF/, ""), editable: true } : file;
    },
    readRange: async () => undefined,
    listDirectory: async (directory) => {
      const below = [...filesByPath.keys()].filter((path) => path !== directory && isInside(directory, path));
      const parts = below.map((path) => path.slice(directory.length + 1).split("/"));
      return [...new Map(parts.map(([name, more]) => [name, { name, isDirectory: more !== undefined }])).values()];
    },
    limitWarnings: new Set(),
    listFiles: async () => [...filesByPath.keys()].filter((path) => !isCell(path)),
  };
  return new AnalysisContext(workspace, { ...DEFAULT_CONFIG, ...config }, loadWasm);
}

/** Runs the whole pipeline on `log`, with the working directory at ROOT unless `run` says otherwise. */
export async function diagnoseLog(log, files = {}, run = {}, config = {}) {
  const project = createProject(files, config);
  const classifier = new Classifier({ config: project.config });
  classifier.push(log);
  const { incidents } = classifier.end(run.exitCode);
  return Promise.all(incidents.map((incident) => diagnoseIncident(incident, { cwd: ROOT, ...run }, project)));
}
