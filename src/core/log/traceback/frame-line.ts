import type { Frame } from "./exception.ts";

/** Reads CPython's `File "path", line 3, in name`, also with a forum's curly quotes, loguru's arrow or no name. */
export function parseFrameLine(text: string, logLine: number): Frame | undefined {
  const match = FRAME.exec(text) ?? PLAIN_FRAME.exec(text);
  return match ? createFrame(match[1] ?? "", Number(match[2]), match[3], logLine) : undefined;
}

/** Where each frame starts in a line that also contains other text. */
export const FRAME_ANYWHERE = /File ["“][^"“”]{0,1000}["”], line \d{1,9}/g;

export function createFrame(path: string, line: number, name: string | undefined, logLine: number): Frame {
  // Under Python 2, IPython names the compiled file.
  const frame: Frame = { path: path.endsWith(".pyc") ? path.slice(0, -1) : path, line, name, logLine };
  const cell = path.includes("ipy") || path.includes("In") ? CELL.exec(path) : null;
  if (cell) {
    const recordResult = cell[1] ?? cell[2];
    frame.cell = recordResult === undefined ? {} : { executionCount: Number(recordResult) };
  }
  return frame;
}

/** Where Markdown dropped `<module>`, the source may stand in the name's place. */
const FRAME =
  /^[\s>*`]*File ["“]([^"“”]{0,1000})["”], ?line (\d{1,9})(?:(?:, ?| )in ([^\s,`()]{1,200})(?=$|[\s,`])(?! =))?/;
/** IPython's plain mode, which Spyder uses, has CPython's format with its own location syntax. */
const PLAIN_FRAME = /^\s*(?:File |(?=Cell In))([^\s"].{0,1000}?)(?::|, line )(\d{1,9})(?:,? in ([\w.<>]+))?\s*$/;
const CELL =
  /^<?ipython-input-(\d+)-|^(?:Cell|Input) In ?\[(\d+)\]|[\\/]ipykernel_\d+[\\/]\d+\.py$|[\\/]ipython-input-[\d-]+\.py$|\.ipynb$/;
