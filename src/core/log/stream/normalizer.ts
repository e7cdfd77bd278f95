import { extractEmbeddedLines } from "./embedded.ts";
import type { Line } from "./line.ts";
import { PrefixStripper, type StrippedLine } from "./prefixes.ts";
import { Unwrapper } from "./wraps.ts";

const NEEDS_NORMALIZATION = /[\0-\x08\v-\x1f\x7f\xa0\ufeff‘’“”│]|across cluster\]/;
const INVISIBLE = /[\0-\x08\v-\x1f\x7f\ufeff]/g;
/** Ray adds this to a line in place of printing other workers' copies. */
const RAY_REPEATS = / \[repeated \d{1,9}x across cluster\](?: \(Ray deduplicates.{0,400})?$/;
/** A copy from a split tmux window has the pane's border on every row. A box has a left side too. */
const PANE_BORDER = /^([^│]{40,400})│ {0,400}$/;

/** Restores raw log lines to what the program printed: no prefixes, escaping or hard wraps. */
export class LineNormalizer {
  private readonly unwrapper: Unwrapper;
  private readonly stripper: PrefixStripper;

  /** `from` supplies learned prefixes, and with `pending` also the buffered lines. */
  constructor(emit: (line: Line) => void, from?: { normalizer: LineNormalizer; pending: boolean }) {
    const unwrap = (line: StrippedLine): void => this.unwrapper.push(line);
    this.unwrapper = from?.pending ? from.normalizer.unwrapper.fork(emit) : new Unwrapper(emit);
    this.stripper = from?.normalizer.stripper.fork(unwrap, from.pending) ?? new PrefixStripper(unwrap);
  }

  /** True while the following lines are needed to confirm a prefix. */
  get needsEveryLine(): boolean {
    return this.stripper.needsEveryLine;
  }

  /** True while a buffered line may continue in the next. */
  get hasPendingLine(): boolean {
    return this.unwrapper.hasPendingLine;
  }

  mayWrapAt(length: number): boolean {
    return this.unwrapper.mayWrapAt(length);
  }

  push(rawText: string, number: number): void {
    const { lines, processKey, rank } = extractEmbeddedLines(rawText) ?? { lines: [rawText], processKey: "" };
    for (const text of lines)
      this.stripper.push({ text: normalizeCharacters(text), number, processKey, rank, prefixLength: 0 });
  }

  flush(): void {
    this.stripper.flush();
    this.unwrapper.flush();
  }
}

function normalizeCharacters(text: string): string {
  if (!NEEDS_NORMALIZATION.test(text)) return text;
  const plain = applyBackspaces(text)
    .replace(INVISIBLE, "")
    .replaceAll("\xa0", " ")
    .replace(RAY_REPEATS, "")
    .replace(PANE_BORDER, "$1");
  // A forum curls the quotes of what is pasted into it, and drops its indentation. Indented text is source, as written.
  return plain.startsWith(" ") ? plain : plain.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** Trailing backspaces only prepare a redraw, and delete nothing. */
function applyBackspaces(text: string): string {
  if (!text.includes("\b")) return text;
  const kept: string[] = [];
  let backspaces = 0;
  for (const character of text) {
    if (character === "\b") backspaces += 1;
    else {
      kept.length = Math.max(0, kept.length - backspaces);
      kept.push(character);
      backspaces = 0;
    }
  }
  return kept.join("");
}
