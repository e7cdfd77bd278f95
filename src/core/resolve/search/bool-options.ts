import type { ShellWord } from "../../invocation/word.ts";
import { findArgument, getLiteralValue } from "../../syntax/python.ts";
import { parseFlags, createBooleanFlagDefinition, type Flag } from "../model/command-entries.ts";
import type { ValueDefinition } from "../model/definition.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import type { TraceResult } from "../model/trace-context.ts";
import { findOptions } from "../python/options.ts";

/**
 * argparse's `type=bool` parses every argument as true, including `False`. Such an option is disabled by removing it
 * with its argument, and cannot be disabled if its default is true.
 */
export async function applyBoolOptionSemantics(definition: ValueDefinition, run: InvocationContext): TraceResult {
  const { word, keys, isBooleanFlag, insertion, sourceText } = definition;
  if (!word || isBooleanFlag || insertion || !/^(?:true|false|0|1)$/i.test(sourceText)) return [definition];
  const flag = parseFlags(run.invocation.args).find(({ values }) => values[0]?.range.start === word.range.start);
  const [option] = flag ? await findOptions(keys.at(-1) ?? "", run) : [];
  // click has a `type=bool` too, which does read the word.
  const isArgparse = option?.call.getField("function")?.text.endsWith("add_argument");
  if (!flag || !option || !isArgparse || findArgument(option.call, "type")?.text !== "bool") return [definition];
  const isOffByDefault =
    !option.defaultValue || [false, null, 0].some((off) => off === getLiteralValue(option.defaultValue));
  return isOffByDefault ? createRemovableFlag(flag, word, keys) : [];
}

/** Returns the flag and `value` as one boolean flag. A variable may have other uses, so both must be literal. */
function createRemovableFlag({ name, word: flag }: Flag, value: ShellWord, keys: string[]): ValueDefinition[] {
  const words = value.parent ? [flag] : [flag, value];
  const isWritten = ({ segments, range, text }: ShellWord): boolean =>
    segments.every(({ variable }) => variable === undefined) && range.end - range.start === text.length;
  const [first, ...copies] = words.flatMap((word) => createBooleanFlagDefinition(name, word, keys, true) ?? []);
  if (!first || !words.every(isWritten)) return [];
  // The command line changes word by word, and a script's line goes in one piece with its continuation.
  return first.range.file === undefined
    ? [{ ...first, copies }]
    : [{ ...first, range: { ...first.range, end: value.range.end } }];
}
