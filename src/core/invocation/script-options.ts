import { splitCommands } from "../syntax/shell-tokens.ts";
import { expandToken, type ShellText } from "./expand.ts";
import type { ShellState } from "./shell-state.ts";
import { sliceWord, createWord, type ShellWord } from "./word.ts";

/** Consumes the next option as the builtin `getopts SPEC NAME` does. Returns false when none is left. */
export function runGetopts([spec, name]: ShellWord[], { positional, variables }: ShellState): boolean {
  const index = Number(variables.get("OPTIND")?.[0]?.text ?? 1);
  const word = positional[index];
  const letter = /^-([a-z\d])/i.exec(word?.text ?? "")?.[1];
  if (!spec || !name || !word || letter === undefined) return false;
  const takesValue = spec.text.includes(`${letter}:`);
  const hasSeparateValue = takesValue && word.text.length === 2;
  const value = hasSeparateValue ? positional[index + 1] : sliceWord(word, 2);
  variables.set(name.text, [createWord([{ text: spec.text.includes(letter) ? letter : "?" }], word.range)]);
  variables.set("OPTARG", takesValue && value ? [value] : []);
  variables.set("OPTIND", [createWord([{ text: String(index + (hasSeparateValue ? 2 : 1)) }], word.range)]);
  return true;
}

/** Kaldi's `parse_options.sh`, which speech recipes share, turns each leading `--name value` into a variable. */
export function runKaldiParseOptions({ positional, variables }: ShellState): void {
  for (let [, flag, value] = positional; flag?.text.startsWith("--") && value; [, flag, value] = positional) {
    variables.set(flag.text.slice(2).replaceAll("-", "_"), [value]);
    positional.splice(1, 2);
  }
}

/** Returns the words of the `#SBATCH` lines. `sbatch` reads none after the first command. */
export function getSbatchDirectives(source: ShellText, state: ShellState): ShellWord[] {
  const { text } = source;
  const firstCommandOffset = /^[ \t]*[^\s#]/m.exec(text)?.index;
  const words = [...text.slice(0, firstCommandOffset).matchAll(/^#SBATCH[ \t][^\n]*/gm)]
    .flatMap((line) => splitCommands(text, line.index + "#SBATCH".length, line.index + line[0].length)[0]?.tokens ?? [])
    .flatMap((token) => expandToken(source, token, state, false));
  return splitShortOptions(words);
}

/** Splits each Slurm option with an attached value, such as `-t30`, into the option and the value. */
export function splitShortOptions(words: ShellWord[]): ShellWord[] {
  return words.flatMap((word) => (/^-[a-z][^=]/i.test(word.text) ? [sliceWord(word, 0, 2), sliceWord(word, 2)] : word));
}
