import type { KeywordChange } from "../../frameworks/api-changes/api-change.ts";
import { getLastSegment } from "../../frameworks/api-changes/index.ts";
import { findBindings } from "../../resolve/flow/bindings.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { findMethodCalls, findOriginNodes } from "../../resolve/flow/queries.ts";
import { isRead } from "../../resolve/python/reads.ts";
import { findArgument, getCalleeLastName, getLastName, getStringValue } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { setArgument } from "../edit/arguments.ts";
import { replaceNode } from "../edit/splice.ts";
import {
  findKeywordSites,
  findMembers,
  formatKeywords,
  getValueNode,
  readValue,
  replaceMember,
  type KeywordSite,
} from "./keyword-sites.ts";
import { importName, isVersionGuarded } from "./library-names.ts";
import type { Update } from "./update.ts";

/** Returns an update for each place in the Python source that passes the keyword of `change`. */
export function updateKeyword(change: KeywordChange, program: Program): Update[] {
  return findKeywordSites(change, program)
    .filter(({ member }) => !isVersionGuarded(member))
    .flatMap((site) => updateSite(change, site, program) ?? []);
}

/** Returns whether the source reads an attribute or item called `name`, so that its definition cannot be renamed alone. */
export function isKeyRead(name: string, program: Program): boolean {
  return program.getNodes("attribute", "subscript", "call").some((node) => {
    if (node.type === "attribute") return getLastName(node) === name && isRead(node);
    if (node.type === "subscript") return getStringValue(node.getField("subscript")) === name && isRead(node);
    return /^(?:get|pop)$/.test(getCalleeLastName(node)) && getStringValue(findArgument(node, "key", 0)) === name;
  });
}

function updateSite(change: KeywordChange, { call, member }: KeywordSite, program: Program): Update | undefined {
  const { name, requiredImport, destination } = change;
  const valueNode = getValueNode(member);
  if (!valueNode) return undefined;
  const value = readValue(valueNode);
  const converted = change.convert(value);
  if (!converted) return undefined;
  const keywords = formatKeywords(converted, value, valueNode);
  if (destination && keywords.length > 0) {
    const moved = moveKeywords(destination, keywords, { call, member }, program);
    return moved && { ...moved, removedNodes: [member] };
  }
  const missing = keywords.filter(([keyword]) => findMembers(call, keyword, program).length === 0);
  const isDirect = member.parent?.parent === call;
  return {
    ...(missing.length === 0
      ? { removedNodes: [member] }
      : {
          edits: [
            ...replaceMember(member, name, missing),
            ...(requiredImport ? importName(requiredImport, member) : []),
          ],
        }),
    reasons: [
      missing.length === 0 &&
        keywords.length > 0 &&
        `The call already passes the replacement of \`${name}\`, whose value is kept.`,
      !isDirect && isKeyRead(name, program) && `Other code reads \`${name}\`, and may need the same change.`,
    ],
  };
}

function moveKeywords(
  destination: NonNullable<KeywordChange["destination"]>,
  keywords: [string, string][],
  { call, member }: KeywordSite,
  program: Program,
): Update | undefined {
  const targets =
    "method" in destination
      ? findMethodCalls(call, new RegExp(`^${destination.method}$`), program)
      : findOriginNodes(findArgument(call, "args"), program).filter(({ type }) => type === "call");
  const [target] = targets;
  const callee = target?.getField("function");
  if (!target || !callee || targets.length > 1) return undefined;
  const edits = keywords.flatMap(([name, value]) => setArgument(target, name, value));
  if (edits.length === 0 && keywords.some(([name]) => !findArgument(target, name))) return undefined;
  if ("argumentsClass" in destination && getLastName(callee) !== getLastSegment(destination.argumentsClass)) {
    if (getLastName(callee) !== "TrainingArguments") return undefined;
    edits.push(
      replaceNode(callee, getLastSegment(destination.argumentsClass)),
      ...importName(destination.argumentsClass, target),
    );
  }
  const names = getValueNode(member)?.findDescendants("identifier").filter(isRead) ?? [];
  const isInScope = (name: SyntaxNode): boolean =>
    name.root === target.root &&
    name.findAncestor("function_definition") === target.findAncestor("function_definition") &&
    findBindings(name, program).writes.every(({ node }) => node.end <= target.start);
  return {
    edits,
    reasons: [!names.every(isInScope) && "The moved value may use a name that is not defined at its new position."],
  };
}
