import type { Hunk } from "../remedies/model/remedy.ts";

const ELISION = "…";
/** A string after `=`, `:` or a flag. */
const QUOTED_ASSIGNMENT =
  /(?<![\w-])(?<head>(?:[\w-]{1,80}["'\]]{0,2} ?[=:] ?|--[\w-]{1,80} )[bfru]{0,2}(?<quote>["']))(?:(?!\k<quote>).){1,2000}(?=\k<quote>)/g;
/** An unquoted word in a shell script or a configuration file, unless it is a number, a Boolean or a variable. */
const BARE_ASSIGNMENT =
  /(?<![\w-])(?<head>[\w-]{1,80}(?:=|: )|--[\w-]{1,80} )(?!(?:[\d.e-]{1,20}|true|false)(?![^\s,}]))[^\s"'$\\{[-][^\s,}]*/gi;

/** Returns `hunks` without context lines, and without the text values of assignments that they do not change. */
export function minimizeDiff(hunks: readonly Hunk[]): Hunk[] {
  return hunks.flatMap(splitAtContext).map(elideUnchangedValues);
}

function splitAtContext(hunk: Hunk): Hunk[] {
  const parts: Hunk[] = [];
  let lineNumber = hunk.firstLine;
  for (const [index, line] of hunk.lines.entries()) {
    if (line.change !== " ") {
      if ((hunk.lines[index - 1]?.change ?? " ") === " ") parts.push({ ...hunk, firstLine: lineNumber, lines: [] });
      parts.at(-1)?.lines.push(line);
    }
    if (line.change !== "+") lineNumber += 1;
  }
  return parts;
}

function elideUnchangedValues(hunk: Hunk): Hunk {
  // In Python an unquoted value is an expression.
  const isPython = /\.(?:py|ipynb)\b/.test(hunk.label);
  let { lines } = hunk;
  for (const pattern of isPython ? [QUOTED_ASSIGNMENT] : [QUOTED_ASSIGNMENT, BARE_ASSIGNMENT]) {
    const [removed, added] = ["-", "+"].map(
      (side) => new Set(lines.flatMap(({ change, text }) => (change === side ? (text.match(pattern) ?? []) : []))),
    );
    const elide = (assignment: string, head: string): string =>
      removed?.has(assignment) && added?.has(assignment) ? head + ELISION : assignment;
    lines = lines.map((line) => ({ ...line, text: line.text.replaceAll(pattern, elide) }));
  }
  return { ...hunk, lines };
}
