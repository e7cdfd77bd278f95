import type { ShellWord } from "../../invocation/word.ts";
import { parseScalar } from "../../syntax/offset-range.ts";
import type { ValueDefinition } from "./definition.ts";

/** Returns the definition of the value of `word`, or undefined if it is unknown. */
export function createWordDefinition(name: string, word: ShellWord, keys = [name]): ValueDefinition | undefined {
  const [segment, ...more] = word.segments.filter(({ text }) => text !== "");
  if (!segment || more.length > 0) return undefined;
  if (segment.basis) {
    const basis = createWordDefinition(name, segment.basis, keys);
    return basis && { ...basis, isDerived: true, divisors: segment.divisors };
  }
  if (!segment.range) return undefined;
  const { text, range, variable, isUncertain, reference } = segment;
  return {
    name: variable === undefined || variable === "" ? name : variable,
    keys,
    value: parseScalar(text),
    range,
    syntax: "shell",
    sourceText: text,
    word,
    isCertain: !isUncertain,
    reference: reference && { ...reference, name, keys },
  };
}

/** Returns the definition of `word`: undefined without a word, and empty if its value is unknown. */
export function resolveWord(name: string, word: ShellWord | undefined): ValueDefinition[] | undefined {
  return word && [createWordDefinition(name, word) ?? []].flat();
}
