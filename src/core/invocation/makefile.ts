import type { OffsetRange } from "../syntax/offset-range.ts";
import { MAX_SOURCE_LENGTH } from "../syntax/tree-sitter.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import type { ShellText } from "./expand.ts";
import { findFile } from "./find-path.ts";
import { applyAssignment, expandToText, type MakeScope } from "./make-variables.ts";

export interface MakeRule {
  targets: string[];
  prerequisites: string[];
  source: ShellText;
  /** The lines of its recipe, without their tab. */
  recipe: OffsetRange[];
  /** What follows the colon in `target: NAME = value`. */
  assignment?: OffsetRange;
}

/** The parsed state of a Makefile and its includes. */
export interface Makefile {
  cwd: string;
  scope: MakeScope;
  rules: MakeRule[];
  files: Set<string>;
}

/** The state of one conditional, such as `ifeq`. Undefined means that the result is not statically known. */
interface Branch {
  isTaken: boolean | undefined;
  wasTaken: boolean | undefined;
}

const MAX_FILES = 8;
const MAX_LINES = 5000;

/** Adds a file's variables and rules. */
export async function readMakefile(file: string, makefile: Makefile, context: AnalysisContext): Promise<void> {
  const text = (await context.read(file))?.text ?? "";
  const { files, scope, rules, cwd } = makefile;
  if (files.has(file) || files.size >= MAX_FILES || text.length > MAX_SOURCE_LENGTH) return;
  files.add(file);
  const source = { file, text };
  const branches: Branch[] = [];
  let rule: MakeRule | undefined;
  for (const line of getLogicalLines(source)) {
    const isRecipe = rule !== undefined && text[line.start] === "\t";
    const code = isRecipe ? line : stripComment(text, line);
    if (code.start === code.end || (!isRecipe && applyConditional(source, code, branches, scope))) continue;
    if (branches.some(({ isTaken }) => isTaken === false)) continue;
    const isUncertain = branches.some(({ isTaken }) => isTaken === undefined);
    const [include] = /^[-s]?include\s/.exec(text.slice(code.start, code.end)) ?? [];
    if (isRecipe) rule?.recipe.push({ ...line, start: line.start + 1 });
    else if (include) {
      for (const name of expandToWords(source, { ...code, start: code.start + include.length }, scope).slice(
        0,
        MAX_FILES,
      )) {
        const found = await findFile(name, [cwd], context);
        if (found) await readMakefile(found, makefile, context);
      }
    } else {
      rule = applyAssignment(scope, source, code, isUncertain) ? undefined : parseRule(source, code, scope);
      if (rule) rules.push(rule);
    }
  }
}

/** Returns each line joined with its continuations. A `define` includes its body. */
function getLogicalLines({ file, text }: ShellText): OffsetRange[] {
  const lines: OffsetRange[] = [];
  let start = 0;
  let offset = 0;
  for (const row of text.split("\n", MAX_LINES)) {
    const content = row.replace(/\r$/, "");
    const isOpen = text.startsWith("define ", start) ? !content.startsWith("endef") : content.endsWith("\\");
    if (!isOpen) lines.push({ file, start, end: offset + content.length });
    offset += row.length + 1;
    if (!isOpen) start = offset;
  }
  return lines;
}

function stripComment(text: string, line: OffsetRange): OffsetRange {
  const [code = ""] = text.slice(line.start, line.end).split(/(?<!\\)#/, 1);
  const end = line.start + code.trimEnd().length;
  return { ...line, start: end - code.trim().length, end };
}

/** Applies a conditional directive to `branches`. Returns false for any other line. */
function applyConditional(source: ShellText, line: OffsetRange, branches: Branch[], scope: MakeScope): boolean {
  const [head = "", closer, test] =
    /^(?:(else|endif)\b\s*)?(?:(ifn?(?:eq|def))\b\s*)?/.exec(source.text.slice(line.start, line.end)) ?? [];
  if (head === "") return false;
  const { wasTaken } = (closer ? branches.pop() : undefined) ?? { wasTaken: false };
  if (closer === "endif") return true;
  const isTrue = test ? evaluateCondition(test, source, { ...line, start: line.start + head.length }, scope) : true;
  if (wasTaken === undefined)
    branches.push({ isTaken: isTrue === false ? false : undefined, wasTaken: isTrue === true || undefined });
  else branches.push({ isTaken: !wasTaken && isTrue, wasTaken: wasTaken || isTrue });
  return true;
}

function evaluateCondition(
  test: string,
  source: ShellText,
  operands: OffsetRange,
  scope: MakeScope,
): boolean | undefined {
  const text = expandToText(scope, source, operands);
  const isNegated = test.startsWith("ifn");
  if (test.endsWith("def")) return scope.variables.has(text) !== isNegated;
  const [left, right, more] = text.startsWith("(") ? text.slice(1, -1).split(",") : [];
  if (right === undefined || more !== undefined || text.includes("$")) return undefined;
  return (left?.trim() === right.trim()) !== isNegated;
}

function parseRule(source: ShellText, line: OffsetRange, scope: MakeScope): MakeRule | undefined {
  const [head] = /^[^:]+::?\s*/.exec(source.text.slice(line.start, line.end)) ?? [];
  if (head === undefined) return undefined;
  const targets = expandToWords(source, { ...line, end: line.start + head.indexOf(":") }, scope);
  const rest = { ...line, start: line.start + head.length };
  const [prerequisiteText = ""] = source.text.slice(rest.start, rest.end).split(";", 1);
  if (prerequisiteText.includes("=")) return { targets, prerequisites: [], source, recipe: [], assignment: rest };
  const end = rest.start + prerequisiteText.length;
  const recipe = end < rest.end ? [{ ...rest, start: end + 1 }] : [];
  return { targets, prerequisites: expandToWords(source, { ...rest, end }, scope), source, recipe };
}

function expandToWords(source: ShellText, range: OffsetRange, scope: MakeScope): string[] {
  return expandToText(scope, source, range).match(/[^\s\\|]+/g) ?? [];
}
