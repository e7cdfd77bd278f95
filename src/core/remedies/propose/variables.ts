import { findNodes } from "../analysis/source-nodes.ts";
import { describeCommand } from "../../invocation/command.ts";
import { changeDefinition } from "../../resolve/change-definition.ts";
import { createWordDefinition } from "../../resolve/model/word-definition.ts";
import { getCalleeLastName, getPositionalArguments, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { isCell } from "../../workspace/paths.ts";
import type { Edit } from "../../text/text.ts";
import { getMemberKey } from "../edit/arguments.ts";
import { insertText, quoteString, replaceNode, replaceStringContent, replaceRange } from "../edit/splice.ts";
import { insertBeforeFrameworkImport } from "../edit/statements.ts";
import type { Change, RemedyContext } from "../model/provider.ts";
import { findFirstModule } from "../analysis/entry.ts";

/** An environment variable as the run had it. */
export interface Variable {
  name: string;
  /** Undefined where Python computes it. */
  value?: string;
  /** The expression that Python assigns to it. */
  expression?: SyntaxNode;
  /** Undefined where its definition cannot be changed, as in a task's settings. */
  change(value: string): Promise<Change | undefined>;
}

/** Returns the effective definition of `name`: an assignment in Python, then the invocation, then `setdefault`. */
export async function findVariable(name: string, context: RemedyContext): Promise<Variable | undefined> {
  const { project, launch } = context;
  const modules = await findNodes(name, ["module"], context);
  const written = [...modules.flatMap(findEnvironAssignments), ...modules.flatMap(findEnvironUpdates)].filter(
    (one) => one.name === name,
  );
  const word = launch.env.get(name);
  const { expression } = written.find(({ isDefault }) => !isDefault) ?? (word ? undefined : written[0]) ?? {};
  if (expression) return createPythonVariable(name, expression);
  if (!word) return modules.flatMap((root) => findMagicVariables(name, root))[0];
  const definition = createWordDefinition(name, word);
  return { name, value: word.text, change: async (to) => definition && changeDefinition(definition, to, project) };
}

function createPythonVariable(name: string, expression: SyntaxNode): Variable {
  const value = getStringValue(expression);
  const edit = (to: string): Edit =>
    value === undefined ? replaceNode(expression, quoteString(to, expression)) : replaceStringContent(expression, to);
  return { name, value, expression, change: (to) => Promise.resolve({ edits: [edit(to)] }) };
}

/** IPython's `%env NAME=value`. */
function findMagicVariables(name: string, { source }: SyntaxNode): Variable[] {
  return [...source.text.matchAll(/^%(?:set_)?env (\w+)[= ](\S+)/gm)].flatMap(
    ({ 0: line, 1: set, 2: value = "", index }) => {
      const end = index + line.length;
      const change: Variable["change"] = (to) =>
        Promise.resolve({ edits: [replaceRange(source, end - value.length, end, to)] });
      return set === name ? [{ name, value, change }] : [];
    },
  );
}

interface VariableAssignment {
  name?: string;
  expression: SyntaxNode;
  isDefault?: boolean;
}

/** Returns the members of each `os.environ.update(…)`. */
function findEnvironUpdates(root: SyntaxNode): VariableAssignment[] {
  return root
    .findDescendants("call")
    .filter((call) => call.getField("function")?.text.endsWith("environ.update"))
    .flatMap((call) => call.findDescendants("pair", "keyword_argument"))
    .flatMap((member) => {
      const expression = member.getField("value");
      return expression ? [{ name: getMemberKey(member), expression }] : [];
    });
}

/** Returns each `os.environ[NAME] = value`, `os.environ.setdefault(NAME, value)` and `os.putenv(NAME, value)`. */
export function findEnvironAssignments(root: SyntaxNode): VariableAssignment[] {
  return root.findDescendants("assignment", "call").flatMap((node) => {
    const left = node.getField("left");
    const [key, expression] = left
      ? [left.getField("subscript"), node.getField("right")]
      : getPositionalArguments(node);
    const target = (left ? left.getField("value") : node.getField("function"))?.text ?? "";
    const sets = left ? target.endsWith("environ") : /(?:environ\.setdefault|putenv)$/.test(target);
    return sets && expression
      ? [{ name: getStringValue(key), expression, isDefault: getCalleeLastName(node) === "setdefault" }]
      : [];
  });
}

/** Sets a variable before CUDA starts: at the top of the first module, or else in the shell script that starts it. */
export async function addVariable(
  name: string,
  value: string,
  context: RemedyContext,
  comment?: string,
): Promise<Change | undefined> {
  const root = await findFirstModule(context);
  if (root) {
    const line = `os.environ[${quoteString(name, root)}] = ${quoteString(value, root)}${comment ? `  ${comment}` : ""}`;
    return { edits: [insertBeforeFrameworkImport(root, [line], "os")] };
  }
  const place = context.launch.program?.range;
  const text = place?.file === undefined ? undefined : (await context.project.read(place.file))?.text;
  if (place?.file === undefined || text === undefined) return undefined;
  return { edits: [insertText({ path: place.file, text }, place.start, `${name}=${value} `)] };
}

/** A kernel has read its variables already. */
export function getRestartNote(change: Change | undefined): string {
  return change?.edits?.some(({ file }) => isCell(file)) ? " Restart the kernel, then run that cell first." : "";
}

/** A variable set for `cat train.log` or `ssh` would not reach the run. */
export function canRerun({ query: { run } }: RemedyContext): boolean {
  return run.command !== undefined && ["run", "submission"].includes(describeCommand(run.command).kind);
}
