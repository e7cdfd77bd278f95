import { findOriginNodes } from "../../../resolve/flow/queries.ts";
import { findArgument, getStringValue } from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { resolve } from "../../../workspace/paths.ts";
import { findExpressionDefinitions } from "../../analysis/definitions.ts";
import type { Bounds } from "./generators.ts";
import type { SizeEvaluator } from "./sizes.ts";

/** Options of `read_csv` that leave the header and the values as the file has them. */
const NEUTRAL_OPTIONS = /^(?:filepath_or_buffer|dtype|encoding|index_col|low_memory|usecols)$/;

/** Returns the bounds of the integer `column` in the file that the `read_csv` call loads, if the workspace has it. */
export async function readColumnBounds(
  call: SyntaxNode,
  column: string,
  { context, program }: SizeEvaluator,
): Promise<Bounds | undefined> {
  const argument = findArgument(call, "filepath_or_buffer", 0);
  const keywords = call.findDescendants("keyword_argument").map((node) => node.getField("name")?.text ?? "");
  if (!argument || !keywords.every((keyword) => NEUTRAL_OPTIONS.test(keyword))) return undefined;
  const [definition] = await findExpressionDefinitions(argument, context);
  const path = definition?.isDerived
    ? undefined
    : (definition?.value ?? getStringValue(findOriginNodes(argument, program)[0]));
  const { cwd } = context.launch;
  const file =
    typeof path === "string" && cwd !== undefined ? await context.project.read(resolve(cwd, path)) : undefined;
  // A quoted field is emptied, since it can contain commas and line breaks.
  const [header = "", ...rows] = (file?.text ?? "")
    .replace(/"([^"]*)"/g, (_, text: string) => (/^\w+$/.test(text) ? text : ""))
    .trim()
    .split(/\r?\n/);
  const index = header.split(",").indexOf(column);
  const values = rows.map((row) => Number(/^-?\d+$/.exec(row.split(",")[index] ?? "")?.[0]));
  if (values.length === 0 || values.some(Number.isNaN)) return undefined;
  return { minimum: values.reduce((a, b) => Math.min(a, b)), maximum: values.reduce((a, b) => Math.max(a, b)) };
}
