import { isFullyExpanded } from "../invocation/expand.ts";
import type { OffsetRange, Scalar } from "../syntax/offset-range.ts";
import { createSourceRange, type Edit, type SourceRange } from "../text/text.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { ValueDefinition } from "./model/definition.ts";

export interface DefinitionChange {
  edits: Edit[];
  /** For a value on the command line: each range of the command is replaced by its `words`. */
  words: { start: number; end: number; words: string[] }[];
}

/** Returns the edits that write `value` in the syntax of `definition`, or undefined if no safe edit exists. */
export async function changeDefinition(
  definition: ValueDefinition,
  value: Scalar,
  project: AnalysisContext,
): Promise<DefinitionChange | undefined> {
  const inlined = definition.insertion ? [] : (definition.inlinedReferences ?? []);
  const changes = await Promise.all([
    ...[definition, ...(definition.copies ?? [])].map((one) => changeRange(one, value, project)),
    ...inlined.map((range) => changeRange({ ...definition, range }, definition.value, project)),
  ]);
  if (!changes.every((change) => change !== undefined)) return undefined;
  return { edits: changes.flatMap(({ edits }) => edits), words: changes.flatMap(({ words }) => words) };
}

async function changeRange(
  definition: ValueDefinition,
  value: Scalar,
  project: AnalysisContext,
): Promise<DefinitionChange | undefined> {
  const { range, insertion, isBooleanFlag } = definition;
  if (isBooleanFlag && value === definition.value) return undefined;
  const text =
    (insertion?.before ?? "") + (isBooleanFlag ? "" : formatValue(value, definition)) + (insertion?.after ?? "");
  if (range.file === undefined) return changeWord(definition, text);
  const file = await project.read(range.file);
  if (!file) return undefined;
  const { start, end } = isBooleanFlag && !insertion ? includeWhitespace(file.text, range) : range;
  const lineEnd = file.text.includes("\r\n") ? "\r\n" : "\n";
  return {
    edits: [{ ...createSourceRange(range.file, file.text, start, end), text: text.replaceAll("\n", lineEnd) }],
    words: [],
  };
}

/** Returns the source range of the definition, or undefined if it is on the command line. */
export async function getDefinitionSpan(
  { range }: { range: OffsetRange },
  project: AnalysisContext,
): Promise<SourceRange | undefined> {
  const file = range.file === undefined ? undefined : await project.read(range.file);
  return file && range.file !== undefined
    ? createSourceRange(range.file, file.text, range.start, range.end)
    : undefined;
}

function formatValue(value: Scalar, { syntax, sourceText, value: old }: ValueDefinition): string {
  const quote = /^["']/.exec(sourceText)?.[0] ?? "";
  const isPython = syntax === "python";
  if (typeof value === "string") {
    const isPlain =
      syntax === "shell" || syntax === "ini" || (syntax === "yaml" && !/^(?:no|yes|on|off|[\d.]+)$/.test(value));
    const mark = quote || (isPlain ? "" : '"');
    return mark + value + mark;
  }
  // A number in quotes is read by something that expects text, such as `os.environ.get`.
  if (typeof value === "number") return /^["'][\d.]+["']$/.test(sourceText) ? quote + value + quote : String(value);
  if (value === null) return isPython || syntax === "shell" ? "None" : "null";
  if (typeof old === "number") return quote + Number(value) + quote;
  const words = /^(?:yes|no)$/i.test(sourceText) ? ["no", "yes"] : ["false", "true"];
  const word = words[Number(value)] ?? "";
  const isCapital = isPython || /^[A-Z]/.test(sourceText) || (sourceText === "" && syntax === "shell");
  return quote + (isCapital ? word.charAt(0).toUpperCase() + word.slice(1) : word) + quote;
}

/** A word of the command line is replaced whole, since its quoting depends on the user's shell. */
function changeWord({ word, range, insertion }: ValueDefinition, text: string): DefinitionChange | undefined {
  const whole = word?.parent ?? word;
  const isIndirect = whole?.segments.some(({ variable, basis }) => variable !== undefined || basis !== undefined);
  if (!whole || whole.range.file !== undefined || isIndirect || !isFullyExpanded(whole)) {
    // The value reaches a script through a variable, an argument or arithmetic, so the command contains it as plain text.
    return insertion
      ? undefined
      : { edits: [], words: [{ start: range.start, end: range.end, words: text ? [text] : [] }] };
  }
  const wordRange = { start: whole.range.start, end: whole.range.end };
  if (insertion) return { edits: [], words: [{ ...wordRange, words: [whole.text, ...text.trim().split(" ")] }] };
  const changed = whole.segments
    .map(({ text: old, range: segmentRange }) =>
      segmentRange && segmentRange.start <= range.start && range.end <= segmentRange.end
        ? old.slice(0, range.start - segmentRange.start) + text + old.slice(range.end - segmentRange.start)
        : old,
    )
    .join("");
  return { edits: [], words: [{ ...wordRange, words: changed ? [changed] : [] }] };
}

/** Extends the range of a flag to the whitespace and the line continuation before it. */
function includeWhitespace(text: string, range: OffsetRange): OffsetRange {
  let { start } = range;
  const skipWhitespace = (): void => {
    while (/[ \t]/.test(text.charAt(start - 1))) start -= 1;
  };
  skipWhitespace();
  const continuation = ["\\\n", "\\\r\n"].find((mark) => text.endsWith(mark, start));
  if (continuation && /^[ \t]*(?:\\|\r?\n|$)/.test(text.slice(range.end, range.end + 80))) {
    start -= continuation.length;
    skipWhitespace();
  } else if (continuation) return { start: range.start, end: range.end + Number(text[range.end] === " ") };
  // An empty line in a file of arguments is an empty argument.
  const [lineEnd] = /^[ \t]*\r?\n/.exec(text.slice(range.end, range.end + 80)) ?? [];
  const isAlone = !continuation && (start === 0 || text[start - 1] === "\n");
  return { start, end: range.end + (isAlone ? (lineEnd?.length ?? 0) : 0) };
}
