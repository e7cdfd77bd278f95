import { isRecord, parseRecord } from "../../text/json.ts";
import { createCellPath } from "../paths.ts";
import type { Cell } from "../workspace.ts";
import { parseCellCommand, formatErrorOutput } from "./cell-text.ts";

export interface NotebookCell extends Omit<Cell, "ran"> {
  source: string;
  /** Its stream and error outputs, as a terminal would show them. */
  output: string;
  /** The shell command, if the cell contains only shell escapes. */
  command?: string;
}

/** Returns the code cells of an `.ipynb` file in order, or undefined if `json` is not nbformat 4. */
export function readNotebook(path: string, json: string): NotebookCell[] | undefined {
  const notebook = parseRecord(json.replace(/^\uFEFF/, ""));
  if (!notebook || !Array.isArray(notebook.cells)) return undefined;
  return notebook.cells.flatMap((cell: unknown, index) => {
    if (!isRecord(cell) || cell.cell_type !== "code") return [];
    const source = joinText(cell.source, "");
    return {
      path: createCellPath(path, index),
      notebook: path,
      index,
      executionCount: typeof cell.execution_count === "number" ? cell.execution_count : undefined,
      source,
      output: Array.isArray(cell.outputs) ? cell.outputs.reduce<string>(appendOutput, "") : "",
      command: parseCellCommand(source),
    };
  });
}

function appendOutput(text: string, output: unknown): string {
  if (!isRecord(output)) return text;
  if (output.output_type === "stream") return text + joinText(output.text, "");
  if (output.output_type !== "error") return text;
  const error = formatErrorOutput(
    joinText(output.ename, ""),
    joinText(output.evalue, ""),
    joinText(output.traceback, "\n"),
  );
  return text === "" || text.endsWith("\n") ? text + error : `${text}\n${error}`;
}

/** nbformat stores text as a string or as an array of strings. */
function joinText(value: unknown, separator: string): string {
  return [value]
    .flat()
    .filter((part) => typeof part === "string")
    .join(separator);
}
