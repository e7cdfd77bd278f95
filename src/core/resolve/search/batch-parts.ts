import { getCalleeLastName, getPositionalArguments } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { containsFrame } from "../model/frames.ts";
import { matchesParameter, inferSplit, PARAMETERS } from "../model/parameters.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { parseFilesContaining } from "../model/source-files.ts";
import { getAccessPath } from "../python/literals.ts";
import { SCOPES, findWrites } from "../python/writes.ts";

const DIVIDES_BY_BATCH = /[\w\])] ?\/\/? ?\(?\s{0,40}[\w.["']{0,60}(?:batch|bs)|batch_size["'\]]{0,2} ?\/\/ ?\(?b\b/i;

const SPLITS_BY_BATCH = /\.split\([\w.]{0,60}batch/i;
const MICRO_BATCH_NAME = /micro|mini|gpu|device/i;

/**
 * Returns the name of the micro-batch size of the batch size `name`: `batch_size // micro_batch`, or
 * `x.split(micro_batch)`.
 */
export async function findMicroBatchName(name: string, run: InvocationContext): Promise<string | undefined> {
  const trees = await parseFilesContaining(DIVIDES_BY_BATCH, run);
  const isMicroBatch = (other: string): boolean =>
    other !== name && matchesParameter(PARAMETERS["train-batch"], [other]) && inferSplit(other) !== "eval";
  const divisor = trees
    .flatMap((tree) => tree.findDescendants("binary_operator"))
    .filter((node) => node.getField("operator")?.text.startsWith("/") && getDividendName(node) === name)
    .flatMap((node) => [...listNames(node.getField("right")), ...findAliasedNames(node.getField("right"))])
    .find(isMicroBatch);
  return (
    divisor ?? (await findSplitSizeNames(run)).find((other) => MICRO_BATCH_NAME.test(other) && isMicroBatch(other))
  );
}

/** Returns the names of the sizes that the failing functions pass to `split`. */
async function findSplitSizeNames(run: InvocationContext): Promise<string[]> {
  const calls = (await parseFilesContaining(SPLITS_BY_BATCH, run)).flatMap((tree) => tree.findDescendants("call"));
  return calls
    .filter(
      (call) => getCalleeLastName(call) === "split" && containsFrame(call.findAncestor(...SCOPES) ?? call.root, run),
    )
    .flatMap((call) => getAccessPath(getPositionalArguments(call)[0])?.slice(-1) ?? []);
}

/** Returns the keys that the variables in `node` alias, as in `B, T = config.device_batch_size, config.length`. */
function findAliasedNames(node: SyntaxNode | undefined): string[] {
  return (node?.findDescendants("identifier") ?? []).flatMap((name) => {
    const write = findWrites(name.text, name.findAncestor(...SCOPES) ?? name.root).findLast(
      ({ kind }) => kind === "assign",
    );
    const value = write?.item === undefined ? write?.value : write.value?.children[write.item];
    return getAccessPath(value)?.slice(-1) ?? [];
  });
}

/** Returns the name of `a` in `a // b // c`. */
export function getDividendName(division: SyntaxNode): string | undefined {
  let left = division.getField("left");
  while (left?.getField("operator")?.text.startsWith("/")) left = left.getField("left");
  return getAccessPath(left)?.at(-1);
}

/** Returns the variables, attributes and keys in `node`. */
export function listNames(node: SyntaxNode | undefined): string[] {
  return node?.findDescendants("identifier", "string_content").map(({ text }) => text) ?? [];
}
