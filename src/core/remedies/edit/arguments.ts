import { findArgument, getArguments, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import {
  findLineEnd,
  getLineIndent,
  insertText,
  detectLineEnding,
  insertLinesBelow,
  replaceNode,
  getLineRemainder,
  replaceRange,
  findLineStart,
  startsLine,
} from "./splice.ts";

/** Returns the edits that make `call` pass `name=value`. Empty if it does already, or if that cannot be done safely. */
export function setArgument(call: SyntaxNode, name: string, value: string, position?: number): Edit[] {
  const argument = findArgument(call, name, position);
  if (argument) return argument.text === value ? [] : [replaceNode(argument, value)];
  const list = call.getField("arguments");
  if (list?.type !== "argument_list" || mayBeUnpacked(call, name)) return [];
  return appendMember(list, `${name}=${value}`);
}

/** Appends `member` to an argument list or a list literal, in the layout of its last member. */
export function appendMember(list: SyntaxNode, member: string): Edit[] {
  const { source } = list;
  const last = list.children.at(-1);
  if (!last) return [insertText(source, list.start + 1, member)];
  if (!startsLine(last)) return [insertText(source, last.end, `, ${member}`)];
  const line = getLineIndent(source.text, last.start) + member;
  const rest = getLineRemainder(last).trim();
  if (/^,\s*(?:#|$)/.test(rest)) return [insertLinesBelow(source, last.end, [`${line},`])];
  if (rest.startsWith("#")) return [insertText(source, last.end, ","), insertLinesBelow(source, last.end, [line])];
  return [insertText(source, last.end, `,${detectLineEnding(source.text)}${line}`)];
}

/** Removes `members` and their commas from one call or dictionary. Comments are kept. */
export function removeMembers(members: SyntaxNode[]): Edit[] {
  const source = members[0]?.source;
  const merged: [number, number][] = [];
  for (const [start, end] of members.map(getRemovalRange).sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  if (!source) return [];
  return merged.map(([start, end]) => {
    // A run of members that starts the list also takes the comma after it.
    const isLeading = members.some((member) => member.start === start);
    const separator = isLeading ? /^, */.exec(source.text.slice(end, end + 80))?.[0] : undefined;
    return replaceRange(source, start, end + (separator?.length ?? 0), "");
  });
}

/** Returns the name of a keyword argument, or the text of a pair's key. */
export function getMemberKey(member: SyntaxNode): string {
  if (member.type === "keyword_argument") return member.getField("name")?.text ?? "";
  return (member.type === "pair" ? getStringValue(member.getField("key")) : undefined) ?? "";
}

function getRemovalRange(member: SyntaxNode): [number, number] {
  const { text } = member.source;
  const rest = getLineRemainder(member);
  if (startsLine(member) && /^,?$/.test(rest.trim())) {
    return [findLineEnd(text, findLineStart(text, member.start) - 1), member.end + rest.length];
  }
  const previous = member.parent?.children.findLast(({ end }) => end <= member.start);
  const keepsComment = startsLine(member) && /^[\s,]*#/.test(rest);
  if (previous && !keepsComment && text.slice(previous.end, member.start).trim() === ",") {
    return [previous.end, member.end];
  }
  return [member.start, member.end + (/^[\s,]*/.exec(rest)?.[0].length ?? 0)];
}

/** A keyword that `**options` also contains would raise `TypeError`. */
function mayBeUnpacked(call: SyntaxNode, name: string): boolean {
  return getArguments(call).some(({ type }) => type === "dictionary_splat") && call.source.text.includes(name);
}
