import { sliceWord, type ShellWord } from "../../../invocation/word.ts";
import { changeDefinition } from "../../../resolve/change-definition.ts";
import { getConfigEntries } from "../../../resolve/config/run-configs.ts";
import { findDependencies } from "../../../resolve/flow/queries.ts";
import type { ValueDefinition } from "../../../resolve/model/definition.ts";
import { flatMapAsync } from "../../../resolve/model/trace-context.ts";
import { createWordDefinition } from "../../../resolve/model/word-definition.ts";
import { createTraceContext } from "../../../resolve/trace/expressions.ts";
import { getLastName, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { findLocatedStatement } from "../../analysis/failing-code.ts";
import { combineChanges, type Change, type RemedyContext } from "../../model/provider.ts";

/** Returns the definitions in the run's configuration files, in order of precedence. */
export async function listConfigDefinitions({ run }: RemedyContext): Promise<ValueDefinition[]> {
  const trace = createTraceContext(run);
  return flatMapAsync(await getConfigEntries(trace), (entry) => entry.resolve(trace));
}

/** Returns one change that writes each string at its definition. A definition that cannot be edited is skipped. */
export async function changeStrings(
  replacements: (readonly [ValueDefinition | undefined, string])[],
  { project }: RemedyContext,
): Promise<Change> {
  const changes = replacements.map(
    async ([definition, text]) => definition && changeDefinition(definition, text, project),
  );
  return combineChanges(...(await Promise.all(changes)));
}

/** Returns the definition of the first occurrence of `text` in `word` at or after `offset`. */
export function createSubstringDefinition(word: ShellWord, text: string, offset = 0): ValueDefinition | undefined {
  const start = word.text.indexOf(text, offset);
  return start === -1 ? undefined : createWordDefinition(text, sliceWord(word, start, start + text.length));
}

export function isEmptyChange({ edits = [], words = [] }: Change): boolean {
  return edits.length + words.length === 0;
}

/** Returns the expressions that the values in the failing statement are computed from, without those of its body. */
export async function findFailingDependencies(context: RemedyContext): Promise<SyntaxNode[]> {
  const [statement, program] = [await findLocatedStatement(context), await context.getProgram()];
  const expressions = (statement?.children ?? []).filter(({ type }) => !/^block$|_clause$/.test(type));
  return expressions.flatMap((node) =>
    findDependencies(node.type === "assignment" ? (node.getField("right") ?? node) : node, program),
  );
}

/** Returns the node that names the key in `owner.key`, `owner["key"]` or `owner.get("key")`. */
export function getKeyNode(read: SyntaxNode): SyntaxNode | undefined {
  if (read.type === "attribute") return read.getField("attribute");
  const isLookup = read.type === "call" && /^(?:get|pop)$/.test(getLastName(read.getField("function")));
  const key = isLookup ? read.getField("arguments")?.children[0] : read.getField("subscript");
  return getStringValue(key) === undefined ? undefined : key;
}

export function getKeyName(read: SyntaxNode): string | undefined {
  const key = getKeyNode(read);
  return getStringValue(key) ?? key?.text;
}

/** Returns the object whose key `read` selects. */
export function getKeyOwner(read: SyntaxNode): SyntaxNode | undefined {
  return (read.getField("function") ?? read).getField(read.type === "subscript" ? "value" : "object");
}
