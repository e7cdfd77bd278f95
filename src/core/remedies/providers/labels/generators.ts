import { DATASET_CLASS_COUNTS } from "../../../frameworks/pytorch-labels.ts";
import { getQualifiedName } from "../../../resolve/flow/bindings.ts";
import { findOriginNodes, getCalleeName } from "../../../resolve/flow/queries.ts";
import type { Access } from "../../../resolve/flow/trace.ts";
import {
  getReceiver,
  findArgument,
  getCalleeLastName,
  getLastName,
  getPositionalArguments,
} from "../../../syntax/python.ts";
import type { SyntaxNode } from "../../../syntax/syntax-node.ts";
import { readColumnBounds } from "./csv-column.ts";
import { inferLastDimension } from "./last-dimension.ts";
import type { SizeEvaluator } from "./sizes.ts";

const DAYS_PER_WEEK = 7;

/** Both are inclusive. */
export interface Bounds {
  minimum: number;
  maximum: number;
}

/** Returns the bounds of the integers that the library `call` produces, with `accesses` applied to its result. */
export async function inferGeneratedBounds(
  call: SyntaxNode,
  accesses: readonly Access[],
  sizes: SizeEvaluator,
): Promise<Bounds | undefined> {
  const name = getCalleeName(call, sizes.program);
  const qualifiedName = getQualifiedName(call.getField("function"), sizes.program) ?? "";
  const operands = getPositionalArguments(call);
  const [first, second] = operands;
  const evaluateKeyword = (keyword: string): Promise<number | undefined> => sizes.evaluate(findArgument(call, keyword));
  if (Object.hasOwn(DATASET_CLASS_COUNTS, name))
    return findArgument(call, "target_transform") ? undefined : createBounds(DATASET_CLASS_COUNTS[name]);
  if (isTokenizerCall(call))
    return createBounds(await sizes.countElements(name === "encode" ? getReceiver(call) : call.getField("function")));
  switch (name) {
    case "randint":
    case "integers":
    case "randrange":
    case "arange":
    case "range": {
      // The last positional argument of `torch.randint` is the shape.
      const hasShape = qualifiedName === "torch.randint" && !findArgument(call, "size");
      const limits = [
        findArgument(call, "low"),
        ...(hasShape ? operands.slice(0, -1) : operands),
        findArgument(call, "high"),
      ].filter((limit) => limit !== undefined);
      if (name.endsWith("range") && limits.length > 2) return undefined;
      const [start, stop] = await Promise.all(limits.slice(0, 2).map((limit) => sizes.evaluate(limit)));
      if (limits.length === 1) return createBounds(start);
      if (start === undefined || stop === undefined) return undefined;
      const isInclusive = findArgument(call, "endpoint")?.type === "true" || isStandardRandint(call, sizes);
      return createBounds(stop - start + Number(isInclusive), start);
    }
    case "randperm":
    case "permutation":
    case "choice":
      return createBounds(await sizes.evaluate(first));
    case "enumerate": {
      const start = findArgument(call, "start", 1);
      const offset = start ? await sizes.evaluate(start) : 0;
      return accesses[1] === "0" && offset !== undefined
        ? createBounds(await sizes.countElements(first), offset)
        : undefined;
    }
    case "index":
      return createBounds(await sizes.countElements(getReceiver(call)));
    case "bucketize":
    case "digitize": {
      const boundaryCount = await sizes.countElements(second);
      return createBounds(boundaryCount && boundaryCount + 1);
    }
    case "argmax":
    case "argmin":
    case "multinomial":
      return createBounds(
        await inferLastDimension(/^(?:torch|numpy)\./.test(qualifiedName) ? first : getReceiver(call), sizes),
      );
    case "weekday":
    case "isoweekday":
      return createBounds(DAYS_PER_WEEK, Number(name === "isoweekday"));
    case "zeros":
    case "zeros_like":
      return createBounds(1);
    case "make_classification":
      return createBounds(await evaluateKeyword("n_classes"));
    case "read_csv":
      return typeof accesses[0] === "string" ? readColumnBounds(call, accesses[0], sizes) : undefined;
    case "qcut":
      return findArgument(call, "labels")?.type === "false"
        ? createBounds(await sizes.evaluate(findArgument(call, "q", 1)))
        : undefined;
    case "clamp":
    case "clip": {
      const offset = Number(/^(?:torch|numpy)\./.test(qualifiedName));
      const [minimum, maximum] = await Promise.all(
        ["min", "max"].map((keyword, index) => sizes.evaluate(findArgument(call, keyword, offset + index))),
      );
      return minimum === undefined || maximum === undefined ? undefined : { minimum, maximum };
    }
    case "make_blobs":
      return createBounds(await evaluateKeyword("centers"));
    case "FakeData":
      return createBounds(await evaluateKeyword("num_classes"));
    default:
      return undefined;
  }
}

/** Returns whether `call` encodes text, as `tokenizer(text)` and `tokenizer.encode(text)` do. */
export function isTokenizerCall(call: SyntaxNode): boolean {
  const tokenizer = getCalleeLastName(call) === "encode" ? getReceiver(call) : call.getField("function");
  return /^(?:tok|(?:(?:hf|bert|text|src|tgt)?_)?tokenizer)$/.test(getLastName(tokenizer));
}

/** The standard library's `randint` includes its upper limit. Those of NumPy and PyTorch do not. */
function isStandardRandint(call: SyntaxNode, { program }: SizeEvaluator): boolean {
  const generators = findOriginNodes(getReceiver(call), program).map((node) => node.getField("function"));
  const names = [call.getField("function"), ...generators].map((node) => getQualifiedName(node, program));
  return getCalleeName(call, program) === "randint" && names.some((name) => name?.startsWith("random."));
}

function createBounds(count: number | undefined, minimum = 0): Bounds | undefined {
  return count === undefined ? undefined : { minimum, maximum: minimum + count - 1 };
}
