import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { joinName } from "../model/modules.ts";

/** Returns the dotted name that one clause of an import statement refers to, such as `a.b` for `from a import b as c`. */
export function getImportedName(clause: SyntaxNode): string {
  const from = clause.parent?.getField("module_name")?.text;
  if (clause.type === "wildcard_import") return from ?? "";
  const name = (clause.getField("name") ?? clause).text;
  return from === undefined ? name : joinName(from, name);
}

/** Returns the dotted name of the object that `clause` binds. `import a.b` binds `a`. */
export function getBoundName(clause: SyntaxNode): string {
  const bindsPackage = clause.parent?.type === "import_statement" && !clause.getField("alias");
  return bindsPackage ? (clause.children[0]?.text ?? "") : getImportedName(clause);
}
