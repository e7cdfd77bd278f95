import { containsFrame } from "../../resolve/model/frames.ts";
import { findWrites } from "../../resolve/python/writes.ts";
import { findPathsContaining } from "../../resolve/model/source-files.ts";
import { findCalls } from "../../resolve/call-sites.ts";
import { parsePython } from "../../syntax/parse.ts";
import {
  findArgument,
  getArguments,
  getCalleeLastName,
  getLastName,
  getPositionalArguments,
} from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { RemedyContext } from "../model/provider.ts";
import { findExpressionDefinitions, parseBoolean } from "../analysis/definitions.ts";

export interface Autocast {
  call: SyntaxNode;
  /** The positions of the arguments, which differ between `torch.autocast` and `torch.cuda.amp.autocast`. */
  positions: { enabled: number; dtype: number };
}

/** Accelerate and Fabric have a method of that name, which takes other arguments. */
const PYTORCH_AUTOCAST = /^(?:\w+$|(?:torch|amp|cuda)\.)/;

/** Returns the autocast regions that are not turned off, in the file nearest to the failure that has any. */
export async function findActiveAutocasts(context: RemedyContext): Promise<Autocast[]> {
  const { query, project } = context;
  const calls = await findCalls(["autocast"], query, project);
  const regions = calls
    .filter((call) => PYTORCH_AUTOCAST.test(call.getField("function")?.text ?? ""))
    .map((call) => {
      const takesDevice = /^["']|device|type/i.test(getPositionalArguments(call)[0]?.text ?? "");
      return { call, positions: { enabled: takesDevice ? 2 : 0, dtype: 1 } };
    })

    .filter(({ call, positions }) => getLastName(findArgument(call, "dtype", positions.dtype)) !== "float32");
  const off = await Promise.all(
    regions.map(
      async ({ call, positions }) =>
        (await isFlagOff(findArgument(call, "enabled", positions.enabled), context)) ||
        isInDisabledBranch(call, context),
    ),
  );
  const active = regions.filter((_, index) => !off[index]);
  const enclosing = active.find(({ call }) =>
    containsFrame(call.findAncestor("with_statement", "decorated_definition"), context),
  );
  return active.filter(({ call }) => call.source === (enclosing ?? active[0])?.call.source);
}

/** Returns the values assigned to the callee of `call`, as in `autocast = get_autocast(precision)`. */
export function findCalleeAliases(call: SyntaxNode): SyntaxNode[] {
  const name = call.getField("function")?.text ?? "";
  const writes = [call.findAncestor("function_definition") ?? [], call.root]
    .flat()
    .flatMap((scope) => findWrites(name, scope));
  return writes.flatMap(({ kind, value }) => (kind === "assign" && value && value.type !== "attribute" ? value : []));
}

/** Returns whether `node` is in the branch of an `if` whose flag is off. */
export async function isInDisabledBranch(node: SyntaxNode, context: RemedyContext): Promise<boolean> {
  const branch = node.getAncestors().find(({ fieldName: parameter }) => parameter === "consequence");
  return isFlagOff(branch?.parent?.getField("condition"), context);
}

async function isFlagOff(enabled: SyntaxNode | undefined, context: RemedyContext): Promise<boolean> {
  if (!enabled || enabled.type === "false") return enabled !== undefined;
  const [source] = ["identifier", "attribute", "subscript"].includes(enabled.type)
    ? await findExpressionDefinitions(enabled, context)
    : [];
  return !!source?.isCertain && !source.isDerived && parseBoolean(source.value) === false;
}

/**
 * Returns the dtype names of the casts outside autocast, such as `.half()`, from the first of the run's files that has
 * any.
 */
export async function findHalfCasts(context: RemedyContext): Promise<SyntaxNode[]> {
  const { query, project } = context;
  for (const file of await findPathsContaining(/\.(?:half|b?float16)\b/, query, project)) {
    const attributes = (await parsePython(file, project))?.findDescendants("attribute") ?? [];
    const written = attributes.filter(
      (node) => ["half", "float16", "bfloat16"].includes(getLastName(node)) && isCast(node),
    );
    const skipped = await Promise.all(written.map((node) => isInDisabledBranch(node, context)));
    const casts = written.filter((_, index) => !skipped[index]);
    if (casts.length > 0) return casts.flatMap((node) => node.getField("attribute") ?? []);
  }
  return [];
}

/** Returns whether the file of `variable` passes it to autocast, and otherwise only compares it. */
function isAutocastDtype(variable: SyntaxNode | undefined): boolean {
  const reads = (variable?.root.findDescendants(variable.type) ?? []).filter(
    (node) => node !== variable && node.text === variable?.text && node.parent?.type !== "comparison_operator",
  );
  return (
    reads.length > 0 &&
    reads.every((node) => getLastName(node.findAncestor("call")?.getField("function")) === "autocast")
  );
}

/** A comparison or a table of types only mentions one. */
function isCast(node: SyntaxNode): boolean {
  const { parent } = node;
  // A copy that is only saved takes no part in training.
  if (node.getAncestors().some((call) => getCalleeLastName(call) === "save")) return false;
  if (node.fieldName === "function") return !!parent && getArguments(parent).length === 0;
  if (node.getField("object")?.text !== "torch") return false;
  if (parent?.type === "assignment") return !isAutocastDtype(parent.getField("left"));
  const call =
    parent?.type === "keyword_argument" || parent?.type === "argument_list" ? node.findAncestor("call") : undefined;
  return !!call && !["autocast", "finfo"].includes(getCalleeLastName(call));
}
