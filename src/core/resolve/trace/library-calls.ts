import { createWord, type ShellWord } from "../../invocation/word.ts";
import { getNodeRange } from "../../syntax/offset-range.ts";
import {
  findArgument,
  getArguments,
  getCalleeLastName,
  getPositionalArguments,
  getStringValue,
} from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findConfiguredValue, findValueInFile, lookUpKeys } from "../config/lookup.ts";
import type { ValueDefinition } from "../model/definition.ts";
import { findModuleFile } from "../model/modules.ts";
import {
  flatMapAsync,
  findFirstNonEmpty,
  getAccessKeys,
  markIncomplete,
  type TraceContext,
  type AccessPath,
  type TraceResult,
} from "../model/trace-context.ts";
import { resolveWord } from "../model/word-definition.ts";
import { evaluateExpression } from "../python/conditions.ts";
import { traceOptionDefault, findOptions, traceKeywordArgument, resolvePassedValue } from "../python/options.ts";
import { resolveFilePath, evaluateText } from "../python/paths.ts";
import { traceGlobal } from "./imports.ts";

const IDENTITY_CALLEE =
  /^(?:int|float|bool|str|round|ceil|floor|vars|asdict|deepcopy|tuple|list|to_container|to_object|structured)$/;
const MAPPING_CONSTRUCTOR =
  /^(?:OrderedDict|Namespace|SimpleNamespace|e?dict|EasyDict|AttrDict|DotDict|Munch|munchify|Box|Dict|ConfigDict|DictConfig|CN|CfgNode|create|replace)$/;
const DATACLASS_PARSER = /^(?:tyro\.cli|(?:pyrallis|draccus|simple_parsing)\.parse)$/;
const FILE_LOADER = /^(?:(?:safe_|full_|unsafe_)?loads?|fromfile|load_cfg)$/;

/** Traces a call of Python or a well-known library. Undefined for any other call. */
export async function traceLibraryCall(
  call: SyntaxNode,
  steps: AccessPath,
  context: TraceContext,
): Promise<ValueDefinition[] | undefined> {
  const name = getCalleeLastName(call);
  const values = getPositionalArguments(call);
  const receiver = call.getField("function")?.getField("object");
  const [key, ...rest] = steps;
  if (IDENTITY_CALLEE.test(name)) return context.trace(values[0], steps, context);
  if (/^(?:copy|clone|to_dict|model_dump)$/.test(name)) return context.trace(values[0] ?? receiver, steps, context);
  if (name === "min" || name === "max")
    return traceOperands(values[0]?.type === "list" ? values[0].children : values, steps, context);
  if (name === "getenv" || (name === "get" && receiver?.text.endsWith("environ"))) {
    return (
      resolveEnvironmentVariable(values[0], context) ?? context.trace(findArgument(call, "default", 1), steps, context)
    );
  }
  if (/^(?:get|pop|setdefault|getattr)$/.test(name)) {
    const [owner, item, fallback] = name === "getattr" ? values : [receiver, ...values];
    const found = await evaluateExpression(item, context);
    const traceMember = async (): TraceResult =>
      typeof found === "string" ? context.trace(owner, [found, ...steps], context) : [];
    return findFirstNonEmpty(traceMember, () => context.trace(fallback, steps, context));
  }
  if (/^get(?:int|boolean)$/.test(name) && values.every((value) => getStringValue(value))) {
    return context.trace(receiver, [...values.map((value) => getStringValue(value) ?? ""), ...steps], context);
  }
  if (/^(?:field|Field|Option)$/.test(name)) {
    const factory = findArgument(call, "default_factory");
    if (!factory) return context.trace(findArgument(call, "default", 0), steps, context);
    return factory.type === "lambda"
      ? context.trace(factory.getField("body"), steps, context)
      : context.trace(factory, [call, ...steps], context);
  }
  if (typeof key !== "string") return undefined;
  if (name.endsWith("Sampler") && key === "batch_size") {
    const found = await traceKeywordArgument(call, key, rest, context, name === "BatchSampler" ? 1 : undefined);
    if (found.length > 0) return found;
  }
  if (name === "import_module") {
    const file = await findModuleFile(await evaluateText(values[0], context), call.source.path, context.run);
    return file === undefined ? undefined : traceGlobal(file, steps, context);
  }
  if (MAPPING_CONSTRUCTOR.test(name))
    return findFirstNonEmpty(
      () => traceKeywordArgument(call, key, rest, context),
      () => context.trace(values[0], steps, context),
    );
  if (name === "merge")
    return findFirstNonEmpty(
      ...values
        .toReversed()
        .map((value, index) => () => context.trace(value, steps, { ...context, isMergedUnder: index > 0 })),
    );
  if (DATACLASS_PARSER.test(call.getField("function")?.text ?? ""))
    return findFirstNonEmpty(
      () => findConfiguredValue(getAccessKeys(steps), context),
      () => context.trace(findArgument(call, "default") ?? findArgument(call, "config_class", 0), steps, context),
    );
  if (name === "from_cli" || name === "from_dotlist")
    return findConfiguredValue(getAccessKeys(steps), context, "command");
  if (receiver && name === "parse_args") return traceOption(call, steps, context);
  if (receiver && name === "parse_known_args") return traceOption(call, rest, context);
  if (!FILE_LOADER.test(name) || receiver?.text === "torch") return undefined;
  const file = await resolveFilePath(values[0] ?? getArguments(call)[0]?.getField("value"), context);
  return file === undefined ? undefined : findValueInFile(file, getAccessKeys(steps), context);
}

/** Traces `operands`. A literal beside a variable is a factor or a bound, not the definition. */
export async function traceOperands(operands: SyntaxNode[], steps: AccessPath, context: TraceContext): TraceResult {
  const isLiteral = ({ type }: SyntaxNode): boolean => type === "integer" || type === "float";
  const relevant = operands.filter(
    ({ text }) =>
      !/gpu|world_size|device|replicas|processes|accum|factor|scale/i.test(text) || /batch|bs|worker/i.test(text),
  );
  const found = await findFirstNonEmpty(
    () =>
      flatMapAsync(
        relevant.filter((operand) => !isLiteral(operand)),
        (operand) => context.trace(operand, steps, context),
      ),
    () => context.trace(relevant.find(isLiteral), steps, context),
  );
  return found.map((definition) => ({ ...definition, isDerived: true }));
}

/** Returns the definition of the environment variable `key`, or undefined if the invocation does not set it. */
export function resolveEnvironmentVariable(
  key: SyntaxNode | undefined,
  context: TraceContext,
): ValueDefinition[] | undefined {
  const name = getStringValue(key) ?? "";
  const found = resolveWord(name, context.run.invocation.env.get(name));
  return found?.length === 0 ? markIncomplete(context, "unsupported-syntax") : found;
}

/** Returns the words of `parse_args(["--size", "8"])`, which replace the command's. */
function parseArgumentList(call: SyntaxNode): ShellWord[] | undefined {
  const list = findArgument(call, "args", 0);
  if (list?.type !== "list") return undefined;
  const contents = list.findDescendants("string_content");
  return contents.map((node) => createWord([{ text: node.text, range: getNodeRange(node) }], getNodeRange(node)));
}

async function traceOption(
  call: SyntaxNode,
  steps: AccessPath,
  context: TraceContext,
): Promise<ValueDefinition[] | undefined> {
  const [dest, ...rest] = steps;
  const options = typeof dest === "string" ? await findOptions(dest, context.run, call) : [];
  // The receiver may be the project's own class, or a library may have declared the option.
  if (options.length === 0) return undefined;
  const readsFile = call.source.text.includes("is_config_file");
  const passed = resolvePassedValue(options, parseArgumentList(call) ?? context.run.invocation.args);
  if (passed?.length === 0 && rest.length === 0) return markIncomplete(context, "unsupported-syntax");
  const found =
    passed ??
    (await findFirstNonEmpty(
      () => (readsFile ? findConfiguredValue(getAccessKeys([dest ?? ""]), context) : []),
      () => traceOptionDefault(options, rest, context),
    ));
  const inner = getAccessKeys(rest).filter((key) => !/^\d+$/.test(key));
  return inner.length > 0 ? lookUpKeys(inner, context) : found;
}
