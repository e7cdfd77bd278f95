import { formatErrorOutput } from "../../core/workspace/notebook/cell-text.ts";

const STREAM = /^application\/vnd\.code\.notebook\.std(?:out|err)$/;
const ERROR = "application/vnd.code.notebook.error";
const NEWLINE = 10;
const OVERLAP_BYTES = 64;
/** Nested progress bars rewrite a few finished lines, so reading goes back this far when old text has changed. */
const REWRITE_BYTES = 1024;

export interface Output {
  items: readonly { mime: string; data: Uint8Array }[];
}

/** VS Code reports all of a cell's outputs with every change. This extracts the unread part. */
export class CellOutputs {
  private read: { offset: number; before: Buffer }[] = [];

  /** An incomplete last line is held until `isFinal`, since a progress bar rewrites it. */
  readNew(outputs: readonly Output[], isFinal: boolean): Uint8Array[] {
    const texts = outputs.flatMap(({ items }) => items.flatMap(decodeItem));
    this.read.length = Math.min(this.read.length, texts.length);
    return texts.flatMap((text, index) => {
      const { offset = 0, before = Buffer.of() } = this.read[index] ?? {};
      const intact = before.equals(text.subarray(offset - before.length, offset));
      const from = intact ? offset : Math.max(0, Math.min(offset, text.length) - REWRITE_BYTES);
      const to = isFinal ? text.length : Math.max(from, text.lastIndexOf(NEWLINE) + 1);
      this.read[index] = { offset: to, before: Buffer.from(text.subarray(Math.max(0, to - OVERLAP_BYTES), to)) };
      if (to === from) return [];
      return text[to - 1] === NEWLINE ? text.subarray(from, to) : [text.subarray(from, to), Uint8Array.of(NEWLINE)];
    });
  }
}

function decodeItem({ mime, data }: Output["items"][number]): Buffer[] {
  const bytes = Buffer.from(data.buffer, data.byteOffset, data.length);
  if (STREAM.test(mime)) return [bytes];
  if (mime !== ERROR) return [];
  try {
    const { name = "", message = "", stack = "" } = JSON.parse(bytes.toString()) as Record<string, string | undefined>;
    return [Buffer.from(formatErrorOutput(name, message, stack))];
  } catch {
    return [bytes];
  }
}
