import { hash } from "node:crypto";
import { readFile, stat } from "node:fs/promises";
import { readNotebook, type NotebookCell } from "../core/workspace/notebook/ipynb.ts";
import { getDirectoryName, getRelativePath, findRoot } from "../core/workspace/paths.ts";
import { diagnoseStream, type DiagnosisResult } from "./diagnose.ts";
import { rethrowAs, UserError } from "./errors.ts";
import { createAnalysisContext, type DiagnosisContext } from "./context.ts";

/** A notebook is one JSON text, so unlike a log it must fit in memory. */
const MAX_NOTEBOOK_BYTES = 256 * 1024 * 1024;

/** Diagnoses each cell's output as a separate run, and returns the results in execution order. */
export async function diagnoseNotebook(path: string, context: DiagnosisContext): Promise<DiagnosisResult[]> {
  const savedCells = await readCells(path);
  const { mtimeMs: modifiedTime } = await stat(path);
  const { workspace: listingSource, config } = context.project;
  const { roots } = listingSource;
  const buffers = new Map(savedCells.map((cell) => [cell.path, cell.source]));
  const cwd = context.run.cwd ?? (findRoot(roots, path) === undefined ? undefined : getDirectoryName(path));
  const results: DiagnosisResult[] = [];
  for (const cell of savedCells.toSorted((a, b) => (a.executionCount ?? 0) - (b.executionCount ?? 0))) {
    const cells = savedCells.map((other) => ({ ...other, ran: other === cell }));
    const project = createAnalysisContext({ roots, buffers, cells, listingSource, config });
    const run = { cwd, command: cell.command ?? context.run.command };
    const result = await diagnoseStream([cell.output], { ...context, project, run });
    const log = `${getRelativePath(roots, path)}, cell ${cell.index + 1}`;
    const source = {
      digest: hash("sha256", `${log}\n${cell.executionCount}\n${cell.output}`),
      paths: [],
      modifiedTime,
    };
    results.push({ ...result, incidents: result.incidents.map((incident) => ({ ...incident, log, source })) });
  }
  return results;
}

async function readCells(path: string): Promise<NotebookCell[]> {
  const { size } = await stat(path).catch(rethrowAs(`read ${path}`));
  if (size > MAX_NOTEBOOK_BYTES) throw new UserError(`cannot read ${path}: a notebook may have at most 256 MB`);
  const cells = readNotebook(path, await readFile(path, "utf8").catch(rethrowAs(`read ${path}`)));
  if (!cells) throw new UserError(`cannot read ${path}: it is not a Jupyter notebook of format 4`);
  return cells;
}
