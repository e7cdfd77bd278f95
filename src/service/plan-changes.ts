import { readFile } from "node:fs/promises";
import type { AnalysisContext } from "../core/workspace/analysis-context.ts";
import { applyEdits, type Edit } from "../core/text/text.ts";
import type { FileChange } from "../node/write-changes.ts";
import { replaceCellSource } from "./notebook-edit.ts";

/** Returns the old and new text of each file that `edits` change. Nothing is written. */
export async function planChanges(edits: readonly Edit[], project: AnalysisContext): Promise<FileChange[]> {
  const changes = new Map<string, FileChange>();
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const cell = project.workspace.cells.find((candidate) => candidate.path === file);
    const path = cell?.notebook ?? file;
    const before = changes.get(path)?.before ?? (await readFile(path, "utf8"));
    const known = (await project.read(file))?.text ?? "";
    const byteOrderMark = before.startsWith("\uFEFF") ? "\uFEFF" : "";
    if (!cell && byteOrderMark + known !== before) throw new Error(`${path} changed while it was being read`);
    const edited = applyEdits(
      known,
      edits.filter((edit) => edit.file === file),
    );
    const after = cell
      ? await replaceCellSource(changes.get(path)?.after ?? before, cell.index, edited)
      : byteOrderMark + edited;
    changes.set(path, { path, before, after });
  }
  return [...changes.values()];
}
