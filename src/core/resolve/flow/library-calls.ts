import {
  findArgument,
  getCalleeLastName,
  findKeywordArgument,
  getPositionalArguments,
  getStringValue,
} from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getQualifiedName } from "./bindings.ts";
import { ELEMENT, isIndex, type Access, type Origin, type Trace } from "./trace.ts";

const createNameSet = (names: string): Set<string> => new Set(names.split(/\s+/));

/** Methods that return their receiver, or a copy on another device or in another dtype. */
const CONVERSION_METHODS = createNameSet(`to cuda cpu half float double bfloat16 long int type type_as eval train
  requires_grad_ to_empty pin_memory`);
/** Methods that keep the content of a tensor or array. */
const LAYOUT_METHODS = createNameSet(`view view_as reshape flatten squeeze unsqueeze permute transpose contiguous clone
  detach expand expand_as repeat repeat_interleave numpy astype copy tolist to_numpy ravel split chunk`);
/** Functions of PyTorch and NumPy that keep the content of their first argument. */
const LAYOUT_FUNCTIONS = createNameSet(`tensor as_tensor from_numpy Tensor FloatTensor LongTensor array asarray flatten
  reshape squeeze unsqueeze permute transpose Parameter`);
/** Functions whose result stands for their first argument: a wrapped model, or an iterable of the same elements. */
const WRAPPERS = createNameSet(`DistributedDataParallel DataParallel FullyShardedDataParallel compile get_peft_model
  unwrap_model deepcopy ModuleList ModuleDict Subset tqdm track iter list tuple sorted reversed cycle islice`);

/** Traces through a library call whose result is made of its operands. Returns undefined for any other call. */
export function traceLibraryCall(call: SyntaxNode, accesses: readonly Access[], trace: Trace): Origin[] | undefined {
  const callee = call.getField("function");
  const qualifiedName = getQualifiedName(callee, trace.program);
  const name = qualifiedName?.split(".").at(-1) ?? getCalleeLastName(call);
  if (getDefinedNames(trace).has(name)) return undefined;
  const operands = getPositionalArguments(call);
  const first = operands[0] ?? findArgument(call, "dataset") ?? call.getFields("arguments").find(isGenerator);
  const receiver = qualifiedName === undefined ? callee?.getField("object") : undefined;
  const [access, second, ...deeper] = accesses;
  const rest = accesses.slice(1);
  const follow = (node: SyntaxNode | undefined, next = accesses): Origin[] | undefined =>
    node && trace.follow(node, next, trace);

  if (receiver && CONVERSION_METHODS.has(name)) return follow(receiver);
  if (WRAPPERS.has(name)) return follow(first, access === "module" ? rest : accesses);
  if (trace.throughTensorOperations && accesses.every(isIndex)) {
    if (receiver && LAYOUT_METHODS.has(name)) return follow(receiver);
    const isArrayFunction = /^(?:torch|numpy)\./.test(qualifiedName ?? "");
    if (isArrayFunction && LAYOUT_FUNCTIONS.has(name)) return follow(first);
    if (isArrayFunction && /^(?:stack|cat|concatenate|pad_sequence)$/.test(name)) return follow(first, [ELEMENT]);
  }
  switch (name) {
    case "prepare":
      return operands.length > 1
        ? follow(typeof access === "string" ? operands[Number(access)] : undefined, rest)
        : follow(first);
    case "next":
      return follow(first, [ELEMENT, ...accesses]);
    case "enumerate":
      return access === ELEMENT && second === "1" ? follow(first, [ELEMENT, ...deeper]) : undefined;
    case "zip":
      if (!isIndex(access) || typeof second === "object") return undefined;
      // `zip(*samples)` transposes the samples.
      if (first?.type === "list_splat") return follow(first.children[0], [ELEMENT, access ?? ELEMENT, ...deeper]);
      return typeof second === "string" ? follow(operands[Number(second)], [ELEMENT, ...deeper]) : undefined;
    case "Sequential":
      if (access === ELEMENT) return operands.flatMap((layer) => trace.follow(layer, rest, trace));
      return isIndex(access) ? follow(operands.at(Number(access)), rest) : undefined;
    case "DataLoader":
      if (access !== ELEMENT) return access === "dataset" ? follow(first, rest) : undefined;
      // The loader call stands for the call of `collate_fn`: its first argument has the samples as elements too.
      return follow(findArgument(call, "collate_fn"), [call, ...rest]) ?? follow(first);
    case "TensorDataset":
      return isIndex(access) && typeof second === "string" ? follow(operands[Number(second)], deeper) : undefined;
    case "DataFrame":
    case "from_dict":
      return typeof access === "string" && !isIndex(access) ? follow(first) : undefined;
    case "random_split":
      return isIndex(access) ? follow(first, rest) : undefined;
    case "train_test_split":
      // The result has a training part and a test part for each operand.
      return typeof access === "string" ? follow(operands[Math.floor(Number(access) / 2)], rest) : undefined;
    case "dict":
    case "Namespace":
    case "SimpleNamespace":
      return typeof access === "string"
        ? follow(findKeywordArgument(call, access)?.getField("value"), rest)
        : undefined;
    case "get":
    case "pop":
      return getStringValue(first) === undefined
        ? undefined
        : follow(receiver, [getStringValue(first) ?? "", ...accesses]);
    default:
      return undefined;
  }
}

function isGenerator({ type }: SyntaxNode): boolean {
  return type === "generator_expression";
}

/** Returns the project's function and class names that hide a library's. A project's `train` leaves `model.train()` alone. */
function getDefinedNames({ program }: Trace): Set<string> {
  return program.memoize("defined names", () => {
    const names = program
      .getNodes("function_definition", "class_definition")
      .map((node) => node.getField("name")?.text ?? "");
    return new Set(names.filter((name) => !CONVERSION_METHODS.has(name)));
  });
}
