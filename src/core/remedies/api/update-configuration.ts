import { isExpression, type KeywordChange } from "../../frameworks/api-changes/api-change.ts";
import { getLastSegment } from "../../frameworks/api-changes/index.ts";
import { getConfigEntries } from "../../resolve/config/run-configs.ts";
import { parseFlags } from "../../resolve/model/command-entries.ts";
import type { ValueDefinition } from "../../resolve/model/definition.ts";
import { flatMapAsync } from "../../resolve/model/trace-context.ts";
import { getBaseClasses } from "../../resolve/python/definitions.ts";
import { createTraceContext } from "../../resolve/trace/expressions.ts";
import { parseScalar, type Scalar } from "../../syntax/offset-range.ts";
import type { Source } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { detectLineEnding, findLineEnd, findLineStart, replaceRange } from "../edit/splice.ts";
import { removeWords } from "../edit/words.ts";
import type { RemedyContext } from "../model/provider.ts";
import type { Update } from "./update.ts";
import { isKeyRead } from "./update-keyword.ts";

/**
 * Returns updates for the configuration keys and flags that supply the keyword of `failed`, and for those of `others`
 * in the same section or command.
 */
export async function updateConfiguration(
  failed: KeywordChange,
  others: KeywordChange[],
  context: RemedyContext,
): Promise<Update[]> {
  const program = await context.getProgram();
  const calleeNames = failed.callees.map(getLastSegment);
  const isProjectClass = program
    .getNodes("class_definition")
    .some((node) => calleeNames.includes(node.getField("name")?.text ?? "") && getBaseClasses(node).length === 0);
  if (isProjectClass) return [];
  const changes = [failed, ...others.filter(({ callees }) => callees[0] === failed.callees[0])];
  const traceContext = createTraceContext(context.run);
  const entries = await getConfigEntries(traceContext);
  const getSection = ({ keys }: { keys: string[] }): string => keys.slice(0, -1).join(".");
  const sections = [...new Set(entries.filter(({ keys }) => keys.at(-1) === failed.name).map(getSection))];
  const inSection = entries.filter((entry) => sections.includes(getSection(entry)));

  const updates = await flatMapAsync(changes, async (change) => {
    const defining = inSection.filter(({ keys }) => keys.at(-1) === change.name);
    const definitions = await flatMapAsync(defining, (entry) => entry.resolve(traceContext));
    const existingKeys = inSection.map(({ keys }) => keys.at(-1));
    const inFiles = await flatMapAsync(definitions, async (definition) => {
      const path = definition.range.file;
      const text = path && definition.syntax !== "python" && (await context.project.read(path))?.text;
      const keywords = convertLiteral(change, definition.value)?.filter(([name]) => !existingKeys.includes(name));
      const edit = text && keywords && replaceEntry({ path, text }, definition, change.name, keywords);
      return edit ? [{ edits: [edit] }] : [];
    });
    const reasons = [
      sections.length > 1 && `Several sections of the configuration define \`${failed.name}\`.`,
      isKeyRead(change.name, program) && `The code reads \`${change.name}\`, and may need the same change.`,
    ];
    const found = [...inFiles, ...(await updateFlags(change, context))];
    return found.map((update) => ({ ...update, reasons, isFailed: change === failed }));
  });
  return updates.some(({ isFailed }) => isFailed) ? updates : [];
}

/** Returns the keywords that replace `value`, or undefined if they need Python code or another call. */
function convertLiteral(change: KeywordChange, value: Scalar): [string, Scalar][] | undefined {
  const converted = change.convert(value);
  const entries = Object.entries(converted ?? {});
  const literals = entries.filter((entry): entry is [string, Scalar] => !isExpression(entry[1]));
  const isMoved = change.destination !== undefined && entries.length > 0;
  return converted && !isMoved && literals.length === entries.length ? literals : undefined;
}

/** Replaces the entry `oldName`, whose key must be on the line of its scalar value. */
function replaceEntry(
  source: Source,
  definition: ValueDefinition,
  oldName: string,
  keywords: [string, Scalar][],
): Edit | undefined {
  const { text } = source;
  const { start, end } = (definition.reference ?? definition).range;
  const lineStart = findLineStart(text, start);
  const keyOffset = text.lastIndexOf(oldName, start - 1);
  const delimiter = text.slice(keyOffset + oldName.length, start);
  if (keyOffset < lineStart || definition.items || !/^["']? *[:=] *$/.test(delimiter)) return undefined;
  const quote = /^["']/.exec(delimiter)?.[0] ?? "";
  const entryStart = keyOffset - quote.length;
  const indent = text.slice(lineStart, entryStart);
  const hasOwnLine = indent.trim() === "";
  const hasCommas = definition.syntax === "json" || !hasOwnLine;
  if (keywords.length === 0) {
    if (!hasCommas) return replaceRange(source, lineStart, findLineEnd(text, end) + detectLineEnding(text).length, "");
    const following = /^\s*,\s*/.exec(text.slice(end))?.[0];
    if (following) return replaceRange(source, entryStart, end + following.length, "");
    const preceding = text.slice(0, entryStart).trimEnd();
    return replaceRange(source, preceding.endsWith(",") ? preceding.length - 1 : entryStart, end, "");
  }
  const formatValue = (value: Scalar): string => {
    if (value === definition.value) return text.slice(start, end);
    return definition.syntax === "yaml" && value !== "no" ? String(value) : JSON.stringify(value);
  };
  const separator = (hasCommas ? "," : "") + (hasOwnLine ? detectLineEnding(text) + indent : " ");
  const written = keywords.map(([name, value]) => quote + name + delimiter + formatValue(value));
  return replaceRange(source, entryStart, end, written.join(separator));
}

/** Renames or removes the flag of `change`, as `HfArgumentParser` defines one for each keyword. */
async function updateFlags(change: KeywordChange, { run, project }: RemedyContext): Promise<Update[]> {
  const flags = parseFlags(run.invocation.args).filter(({ name }) => name.replaceAll("-", "_") === `__${change.name}`);
  return flatMapAsync(flags, async ({ name, word, values: [valueWord] }): Promise<Update[]> => {
    const value = valueWord ? parseScalar(valueWord.text) : true;
    const keywords = convertLiteral(change, value);
    const lastWord = word.text === name ? (valueWord ?? word) : word;
    if (!keywords) return [];
    if (keywords.length === 0) return [(await removeWords(word, lastWord, project)) ?? []].flat();
    const { file, start } = word.range;
    const isRenamed = keywords.length === 1 && keywords[0]?.[1] === value;
    const end = (isRenamed ? word : lastWord).range.end;
    const words = keywords.flatMap(([keyword, converted]) =>
      isRenamed ? [`--${keyword}${word.text.slice(name.length)}`] : [`--${keyword}`, String(converted)],
    );
    if (file === undefined) return [{ words: [{ start, end, words }] }];
    const source = { path: file, text: (await project.read(file))?.text ?? "" };
    if (!source.text.startsWith(name, start)) return [];
    const edit = isRenamed
      ? replaceRange(source, start, start + name.length, `--${keywords[0]?.[0]}`)
      : replaceRange(source, start, end, words.join(" "));
    return [{ edits: [edit] }];
  });
}
