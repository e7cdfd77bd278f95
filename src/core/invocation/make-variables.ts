import type { OffsetRange } from "../syntax/offset-range.ts";
import { getBaseName } from "../workspace/paths.ts";
import type { ShellText } from "./expand.ts";
import {
  expandMake,
  createValueSegment,
  joinSegments,
  createUnknownSegment,
  type MakeTextSegment,
  type VariableLookup,
} from "./make-text.ts";
import type { ShellWord } from "./word.ts";

/** The variables of a run of `make`. */
export interface MakeScope {
  variables: Map<string, LazyValue>;
  /** Variables set on the command line, which override the file's assignments. */
  commandLineNames: Set<string>;
  exported: Set<string>;
  /** Shared by all copies of the scope, since references can multiply. */
  budget: { references: number; characters: number };
}

/** Takes the lookup of the referencing scope, since `=` defers expansion. */
type LazyValue = (lookUpVariable: VariableLookup, depth: number) => MakeTextSegment[] | undefined;

const ASSIGNMENT = /^((?:(?:export|override|define)[ \t]+){0,2})([\w.-]+)[ \t]*(?:(:{0,3}|[?+!])=[ \t]*)?/;
/** Stands for every name, after a bare `export`. */
const ALL_VARIABLES = "*";
const MAX_EXPORTED = 200;

export function setVariable({ variables }: MakeScope, name: string, { segments, range }: ShellWord): void {
  variables.set(name, () => [createValueSegment(segments, range)]);
}

/** Applies any form of `NAME = value`, or an `export`. Returns false for any other line. */
export function applyAssignment(scope: MakeScope, source: ShellText, line: OffsetRange, isUncertain = false): boolean {
  const text = source.text.slice(line.start, line.end);
  const [head = "", keywords = "", name = "", operator] = ASSIGNMENT.exec(text) ?? [];
  if (operator === undefined && /^export(?:$|\s[^:]*$)/.test(text)) {
    for (const exported of text.slice("export".length).match(/\w+/g) ?? [ALL_VARIABLES]) scope.exported.add(exported);
    return true;
  }
  const isDefine = keywords.includes("define");
  if (operator === undefined && !isDefine) return false;
  if (keywords.includes("export")) scope.exported.add(name);
  if (scope.commandLineNames.has(name) && !keywords.includes("override")) return true;
  if (operator === "?" && scope.variables.has(name)) return true;
  // A `.env` file is never edited, since a fix's diff would show the secrets beside the value.
  const isUnknown = isDefine || operator === "!" || getBaseName(source.file ?? "").includes(".env");
  const valueRange = { ...line, start: line.start + head.length };
  const evaluate: LazyValue = (lookUpVariable, depth) =>
    isUnknown
      ? undefined
      : expandMake(source, valueRange, lookUpVariable, depth).map((part) => (isUncertain ? markUncertain(part) : part));
  const immediateValue = operator?.startsWith(":") ? evaluate(createVariableLookup(scope), 0) : undefined;
  const earlier = operator === "+" && scope.variables.get(name);
  const deferredValue = earlier ? appendValue(earlier, evaluate, valueRange) : evaluate;
  scope.variables.set(name, immediateValue ? () => immediateValue : deferredValue);
  return true;
}

function appendValue(earlier: LazyValue, later: LazyValue, range: OffsetRange): LazyValue {
  return (lookUpVariable, depth) => {
    // Each addition counts against the budget as a reference does.
    if (!lookUpVariable("", depth)) return undefined;
    const [first, second] = [earlier(lookUpVariable, depth), later(lookUpVariable, depth)];
    return first && second && [...first, createValueSegment([{ text: " " }], range), ...second];
  };
}

function markUncertain(textSegment: MakeTextSegment): MakeTextSegment {
  return { ...textSegment, segments: textSegment.segments.map((segment) => ({ ...segment, isUncertain: true })) };
}

export function createVariableLookup({ variables, budget }: MakeScope): VariableLookup {
  const lookUpVariable: VariableLookup = (name, depth) => {
    if ((budget.references -= 1) < 0 || budget.characters < 0) return undefined;
    const value = variables.get(name);
    const textSegments = value ? value(lookUpVariable, depth) : [];
    for (const { text } of textSegments ?? []) budget.characters -= text.length;
    return textSegments;
  };
  return lookUpVariable;
}

export function expandToText(scope: MakeScope, source: ShellText, valueRange: OffsetRange): string {
  return joinSegments(expandMake(source, valueRange, createVariableLookup(scope)), valueRange).text;
}

/** Returns the environment of a recipe's shell. */
export function getExportedVariables(scope: MakeScope, range: OffsetRange): Map<string, ShellWord> {
  const names = [...(scope.exported.has(ALL_VARIABLES) ? scope.variables.keys() : scope.exported)];
  const definedNames = names.slice(0, MAX_EXPORTED).filter((name) => scope.variables.has(name));
  const lookUp = createVariableLookup(scope);
  return new Map(
    definedNames.map((name) => [name, joinSegments(lookUp(name, 0) ?? [createUnknownSegment(range)], range)]),
  );
}
