import { formatPython, type ArgumentValue, type KeywordChange } from "../../frameworks/api-changes/api-change.ts";
import { findCallers, findOrigins } from "../../resolve/flow/origins.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { getArguments, getCalleeLastName, getLiteralValue, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { getMemberKey } from "../edit/arguments.ts";
import { detectLineEnding, getLineIndent, replaceNode, startsLine } from "../edit/splice.ts";
import { callsLibrary } from "./library-names.ts";

/** A keyword argument, dictionary pair, item assignment or dataclass field that supplies one keyword of `call`. */
export interface KeywordSite {
  call: SyntaxNode;
  member: SyntaxNode;
}

const MAX_FORWARDING_DEPTH = 4;
const PRIMARY_EXPRESSIONS = /^(?:identifier|attribute|subscript|call|list|dictionary|parenthesized_expression)$/;

/** Returns each place in the Python source that passes the keyword of `change` to its callee. */
export function findKeywordSites({ name, callees }: KeywordChange, program: Program): KeywordSite[] {
  if (!program.modules.some(({ source }) => source.text.includes(name))) return [];
  return program
    .getNodes("call")
    .filter((call) =>
      getArguments(call).some((node) => node.type === "dictionary_splat" || getMemberKey(node) === name),
    )
    .filter((call) => callsLibrary(call, callees, program))
    .flatMap((call) => findMembers(call, name, program).map((member) => ({ call, member })));
}

export function getValueNode(member: SyntaxNode): SyntaxNode | undefined {
  return member.getField("value") ?? member.getField("right");
}

export function readValue(node: SyntaxNode): ArgumentValue {
  const literal = getLiteralValue(node);
  if (literal !== undefined) return literal;
  return { code: PRIMARY_EXPRESSIONS.test(node.type) ? node.text : `(${node.text})` };
}

/** Returns `keywords` as Python source by name. The unchanged `original` value keeps the spelling of `valueNode`. */
export function formatKeywords(
  keywords: Record<string, ArgumentValue>,
  original: ArgumentValue,
  valueNode: SyntaxNode,
): [string, string][] {
  return Object.entries(keywords).map(([name, value]) => [
    name,
    value === original ? valueNode.text : formatPython(value),
  ]);
}

/** Returns the edits that replace `member`, which defines `oldName`, with one or more `keywords` in the same syntax. */
export function replaceMember(member: SyntaxNode, oldName: string, keywords: [string, string][]): Edit[] {
  const isStatement = member.type === "assignment";
  const { text } = member.source;
  const head = text.slice(member.start, getValueNode(member)?.start);
  const keyOffset = head.lastIndexOf(oldName);
  const lineBreak = detectLineEnding(text) + getLineIndent(text, member.start);
  const separator = isStatement ? lineBreak : startsLine(member) ? `,${lineBreak}` : ", ";
  const members = keywords.map(
    ([name, value]) => head.slice(0, keyOffset) + name + head.slice(keyOffset + oldName.length) + value,
  );
  return [replaceNode(member, members.join(separator))];
}

/** Returns the members that give `call` the keyword `name`, through `**` dictionaries and `**kwargs` parameters. */
export function findMembers(call: SyntaxNode, name: string, program: Program, depth = 0): SyntaxNode[] {
  return getArguments(call).flatMap((argument) => {
    if (argument.type !== "dictionary_splat") return getMemberKey(argument) === name ? [argument] : [];
    return depth < MAX_FORWARDING_DEPTH ? findUnpackedMembers(argument.children[0], name, program, depth) : [];
  });
}

function findUnpackedMembers(
  mapping: SyntaxNode | undefined,
  name: string,
  program: Program,
  depth: number,
): SyntaxNode[] {
  return findOrigins(mapping, program, { allCallers: true }, [name]).flatMap(({ visits }) => {
    const members = visits.flatMap(({ node: { parent }, accesses }) =>
      parent && accesses.length === 0 && getDefinedKey(parent) === name ? [parent] : [],
    );
    // A dataclass declares the field that its constructor call sets.
    const fields = visits
      .flatMap(({ node }) => (node.type === "class_definition" ? node.findDescendants("assignment") : []))
      .filter((node) => node.getField("type") && getDefinedKey(node) === name);
    const last = visits.at(-1)?.node;
    if (members.length > 0 || !last || depth >= MAX_FORWARDING_DEPTH) return [...members.slice(0, 1), ...fields];
    if (last.type === "call" && /^(?:asdict|vars)$/.test(getCalleeLastName(last)))
      return findUnpackedMembers(getArguments(last)[0], name, program, depth + 1);
    if (last.type === "dictionary") {
      const splats = last.children.filter(({ type }) => type === "dictionary_splat");
      return splats.flatMap(({ children }) => findUnpackedMembers(children[0], name, program, depth + 1));
    }
    const owner = last.parent?.type === "parameters" && last.text.startsWith("**") ? last.parent.parent : undefined;
    return owner ? findCallers(owner, program).flatMap((caller) => findMembers(caller, name, program, depth + 1)) : [];
  });
}

/** Returns the key that a member defines. A plain variable defines none. */
function getDefinedKey(member: SyntaxNode): string | undefined {
  if (member.type === "keyword_argument" || member.type === "pair") return getMemberKey(member);
  const target = member.type === "assignment" ? member.getField("left") : undefined;
  if (target?.type === "subscript") return getStringValue(target.getField("subscript"));
  return member.parent?.parent?.parent?.type === "class_definition" ? target?.text : undefined;
}
