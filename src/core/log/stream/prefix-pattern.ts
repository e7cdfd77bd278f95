import { escapeRegExp } from "../../text/text.ts";
import type { Prefix } from "./known-prefixes.ts";

/** A number with its separators, such as a time or an address; a stream's name; a run of spaces; or one other character. */
const TOKEN = /(\d+(?:[:.,/-]\d+)*)|\b(std(?:out|err))\b|(\s+)|./g;
const CLOCK = /:\d+:|^\d+[.,]\d+$|^\d\d:\d\d|^\d{2,4}[/-]\d\d[/-]\d|^\d{9}/;
const RANK_LABEL = /(?:rank[ =:_-]?|^\[?)$/i;

interface Field {
  /** The words between the field before and this one. */
  label: string;
  /** False for a timestamp or a counter. */
  identifiesProcess: boolean;
  isRank: boolean;
}

/** `grep` puts a colon after the file and number of a matching line, and a hyphen after those of its context. */
export function isFromGrep(prefix: string): boolean {
  return /^[\w./:-]{0,200}\w[:-]$/.test(prefix);
}

/** A prefix with its numbers as wildcards, so that it matches other lines and ranks. */
export class PrefixPattern {
  private readonly pattern: RegExp;
  private readonly fields: Field[] = [];
  private readonly tail: string;

  constructor(example: string) {
    const body = example.trim();
    let source = "";
    let label = "";
    for (const { 0: token, 1: number, 2: stream, 3: spaces, index } of body.matchAll(TOKEN)) {
      if (number) {
        const isClock = CLOCK.test(number) || /^m?s\b/.test(body.slice(index + number.length));
        const isRank = /^\d{1,5}$/.test(number) && RANK_LABEL.test(body.slice(0, index).trimEnd());
        this.fields.push({ label, identifiesProcess: !isClock, isRank });
        // Numbers are often padded to a width.
        source += `${source.endsWith("}") ? "" : " {0,8}"}(${number.replaceAll(".", "\\.").replace(/\d+/g, "\\d+")})`;
        label = "";
      } else if (stream) source += "std(?:out|err)";
      else if (spaces) source += /\d/.test(body[index + token.length] ?? "") ? "\\s{1,40}" : "\\s{1,40}(?!\\s)";
      else {
        source += escapeRegExp(token);
        if (/\p{L}/u.test(token)) label += token;
      }
    }
    const gap = example.length - example.trimEnd().length;
    if (isFromGrep(example)) source = source.replace(/(?<!\(\?):|-/g, "[:-]");
    this.pattern = new RegExp(`^${source}(?:\\s{${gap}}|\\s{0,${gap}}$)`);
    this.tail = label;
  }

  match(text: string): Prefix | undefined {
    const match = this.pattern.exec(text);
    if (!match) return undefined;
    let processKey = "";
    let rank: number | undefined;
    for (const [index, { label, identifiesProcess, isRank }] of this.fields.entries()) {
      processKey += identifiesProcess ? `${label}${match[index + 1]} ` : label;
      if (identifiesProcess && isRank) rank = Number(match[index + 1]);
    }
    return { length: match[0].length, processKey: (processKey + this.tail).trimEnd(), rank };
  }

  /** Returns `text` without the prefix, or undefined if it has none. */
  stripPrefix(text: string): string | undefined {
    const match = this.pattern.exec(text);
    return match ? text.slice(match[0].length) : undefined;
  }

  /** Marks fields that increase monotonically over distinct `lines` as counters, which identify no process. */
  markCounterFields(lines: readonly string[]): void {
    const matches = lines.map((line) => this.pattern.exec(line)).filter((match) => match !== null);
    const texts = matches.map((match) => match.input.slice(match[0].length));
    for (const [index, field] of this.fields.entries()) {
      const values = matches.map((match) => parseFloat(match[index + 1] ?? ""));
      const steps = values.slice(1).map((value, stepIndex) => value - (values[stepIndex] ?? 0));
      const rises = steps.filter(
        (step, stepIndex) => step > 0 && !texts.slice(0, stepIndex + 1).includes(texts[stepIndex + 1] ?? ""),
      );
      const mayPause = !field.label && (values[0] ?? 0) > 99;
      const onlyGrows = steps.every((step) => step > 0 || (step === 0 && mayPause));
      if (onlyGrows && rises.length > 0 && !/rank$/i.test(field.label)) field.identifiesProcess = false;
    }
  }
}
