import { isFullyExpanded } from "./expand.ts";
import type { ShellWord } from "./word.ts";

/** Evaluates `[ … ]`, `[[ … ]]` or `test …`. Returns undefined if the result is not statically known. */
export function evaluateTest(command: ShellWord[]): boolean | undefined {
  const [program, ...rest] = command;
  if (program?.text === "true" || program?.text === "false") return program.text === "true";
  if (!/^(?:\[\[?|test)$/.test(program?.text ?? "")) return undefined;
  const words = rest.filter(({ text }) => !/^\]\]?$/.test(text));
  const isNegated = words[0]?.text === "!";
  const result = evaluateComparison(isNegated ? words.slice(1) : words);
  return result === undefined ? undefined : result !== isNegated;
}

function evaluateComparison(words: ShellWord[]): boolean | undefined {
  const [left = "", operator = "", right = ""] = words.map(({ text }) => text);
  if ((left === "-z" || left === "-n") && words.length <= 2) {
    // `[ -z "$NAME" ]` guards a default, so a variable with no known assignment is treated as unset.
    const isEmpty = operator === "" || (!words.every(isFullyExpanded) && /^\$\{?\w+\}?$/.test(operator));
    return isEmpty === (left === "-z");
  }
  if (words.length !== 3 || !words.every(isFullyExpanded) || right.includes("*")) return undefined;
  const difference = Number(left) - Number(right);
  const results: Record<string, boolean> = {
    "=": left === right,
    "==": left === right,
    "!=": left !== right,
    "-eq": difference === 0,
    "-ne": difference !== 0,
    "-lt": difference < 0,
    "-le": difference <= 0,
    "-gt": difference > 0,
    "-ge": difference >= 0,
  };
  return Object.hasOwn(results, operator) ? results[operator] : undefined;
}
