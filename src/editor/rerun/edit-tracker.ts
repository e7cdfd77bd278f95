import type { Hunk } from "../../core/remedies/model/remedy.ts";
import { splitLines } from "../../core/text/text.ts";

/** `modified`: the user has changed the edited lines to something else than either version. */
export type EditState = "applied" | "reverted" | "modified";

interface FileEdits {
  state: EditState;
  /** For each normalized line that the edits add or remove, its original count and the change in that count. */
  lines: Map<string, { originalCount: number; delta: number }>;
}

/**
 * Tracks whether a remedy's edits are in the files. It counts the changed lines, so the result does not depend on
 * edits elsewhere, on an equal line elsewhere, or on a formatter that changes whitespace or quotes.
 */
export class EditTracker {
  private readonly edits = new Map<string, FileEdits>();

  /** `originalTexts` maps each edited file to its text before the edits. */
  constructor(diff: readonly Hunk[], originalTexts: ReadonlyMap<string, string>) {
    for (const [file, originalText] of originalTexts) {
      const counts = countLines(originalText);
      const lines: FileEdits["lines"] = new Map();
      for (const { change, text } of diff.flatMap((hunk) => (hunk.file === file ? hunk.lines : []))) {
        const line = normalizeLine(text);
        if (change === " " || line === "") continue;
        const delta = (lines.get(line)?.delta ?? 0) + (change === "+" ? 1 : -1);
        if (delta === 0) lines.delete(line);
        else lines.set(line, { originalCount: counts.get(line) ?? 0, delta });
      }
      this.edits.set(file, { state: "applied", lines });
    }
  }

  get files(): string[] {
    return [...this.edits.keys()];
  }

  /** A remedy that is reverted in one of its files is reverted. */
  get state(): EditState {
    const states = [...this.edits.values()].map(({ state }) => state);
    return states.includes("reverted") ? "reverted" : states.includes("modified") ? "modified" : "applied";
  }

  /** Records the current `text` of `file`. Returns whether `state` changed. */
  update(file: string, text: string): boolean {
    const edits = this.edits.get(file);
    if (!edits) return false;
    const previousState = this.state;
    const counts = countLines(text);
    const isPresent = [...edits.lines].map(
      ([line, { originalCount, delta }]) => ((counts.get(line) ?? 0) - originalCount) * delta > 0,
    );
    edits.state = !isPresent.includes(false) ? "applied" : isPresent.includes(true) ? "modified" : "reverted";
    return this.state !== previousState;
  }
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of splitLines(text).map(normalizeLine)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

function normalizeLine(line: string): string {
  return line.replace(/\s+/g, "").replaceAll("'", '"');
}
