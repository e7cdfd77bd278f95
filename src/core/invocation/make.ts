import { resolve } from "../workspace/paths.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { ShellText } from "./expand.ts";
import { findFile } from "./find-path.ts";
import { toShellText, expandMake } from "./make-text.ts";
import {
  applyAssignment,
  getExportedVariables,
  setVariable,
  expandToText,
  createVariableLookup,
  type MakeScope,
} from "./make-variables.ts";
import { readMakefile, type Makefile, type MakeRule } from "./makefile.ts";
import { isAssignment } from "./programs.ts";
import type { Invocation } from "./invocation.ts";
import { getOptionValue, sliceWord, createWord, type ShellWord } from "./word.ts";

/** The input of one shell: a recipe line, or with `.ONESHELL` the whole recipe. */
interface MakeStep {
  /** Its first line has the `-` prefix. */
  ignoresErrors: boolean;
  lines: ShellText[];
  cwd: string;
  env: Map<string, ShellWord>;
}

type MakeEnvironment = Pick<Invocation, "cwd" | "env">;

const MAX_REFERENCES = 2000;
const MAX_CHARACTERS = 128 * 1024;
const MAX_TARGETS = 40;
const MAX_RECIPE_LINES = 100;
const TAKES_VALUE = /^(?:-[CfIoW]|--(?:directory|file|makefile))$/;

/** Returns the recipes that `make` runs for the arguments `words`, in order. Every target counts as out of date. */
export async function getMakeSteps(
  words: ShellWord[],
  start: MakeEnvironment,
  context: AnalysisContext,
): Promise<MakeStep[]> {
  const makefile = await openMakefile(words, start, context);
  const goals = words
    .filter(
      ({ text }, index) =>
        !/^(?:-|\d+$)/.test(text) && !isAssignment(text) && !TAKES_VALUE.test(words[index - 1]?.text ?? ""),
    )
    .map(({ text }) => text);
  const seen = new Set<string>();
  return (goals.length > 0 ? goals : getDefaultGoal(makefile)).flatMap((goal) => getTargetSteps(goal, makefile, seen));
}

/** Returns the targets with a recipe in the Makefile of `cwd`. */
export async function listMakeTargets(
  cwd: string,
  context: AnalysisContext,
): Promise<{ name: string; recipe: string }[]> {
  const { rules, scope } = await openMakefile([], { cwd, env: new Map() }, context);
  return rules.slice(0, MAX_TARGETS).flatMap(({ targets: [name], recipe, source }) => {
    const lines = recipe.slice(0, MAX_RECIPE_LINES).map((line) => expandToText(scope, source, line));
    return name && /^\w[\w./-]*$/.test(name) && lines.length > 0 ? [{ name, recipe: lines.join("\n") }] : [];
  });
}

async function openMakefile(words: ShellWord[], start: MakeEnvironment, context: AnalysisContext): Promise<Makefile> {
  const cwd = resolve(start.cwd, getOptionValue(words, "-C", "--directory")?.text ?? ".");
  const makefile: Makefile = { cwd, scope: createScope(words, { cwd, env: start.env }), rules: [], files: new Set() };
  const named = getOptionValue(words, "-f", "--file", "--makefile")?.text;
  const names = named === undefined ? ["GNUmakefile", "Makefile", "makefile"] : [named];
  const file = (await Promise.all(names.map((name) => findFile(name, [cwd], context)))).find(Boolean);
  if (file) await readMakefile(file, makefile, context);
  return makefile;
}

function createScope(words: ShellWord[], { cwd, env }: MakeEnvironment): MakeScope {
  const budget = { references: MAX_REFERENCES, characters: MAX_CHARACTERS };
  const scope: MakeScope = { variables: new Map(), commandLineNames: new Set(), exported: new Set(env.keys()), budget };
  setTextVariables(scope, { MAKE: "make", CURDIR: cwd, PWD: cwd, HOME: "~" });
  for (const [name, word] of env) setVariable(scope, name, word);
  for (const word of words.filter(({ text }) => isAssignment(text))) {
    const name = word.text.slice(0, word.text.indexOf("="));
    setVariable(scope, name, sliceWord(word, name.length + 1));
    scope.commandLineNames.add(name);
    scope.exported.add(name);
  }
  return scope;
}

function setTextVariables(scope: MakeScope, texts: Record<string, string>): void {
  for (const [name, text] of Object.entries(texts))
    setVariable(scope, name, createWord([{ text }], { start: 0, end: 0 }));
}

function getDefaultGoal({ rules, scope }: Makefile): string[] {
  const stated = createVariableLookup(scope)(".DEFAULT_GOAL", 0)?.map(({ text }) => text) ?? [];
  const targets = rules.flatMap((rule) => (rule.assignment ? [] : rule.targets));
  return stated.length > 0 ? [stated.join("")] : targets.filter((name) => !/^\.|%/.test(name)).slice(0, 1);
}

function getTargetSteps(target: string, outer: Makefile, seen: Set<string>): MakeStep[] {
  const rules = outer.rules.filter((rule) => getPatternStem(target, rule) !== undefined);
  if (rules.length === 0 || seen.has(target) || seen.size >= MAX_TARGETS) return [];
  seen.add(target);
  // Target-specific variables also apply to prerequisites.
  const scope = { ...outer.scope, variables: new Map(outer.scope.variables), exported: new Set(outer.scope.exported) };
  for (const { source, assignment } of rules) if (assignment) applyAssignment(scope, source, assignment);
  const named = rules.filter(({ targets }) => targets.includes(target));
  const rule = named.findLast(({ recipe }) => recipe.length > 0) ?? rules.find(({ recipe }) => recipe.length > 0);
  const stem = (rule && getPatternStem(target, rule)) ?? "";
  const prerequisiteNames = [...new Set([rule ?? [], named].flat())].flatMap(({ prerequisites }) =>
    prerequisites.map((name) => name.replace("%", stem)),
  );
  const earlier = prerequisiteNames.flatMap((name) => getTargetSteps(name, { ...outer, scope }, seen));
  setTextVariables(scope, {
    "@": target,
    "*": stem,
    "<": prerequisiteNames[0] ?? "",
    "^": prerequisiteNames.join(" "),
  });
  return rule ? [...earlier, ...getRecipeSteps(rule, { ...outer, scope })] : earlier;
}

/** Returns the text that the rule's `%` matches: empty if the rule names `target`, undefined if it does not match. */
function getPatternStem(target: string, { targets }: MakeRule): string | undefined {
  if (targets.includes(target)) return "";
  const [head, tail] = targets.find((name) => name.includes("%"))?.split("%") ?? [];
  const isMatch = head !== undefined && tail !== undefined && target.startsWith(head) && target.endsWith(tail);
  return isMatch ? target.slice(head.length, target.length - tail.length) : undefined;
}

function getRecipeSteps({ recipe, source }: MakeRule, { cwd, scope, rules }: Makefile): MakeStep[] {
  const lines = recipe.slice(0, MAX_RECIPE_LINES).map((line) => {
    const prefixLength = /^[\s@+-]*/.exec(source.text.slice(line.start, line.end))?.[0].length ?? 0;
    return toShellText(
      expandMake(source, { ...line, start: line.start + prefixLength }, createVariableLookup(scope)),
      line,
    );
  });
  const env = getExportedVariables(scope, recipe[0] ?? { start: 0, end: 0 });
  const isOneShell = rules.some(({ targets }) => targets.includes(".ONESHELL"));
  const ignoresErrors = recipe.map(({ start, end }) => /^[\s@+]*-/.test(source.text.slice(start, end)));
  const groups = isOneShell ? [lines] : lines.map((line) => [line]);
  return groups.map((group, index) => ({ lines: group, cwd, env, ignoresErrors: ignoresErrors[index] ?? false }));
}
