import { getTokenText, splitCommands } from "../syntax/shell-tokens.ts";
import type { AnalysisContext, RunContext } from "../workspace/analysis-context.ts";
import { getBaseName, resolve } from "../workspace/paths.ts";
import { describeCommand } from "./command.ts";
import { readAllInvocations } from "./read-invocation.ts";

export const LOG_NAME = /log|\.(?:out|err|txt)$/i;
const EXPANSION = /\$\([^()]{0,200}\){1,2}|`[^`]{0,200}`|\$\{([^{}]{1,200})\}|\$(\w{1,100}|[$!])/g;
const MAX_SCRIPT_LENGTH = 64 * 1024;
const MAX_PATH_LENGTH = 1000;
const MAX_PATTERN_COUNT = 32;

export interface OutputPattern {
  /** A path in which `*` replaces each expansion with an unknown value. */
  glob: string;
  appends: boolean;
}

/** Returns the redirection targets that `run.command` computes, and those in the shell scripts that it runs. */
export async function findOutputPatterns(run: RunContext, context: AnalysisContext): Promise<OutputPattern[]> {
  const invocations = await readAllInvocations(run, context);
  const patterns = parsePatterns(run.command ?? "", run.cwd, isComputedPath);
  for (const file of new Set(invocations.flatMap(({ shellScripts }) => shellScripts))) {
    const inScript = parsePatterns((await context.read(file))?.text ?? "", run.cwd, () => true);
    // A script also writes process ids and generated configuration.
    patterns.push(...inScript.filter(({ glob }) => glob.endsWith("*") || LOG_NAME.test(getBaseName(glob))));
  }
  return patterns.slice(0, MAX_PATTERN_COUNT);
}

/** Returns whether `path` contains an expansion other than a leading `$HOME`. */
export function isComputedPath(path: string): boolean {
  return /[$`]/.test(path.replace(/^\$(?:HOME|\{HOME\})\//, ""));
}

function parsePatterns(text: string, cwd: string | undefined, predicate: (path: string) => boolean): OutputPattern[] {
  const variables = new Map<string, string>([["HOME", "~"]]);
  const expand = (word: string): string =>
    word
      .replace(EXPANSION, (_, braced?: string, plain?: string) => variables.get(braced ?? plain ?? "") ?? "*")
      .replace(/\*+/g, "*")
      .slice(0, MAX_PATH_LENGTH);
  for (const { tokens } of splitCommands(text, 0, Math.min(text.length, MAX_SCRIPT_LENGTH))) {
    for (const token of tokens) {
      const [, name, value = ""] = /^(\w+)=(.*)$/s.exec(getTokenText(text, token)) ?? [];
      if (name === undefined) continue;
      const expanded = expand(value);
      // A variable with several values matches any of them.
      variables.set(name, (variables.get(name) ?? expanded) === expanded ? expanded : "*");
    }
  }
  const { writes, appends } = describeCommand(text, cwd);
  return writes.filter(predicate).map((path) => {
    const glob = expand(path);
    return { glob: glob.startsWith("~") ? glob : resolve(cwd ?? "/", glob), appends: appends.includes(path) };
  });
}
