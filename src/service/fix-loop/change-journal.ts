import { stat } from "node:fs/promises";
import { diffLines } from "diff";
import type { FileChange } from "../../node/write-changes.ts";
import type { FileAccess } from "./model.ts";

/** Records the loop's edits, to revert any of them and to tell them from the user's. */
export class ChangeJournal {
  private readonly files: FileAccess;
  private readonly netChanges = new Map<string, FileChange>();

  constructor(files: FileAccess) {
    this.files = files;
  }

  listChanges(): FileChange[] {
    return [...this.netChanges.values()].filter(({ before, after }) => before !== after);
  }

  record(changes: readonly FileChange[]): void {
    for (const change of changes) {
      this.netChanges.set(change.path, { ...change, before: (this.netChanges.get(change.path) ?? change).before });
    }
  }

  /** Returns whether another program has changed `path` since the loop wrote it, or else since the time `since`. */
  async wasModified(path: string, since = Infinity): Promise<boolean> {
    const written = this.netChanges.get(path);
    if (written) return (await this.files.readText(path)) !== written.after;
    const modifiedAt = Math.floor((await stat(path)).mtimeMs);
    // A time in the future comes from another machine's clock.
    return modifiedAt > since && modifiedAt <= Date.now();
  }

  /** Reverts `changes` and keeps every later edit. Returns false, and writes nothing, if one overlaps them. */
  async revert(changes: readonly FileChange[]): Promise<boolean> {
    const writes: FileChange[] = [];
    const records: FileChange[] = [];
    for (const change of changes) {
      const { path } = change;
      const current = await this.files.readText(path);
      const recorded = this.netChanges.get(path)?.after ?? change.after;
      const [reverted, revertedRecord] = [current, recorded].map((text) => revertChange(change, text));
      if (reverted === undefined || revertedRecord === undefined) return false;
      if (reverted !== current) writes.push({ path, before: current, after: reverted });
      records.push({ path, before: recorded, after: revertedRecord });
    }
    if (writes.length > 0) await this.files.writeChanges(writes);
    this.record(records);
    return true;
  }
}

/** Replaces the lines from index `start` up to `end` with `text`. */
export interface LineEdit {
  start: number;
  end: number;
  text: string;
}

/** Returns `current` without `change`, by a three-way merge of lines, or undefined if they conflict. */
function revertChange({ before, after }: FileChange, current: string): string | undefined {
  const laterEdits = computeLineEdits(after, current);
  const reversals = computeLineEdits(after, before).filter(
    (edit) =>
      !laterEdits.some(({ start, end, text }) => start === edit.start && end === edit.end && text === edit.text),
  );
  const edits = [...reversals, ...laterEdits].sort((a, b) => a.start - b.start || a.end - b.end);
  if (edits.some(({ start }, index) => start < (edits[index - 1]?.end ?? 0))) return undefined;
  const lines = after.split(/(?<=\n)/);
  for (const { start, end, text } of edits.reverse()) lines.splice(start, end - start, text);
  return lines.join("");
}

export function computeLineEdits(base: string, target: string): LineEdit[] {
  const edits: LineEdit[] = [];
  let index = 0;
  for (const { added, removed, count, value } of diffLines(base, target)) {
    const start = index;
    if (!added) index += count;
    if (!added && !removed) continue;
    const text = added ? value : "";
    const previous = edits.at(-1);
    if (previous?.end === start) Object.assign(previous, { end: index, text: previous.text + text });
    else edits.push({ start, end: index, text });
  }
  return edits;
}
