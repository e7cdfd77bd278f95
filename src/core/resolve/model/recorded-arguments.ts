import { isFullyExpanded } from "../../invocation/expand.ts";
import { readInvocations, type Invocation } from "../../invocation/read-invocation.ts";
import { createWord, type ShellWord } from "../../invocation/word.ts";
import { getDataNode, getStrings } from "../../syntax/data-node.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { getBaseName } from "../../workspace/paths.ts";
import type { RunQuery } from "./definition.ts";
import { readRunFile } from "./observed-values.ts";

const MIN_SHARED_FRACTION = 2 / 3;

/** The program's arguments, as the log or the run's metadata records them. */
export interface RecordedArguments {
  values: string[];
  /** Hydra records its overrides without flags such as `--config-name`. */
  omitsFlags: boolean;
  /** The echoed command that contains them. */
  command?: string;
}

/** Returns the recorded arguments of `script`: from an echoed command, wandb's metadata or Hydra's overrides. */
export async function readRecordedArguments(
  query: RunQuery,
  project: AnalysisContext,
  script: string | undefined,
): Promise<RecordedArguments | undefined> {
  const command = query.observations?.find(({ kind }) => kind === "command")?.value;
  const [echoed] = command === undefined ? [] : await readInvocations({ ...query.run, command }, project, script);
  const program = getBaseName(echoed?.script ?? echoed?.executable?.text ?? "");
  if (echoed && program === getBaseName(script ?? program))
    return { values: echoed.args.map(({ text }) => text), omitsFlags: false, command };
  const metadata = getDataNode(await readRunFile("files/wandb-metadata.json", query, project), ["args"]);
  if (metadata) return { values: getStrings(metadata), omitsFlags: false };
  const reported = query.logLines?.find((line) => line.includes("Error executing job with overrides: ["));
  // The excerpt truncates a long line, and its last override with it.
  if (reported) return { values: reported.match(/'[^']*'/g)?.map((text) => text.slice(1, -1)) ?? [], omitsFlags: true };
  const overrides = await readRunFile(".hydra/overrides.yaml", query, project);
  return overrides && { values: getStrings(overrides), omitsFlags: true };
}

/** Returns the `invocations` that pass exactly the recorded arguments. A word of unknown value matches any argument. */
export function filterMatchingLaunches(
  invocations: Invocation[],
  { values, omitsFlags }: RecordedArguments,
): Invocation[] {
  return invocations.filter(({ args }) => {
    const words = omitsFlags ? args.filter(({ text }) => /^(?:~|[^-].*=)/.test(text)) : args;
    return (
      words.length === values.length &&
      words.every((word, index) => word.text === values[index] || !isFullyExpanded(word))
    );
  });
}

/**
 * Returns the recorded arguments as words. Those that the most similar of `invocations` also passes have their range in
 * its script, as an uncertain definition. The others have no range, so they select values and are never edited.
 */
export function createRecordedWords({ values }: RecordedArguments, invocations: Invocation[]): ShellWord[] {
  // A value is identified by the flag before it.
  const getKey = (text: string, previous = ""): string => (/^-|=/.test(text) ? text : `${previous} ${text}`);
  const keys = values.map((text, index) => getKey(text, values[index - 1]));
  const [similar] = invocations
    .map(({ args }) => new Map(args.map((word, index) => [getKey(word.text, args[index - 1]?.text), word])))
    .map((words) => ({ words, sharedCount: keys.filter((key) => words.has(key)).length }))
    .filter(({ words, sharedCount }) => sharedCount > words.size * MIN_SHARED_FRACTION)
    .sort((a, b) => b.sharedCount - a.sharedCount);
  return values.map((text, index) => {
    const word = similar?.words.get(keys[index] ?? "");
    if (!word) return createWord([{ text }], { start: 0, end: 0 });
    return { ...word, segments: word.segments.map((segment) => ({ ...segment, isUncertain: true })) };
  });
}
