import { createLossReport, type LossReport } from "../rules/numerics/loss-report.ts";

const MAX_ROW_LENGTH = 1000;
const ROW = /^[\s|│]{0,40}\d/;

/** Returns the column names if `text` is the header of a table of losses. */
export function parseLossHeader(text: string): string[] | undefined {
  if (
    !/\b(?:epoch|step|iter)/i.test(text) ||
    /\d\.\d|[:=]/.test(text.replace(/^.{0,80}(?=\b(?:epoch|step|iter))/i, ""))
  )
    return undefined;
  const joined = text.replace(/\b(train(?:ing)?|valid(?:ation)?|val|test|eval) (loss)/gi, "$1_$2");
  // YOLOv5 and YOLOv7 name the loss's terms without the word.
  const cells = splitCells(/gpu_mem/i.test(text) ? joined.replace(/\b(?:box|obj|cls|total)\b/g, "$&_loss") : joined);
  return cells.length > 1 && cells.some((cell) => /loss/i.test(cell)) ? cells : undefined;
}

/** Returns true if `text` contains only numbers, units and a progress bar. */
export function isTableRow(text: string): boolean {
  return ROW.test(text) && !/[a-z]{3}/i.test(stripProgressBar(text).replace(/nan|inf/gi, ""));
}

export function parseTableRow(header: readonly string[], text: string): LossReport[] {
  const cells = isTableRow(text) ? splitCells(stripProgressBar(text)) : [];
  if (cells.length !== header.length) return [];
  return header.flatMap((label, index) => createLossReport(label, cells[index] ?? "") ?? []);
}

/** A progress bar may follow the last column, and Transformers writes `No log` for a value that it lacks. */
function stripProgressBar(text: string): string {
  return text.replace(/: {1,3}\d{1,3}%.{0,1000}/, "").replace("No log", "-");
}

function splitCells(text: string): string[] {
  return text.length > MAX_ROW_LENGTH ? [] : text.split(/[\s|│,]+/).filter((cell) => cell !== "");
}
