import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import type { Program } from "../../../resolve/flow/program.ts";
import { getPositionalArguments, getStringValue, findArgument } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";

/** The integers that `torchrun` sets for each process. */
export const LAUNCHER_VARIABLE = /^(?:LOCAL_)?(?:RANK|WORLD_SIZE)$/;

/** An expression whose value is an environment variable. */
export interface VariableRead {
  node: SyntaxNode;
  name: string;
  defaultValue?: SyntaxNode;
}

/** Parses `os.environ[NAME]`, `os.environ.get(NAME, default)` and `os.getenv(NAME, default)`. */
export function parseVariableRead(node: SyntaxNode, program: Program): VariableRead | undefined {
  const isSubscript = node.type === "subscript";
  const owner = getQualifiedName(node.getField(isSubscript ? "value" : "function"), program) ?? "";
  if (isSubscript ? owner !== "os.environ" : !/^os\.(?:environ\.get|getenv)$/.test(owner)) return undefined;
  const name = getStringValue(isSubscript ? node.getField("subscript") : getPositionalArguments(node)[0]);
  return name === undefined ? undefined : { node, name, defaultValue: findArgument(node, "default", 1) };
}
