import type { MemberChange, NameChange } from "../../frameworks/api-changes/api-change.ts";
import { getLastSegment, isWithinName } from "../../frameworks/api-changes/index.ts";
import { findBindings, getQualifiedName } from "../../resolve/flow/bindings.ts";
import { isOnStack } from "../../resolve/flow/names.ts";
import type { Program } from "../../resolve/flow/program.ts";
import { canAlias } from "../../resolve/flow/queries.ts";
import { getImportedName } from "../../resolve/python/imports.ts";
import { isRead } from "../../resolve/python/reads.ts";
import { findArgument, findKeywordArgument, getArguments, getLastName } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { removeMembers } from "../edit/arguments.ts";
import { getLineIndent, insertLinesBelow, insertText, replaceNode } from "../edit/splice.ts";
import { ensureImport, removeLines } from "../edit/statements.ts";
import { isVersionGuarded } from "./library-names.ts";
import type { Update } from "./update.ts";

/** Returns an update for each import and qualified use of the name of `change`. */
export function updateName(change: NameChange, program: Program): Update[] {
  const lastName = getLastSegment(change.name);
  const isCurrent = (node: SyntaxNode): boolean => !isVersionGuarded(node);
  const clauses = program
    .getNodes("import_statement", "import_from_statement")
    .flatMap((statement) => statement.getFields("name"))
    .filter((clause) => isWithinName(getImportedName(clause), change.name));
  const attributes = program
    .getNodes("attribute")
    .filter(
      (node) => getLastName(node) === lastName && isRead(node) && getQualifiedName(node, program) === change.name,
    );
  return [
    ...clauses.filter(isCurrent).map((clause) => updateImport(clause, change, program)),
    ...attributes.filter(isCurrent).map((node) => ({ edits: replaceQualifiedUse(node, change.replacement, program) })),
    ...attributes.filter(isCurrent).map((node) => preserveDefaults(node, change)),
  ];
}

/** Returns an update for the failing use of the attribute of `change`, and for its other uses on the same object. */
export function updateMember(change: MemberChange, program: Program): Update[] {
  const uses = program.getNodes("attribute").filter((node) => getLastName(node) === change.name && isRead(node));
  const innermost = { ...program, frames: program.frames.slice(-1) };
  const failing = uses.filter((node) => isOnStack(node, innermost)).map((node) => node.getField("object"));
  return uses.flatMap((node) => {
    const receiver = node.getField("object");
    const replaced = change.replacesCall ? node.parent : node;
    if (!receiver || !replaced || (change.replacesCall && node.fieldName !== "function")) return [];
    const isSameObject = failing.some((other) => other === receiver || canAlias(other, receiver, program));
    return isSameObject ? [{ edits: [replaceNode(replaced, change.rewrite(receiver.text))] }] : [];
  });
}

function updateImport(clause: SyntaxNode, change: NameChange, program: Program): Update {
  const statement = clause.parent ?? clause;
  const nameNode = clause.getField("name") ?? clause;
  const target = change.replacement + getImportedName(clause).slice(change.name.length);
  if (statement.type === "import_statement") return { edits: [replaceNode(nameNode, target)] };

  const [name, alias] = [getLastSegment(target), clause.getField("alias")?.text];
  const module = target.slice(0, -name.length - 1);
  const moduleNode = statement.getField("module_name");
  const identifiers = program.getNodes("identifier");
  const uses = identifiers.filter(
    (node) =>
      node.text === (alias ?? nameNode.text) &&
      isRead(node) &&
      findBindings(node, program).writes.some(({ value }) => value === clause),
  );
  const calls = uses.map((use) => preserveDefaults(use, change));
  const renames = name === nameNode.text || (alias && module) ? [] : uses.map((use) => replaceNode(use, name));
  const imported = alias ? `${name} as ${alias}` : name;
  const newStatement = module ? `from ${module} import ${imported}` : undefined;
  const clauses = statement.getFields("name");
  let edits: Edit[];
  const removedNodes: SyntaxNode[] = [];
  if (moduleNode?.text === module) {
    edits = [replaceNode(nameNode, name)];
  } else if (moduleNode && isWithinName(moduleNode.text, change.name)) {
    edits = [replaceNode(moduleNode, module)];
  } else if (clauses.length === 1) {
    edits = [
      newStatement ? replaceNode(statement, newStatement) : (removeLines(statement) ?? replaceNode(statement, "pass")),
    ];
  } else {
    const { source, start, end } = statement;
    const added = newStatement
      ? [insertLinesBelow(source, end, [getLineIndent(source.text, start) + newStatement])]
      : [];
    edits = added;
    removedNodes.push(clause);
  }
  return {
    removedNodes,
    edits: [...edits, ...renames, ...calls.flatMap((call) => call.edits ?? [])],
    reasons: calls.flatMap((call) => call.reasons ?? []),
  };
}

/** Writes `replacement` through the longest prefix of `use` that it shares, or imports its package. */
function replaceQualifiedUse(use: SyntaxNode, replacement: string, program: Program): Edit[] {
  for (let owner = use.getField("object"); owner; owner = owner.getField("object")) {
    const prefix = getQualifiedName(owner, program);
    if (prefix && isWithinName(replacement, prefix))
      return [replaceNode(use, owner.text + replacement.slice(prefix.length))];
  }
  const isBuiltin = /^(?:bool|int|float|complex|str|object)$/.test(replacement);
  return [replaceNode(use, replacement), ...(isBuiltin ? [] : ensureImport(use, replacement.replace(/\..*/, "")))];
}

/** Makes a call of `use` pass the old defaults of `change`, so that the replacement computes the same result. */
function preserveDefaults(use: SyntaxNode, { defaults = [], droppedKeywords = {} }: NameChange): Update {
  const call = use.fieldName === "function" ? use.parent : undefined;
  if (!call)
    return {
      reasons: [defaults.length > 0 && "The replacement has other defaults, and not every call of it was found."],
    };
  const dropped = Object.keys(droppedKeywords).flatMap((name) => findKeywordArgument(call, name) ?? []);
  const last = getArguments(call).findLast((argument) => !dropped.includes(argument));
  const hasSplat = getArguments(call).some(({ type }) => type.endsWith("_splat"));
  const missing = defaults.filter(([name, position]) => !findArgument(call, name, position));
  const text = missing.map(([name, , value]) => `, ${name}=${value}`).join("");
  const changed = dropped.filter(
    (node) => node.getField("value")?.text !== droppedKeywords[node.getField("name")?.text ?? ""],
  );
  return {
    edits: [...(last && text && !hasSplat ? [insertText(call.source, last.end, text)] : []), ...removeMembers(dropped)],
    reasons: [
      hasSplat &&
        text !== "" &&
        "The replacement has other defaults, and the unpacked arguments may not override them.",
      ...changed.map((node) => `The replacement has no equivalent of \`${node.text}\`.`),
    ],
  };
}
