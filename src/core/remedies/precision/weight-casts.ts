import { PEFT_USAGE } from "../../frameworks/peft.ts";
import { OPTIMIZER_NAME } from "../../frameworks/pytorch.ts";
import { DTYPE_ARGUMENTS, findTransformersMajorVersion } from "../../frameworks/transformers.ts";
import { findFile } from "../../invocation/find-path.ts";
import { containsFrame } from "../../resolve/model/frames.ts";
import { findPathsContaining } from "../../resolve/model/source-files.ts";
import { findCalls } from "../../resolve/call-sites.ts";
import { parseData } from "../../syntax/data.ts";
import { getDataNode } from "../../syntax/data-node.ts";
import {
  findArgument,
  getArguments,
  getCalleeLastName,
  getLastName,
  getPositionalArguments,
  getStringValue,
} from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Edit } from "../../text/text.ts";
import { setArgument } from "../edit/arguments.ts";
import { replaceNode } from "../edit/splice.ts";
import { ensureImport } from "../edit/statements.ts";
import type { RemedyContext } from "../model/provider.ts";
import { isInDisabledBranch } from "./half-precision.ts";
import { findExpressionDefinitions } from "../analysis/definitions.ts";

/** A call that sets the dtype of the trainable weights. */
export interface WeightCast {
  call: SyntaxNode;
  /** The dtype argument. Undefined for `.half()`, and for `from_pretrained` without one. */
  argument?: SyntaxNode;
  /** `unknown` where it is computed, or comes from a checkpoint that cannot be read. */
  dtype: "float16" | "bfloat16" | "unknown";
  /** It is inside a condition, or its argument selects among dtypes, usually by the run's precision setting. */
  isConditional: boolean;
}

const MODEL_NAME = /^(?:base_)?(?:model|net|network)$/;
const NOT_WEIGHTS = /Tokenizer|Processor|Config|Extractor|Scheduler|Pipeline|^Peft|^Fast/;
const DTYPE_NAME = /\b(?:b?float16|half|float32|float)\b/g;

/** Returns the calls that may put the trainable weights in half precision. Frozen and quantized models are excluded. */
export async function findWeightCasts(context: RemedyContext): Promise<WeightCast[]> {
  const { query, project } = context;
  const calls = await findCalls(["half", "bfloat16", "to", "type", "from_pretrained"], query, project);
  const casts: WeightCast[] = [];
  for (const call of calls.filter((node) => isTrainable(node) && !followsFailure(node, context))) {
    const cast = (await isInDisabledBranch(call, context)) ? undefined : await readCast(call, context);
    if (cast) casts.push(cast);
  }
  // A later cast overrides the dtype that a checkpoint was loaded in.
  const isOverridden = ({ call, argument }: WeightCast): boolean =>
    !argument &&
    getCalleeLastName(call) === "from_pretrained" &&
    casts.some((cast) => getCalleeLastName(cast.call) !== "from_pretrained" && !cast.isConditional);
  return casts.filter((cast) => !isOverridden(cast));
}

/** Returns the edits that make `cast` produce `dtype`. */
export function changeWeightCast(cast: WeightCast, dtype: "float32" | "bfloat16", context: RemedyContext): Edit[] {
  const { call, argument } = cast;
  const method = call.getField("function")?.getField("attribute");
  if (!argument && method && method.text !== "from_pretrained") return [replaceNode(method, dtype.replace("32", ""))];
  const attribute = argument?.getField("object")?.text === "torch" ? argument.getField("attribute") : undefined;
  if (attribute) return [replaceNode(attribute, dtype)];
  const keyword = (getTransformersVersion(context) ?? 0) >= 5 ? "current" : "portable";
  const value = `torch.${dtype}`;
  const edits = argument ? [replaceNode(argument, value)] : setArgument(call, DTYPE_ARGUMENTS[keyword], value);
  return edits.length > 0 ? [...edits, ...ensureImport(call, "torch")] : [];
}

/** Returns whether the run trains adapters, in which case a cast of the model also applies to its frozen base. */
export async function usesAdapters({ query, project }: RemedyContext): Promise<boolean> {
  return (await findPathsContaining(PEFT_USAGE, query, project)).length > 0;
}

/** Returns whether `node` runs only after the failing line of its function, as a cast for export does. */
export function followsFailure(node: SyntaxNode, context: RemedyContext): boolean {
  const scope = node.findAncestor("function_definition") ?? node.root;
  const loop = node.getAncestors().findLast(({ type }) => type === "for_statement" || type === "while_statement");
  const body = scope.getField("body") ?? scope;
  const statements = body.findDescendants("expression_statement", "return_statement");
  return (
    !containsFrame(loop, context) &&
    statements.some(
      (statement) =>
        statement.end <= node.start &&
        (statement.findAncestor("function_definition") ?? node.root) === scope &&
        containsFrame(statement, context),
    )
  );
}

async function readCast(call: SyntaxNode, context: RemedyContext): Promise<WeightCast | undefined> {
  const method = getCalleeLastName(call);
  const conditions = call.getAncestors().filter(({ type }) => /^(?:if_statement|conditional_expression)$/.test(type));
  const isConditional = conditions.some((node) => !node.getField("condition")?.text.includes("__name__"));
  if (method === "half" || method === "bfloat16")
    return { call, dtype: method === "half" ? "float16" : "bfloat16", isConditional };
  const argument =
    Object.values(DTYPE_ARGUMENTS).flatMap((name) => findArgument(call, name) ?? [])[0] ??
    (method === "from_pretrained"
      ? undefined
      : getPositionalArguments(call).find((node) => listDtypes(node).length > 0));
  if (!argument && method !== "from_pretrained") return undefined;
  const usesCheckpointDtype = !argument || getStringValue(argument) === "auto";
  const dtypes = usesCheckpointDtype ? await readCheckpointDtypes(call, !argument, context) : listDtypes(argument);
  if (dtypes.length > 0 && dtypes.every((dtype) => dtype === "float32")) return undefined;
  const dtype = dtypes.length === 1 ? (dtypes[0] === "bfloat16" ? "bfloat16" : "float16") : "unknown";
  return { call, argument, dtype, isConditional: isConditional || dtypes.length > 1 };
}

/** Returns the dtypes that `expression` names, directly or through the assignments to it in the same file. */
function listDtypes(expression: SyntaxNode): string[] {
  const assigned = expression.root
    .findDescendants("assignment")
    .flatMap((node) => (node.getField("left")?.text === expression.text ? (node.getField("right") ?? []) : []));
  const names = [expression, ...assigned].flatMap(({ text }) => text.match(DTYPE_NAME) ?? []);
  return [...new Set(names.map((name) => (name === "half" ? "float16" : name === "float" ? "float32" : name)))];
}

/** Returns the dtype that `from_pretrained` takes from the checkpoint, or an empty list if it is unknown. */
async function readCheckpointDtypes(call: SyntaxNode, isDefault: boolean, context: RemedyContext): Promise<string[]> {
  const { project, run } = context;
  const className = getLastName(call.getField("function")?.getField("object"));
  const imports = call.root.findDescendants("import_from_statement").filter(({ text }) => text.includes(className));
  const isDiffusers = imports.some(({ text }) => text.startsWith("from diffusers"));
  if (isDefault && (isDiffusers || (getTransformersVersion(context) ?? 5) < 5)) return ["float32"];
  const path = findArgument(call, "pretrained_model_name_or_path", 0);
  const [directory] = path ? await findExpressionDefinitions(path, context) : [];
  const { cwd } = run.invocation;
  const file = directory?.isCertain ? await findFile(`${directory.value}/config.json`, [cwd], project) : undefined;
  const config = file === undefined ? undefined : await parseData(file, project);
  const nodes = Object.values(DTYPE_ARGUMENTS).flatMap((key) => getDataNode(config, [key]) ?? []);
  return nodes.flatMap((node) => (node.type === "scalar" && node.value ? String(node.value) : [])).slice(0, 1);
}

function getTransformersVersion({ query }: RemedyContext): number | undefined {
  return findTransformersMajorVersion(query.logLines?.join("\n") ?? "");
}

/** Returns whether `call` casts or loads a module that is passed to an optimizer or a trainer, or is named as the model. */
function isTrainable(call: SyntaxNode): boolean {
  let receiver = call.getField("function")?.getField("object");
  if (!receiver || call.getAncestors().some((outer) => getCalleeLastName(outer) === "save")) return false;
  const isLoad = getCalleeLastName(call) === "from_pretrained";
  // A quantized model is meant to stay small, and computes in its own dtype.
  const isQuantized = getArguments(call).some(({ text }) => /^(?:quantization|load_in_)/.test(text));
  if (isLoad && (isQuantized || NOT_WEIGHTS.test(getLastName(receiver)))) return false;
  while (receiver?.type === "call") receiver = receiver.getField("function")?.getField("object");
  const target = call.findAncestor("assignment", "block")?.getField("left");
  const name = getLastName(target ?? receiver);
  if (isLoad && !target) return true;
  const trainedNames = listTrainedNames(call.root);
  if (trainedNames.includes(name)) return true;
  const isFrozen = call.source.text.includes(`${name}.requires_grad_(False)`) && trainedNames.length > 0;
  return MODEL_NAME.test(name) && !isFrozen;
}

function listTrainedNames(root: SyntaxNode): string[] {
  return root.findDescendants("call").flatMap((call) => {
    if (/Trainer$|^get_peft_model$/.test(getCalleeLastName(call)))
      return getLastName(findArgument(call, "model", 0)) || [];
    if (!/^(?:named_)?parameters$/.test(getCalleeLastName(call))) return [];
    const isOptimized =
      call.getAncestors().some((outer) => OPTIMIZER_NAME.test(getCalleeLastName(outer))) ||
      (/param/.test(call.findAncestor("assignment", "block")?.getField("left")?.text ?? "") &&
        !call.findAncestor("assignment")?.text.includes("numel"));
    return isOptimized ? getLastName(call.getField("function")?.getField("object")) || [] : [];
  });
}
