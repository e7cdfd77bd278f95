import { findFile } from "../../invocation/find-path.ts";
import { findArgument, getCalleeLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getDirectoryName } from "../../workspace/paths.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { TEXT, traceAuxiliary, type TraceContext } from "../model/trace-context.ts";

/** The placeholder for unknown text. A path that starts with it is matched by its suffix. */
const UNKNOWN = "$";

/** Returns the workspace file that the path or file object `node` refers to. */
export async function resolveFilePath(
  node: SyntaxNode | undefined,
  context: TraceContext,
): Promise<string | undefined> {
  if (!node) return undefined;
  const { invocation, script, project } = context.run;
  const own = getDirectoryName(node.source.path);
  const text = await evaluateText(node, context);
  const beside = text.includes(UNKNOWN) ? [own, getDirectoryName(own)] : [];
  return findFile(text, [...beside, invocation.cwd, getDirectoryName(script ?? node.source.path)], project);
}

export async function evaluateText(node: SyntaxNode | undefined, context: TraceContext): Promise<string> {
  const [first] = await traceAuxiliary(node, [TEXT], context);
  return first && first.value !== null ? String(first.value) : UNKNOWN;
}

/** Returns the string that `node` builds, or undefined if it is no string expression. */
export async function traceStringExpression(
  node: SyntaxNode,
  context: TraceContext,
): Promise<ValueDefinition[] | undefined> {
  const parts = splitStringExpression(node);
  if (!parts) return undefined;
  let value = "";
  for (const part of parts) value += typeof part === "string" ? part : await evaluateText(part, context);
  const range = { file: node.source.path, start: node.start, end: node.end };
  return [
    {
      name: "",
      keys: [],
      value,
      range,
      syntax: "python",
      sourceText: node.text,
      isCertain: true,
      isDerived: true,
    },
  ];
}

function splitStringExpression(node: SyntaxNode): (string | SyntaxNode | undefined)[] | undefined {
  const [left, right] = [node.getField("left"), node.getField("right")];
  const receiver = node.getField("function")?.getField("object");
  const fill = (template: string, placeholder: RegExp, values: SyntaxNode[]): (string | SyntaxNode)[] =>
    template
      .slice(1, -1)
      .split(placeholder)
      .flatMap((part, index) => (index === 0 ? [part] : [values[index - 1] ?? UNKNOWN, part]));
  if (node.type === "string") {
    return node.children.slice(1, -1).map((child) => child.getField("expression") ?? child.text);
  }
  if (node.type === "binary_operator" && left && right) {
    const operator = node.getField("operator")?.text;
    if (operator === "%") return fill(left.text, /%[sd]/, right.type === "tuple" ? right.children : [right]);
    return [left, operator === "/" ? "/" : "", right];
  }
  if (node.type !== "call") return undefined;
  const name = getCalleeLastName(node);
  const values = getPositionalArguments(node);
  if (name === "format" && receiver?.type === "string") return fill(receiver.text, /\{\w*\}/, values);
  if (/^(?:join|Path|joinpath)$/.test(name))
    return [...(name === "joinpath" ? [receiver] : []), ...values].flatMap((part) => ["/", part]).slice(1);
  if (name === "with_name") return [UNKNOWN, "/", values[0]];
  if (
    /^(?:read|read_text|read_bytes|resolve|absolute|expanduser|open)$/.test(name) &&
    receiver &&
    !/^(?:io|codecs|os\.path)$/.test(receiver.text)
  )
    return [receiver];
  if (/^(?:open|str|abspath|realpath|normpath|expanduser|to_absolute_path|check_\w+)$/.test(name))
    return [findArgument(node, "file", 0)];
  return undefined;
}
