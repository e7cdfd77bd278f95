import type * as vscode from "vscode";
import { parseCellCommand } from "../../core/workspace/notebook/cell-text.ts";
import { getBaseName, getDirectoryName } from "../../core/workspace/paths.ts";
import { getCellPath, getWorkspaceRoots, toPath } from "../common/documents.ts";
import { isSourceEnabled } from "../common/settings.ts";
import type { OutputSink } from "../runs/model.ts";
import { CellOutputs } from "./cell-outputs.ts";
import { getRunTraits } from "./command-run.ts";
import type { Host } from "./host.ts";

interface CellRun {
  /** Undefined for a cell that only mentions errors, such as `!git diff`. */
  sink: Promise<OutputSink | undefined>;
  outputs: CellOutputs;
  /** Until its outputs change, they are those of its last execution. */
  hasOutputs: boolean;
}

/** Each execution of a cell is a run. */
export class NotebookSource {
  private readonly host: Host;
  private readonly running = new Map<vscode.NotebookCell, CellRun>();

  constructor(host: Host) {
    this.host = host;
  }

  async handleChange({ cellChanges, contentChanges }: vscode.NotebookDocumentChangeEvent): Promise<void> {
    // A cell that is moved is removed and added in one event.
    const removed = contentChanges.flatMap((change) => change.removedCells).filter((cell) => cell.index < 0);
    const changes = cellChanges.filter((change) => change.outputs ?? change.executionSummary);
    await Promise.all([this.endCells(removed), ...changes.map((change) => this.handleCellChange(change))]);
  }

  handleClose(notebook: vscode.NotebookDocument): Promise<void> {
    return this.endCells(notebook.getCells());
  }

  private async handleCellChange(change: vscode.NotebookDocumentCellChange): Promise<void> {
    const { cell, outputs, executionSummary } = change;
    const summary = executionSummary ?? cell.executionSummary;
    const finished = summary?.success !== undefined || summary?.timing !== undefined;
    let run = this.running.get(cell);
    if (!run) {
      if (!isSourceEnabled("notebooks") || (finished && !outputs)) return;
      run = { sink: startCell(this.host, cell), outputs: new CellOutputs(), hasOutputs: false };
      this.running.set(cell, run);
    }
    run.hasOutputs ||= outputs !== undefined;
    const chunks =
      run.hasOutputs && isSourceEnabled("notebooks") ? run.outputs.readNew(outputs ?? cell.outputs, finished) : [];
    if (finished) this.running.delete(cell);
    const sink = await run.sink;
    for (const bytes of chunks) void sink?.push(bytes);
    if (finished) await sink?.end();
  }

  private async endCells(cells: readonly vscode.NotebookCell[]): Promise<void> {
    for (const cell of cells) {
      const run = this.running.get(cell);
      this.running.delete(cell);
      await (await run?.sink)?.end();
    }
  }
}

export async function startCell(
  host: Host,
  cell: vscode.NotebookCell,
  isRequested?: boolean,
): Promise<OutputSink | undefined> {
  const { notebook, document, index } = cell;
  const path = toPath(notebook.uri);
  const context = {
    command: parseCellCommand(document.getText()),
    cwd: path ? getDirectoryName(path) : getWorkspaceRoots()[0],
  };
  const services = await host.getServices();
  const info = context.command === undefined ? undefined : await services.inspect(context);
  const label = `${getBaseName(notebook.uri.path)}, cell ${index + 1}`;
  const traits = info?.kind === "run" ? getRunTraits(info) : {};
  const start = { label, context, cell, outputTargets: [getCellPath(document.uri)], isRequested };
  const sink = services.runs.startRun({ source: "notebook", ...start, ...traits });
  if (info?.kind !== "mention") return sink;
  await sink.end();
  return undefined;
}
