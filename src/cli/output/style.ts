import { styleText } from "node:util";
import { sanitizeControlCharacters, splitProse, type ProsePart } from "../../core/report/prose.ts";

const MAX_WIDTH = 110;

export type TextStyle = "bold" | "dim" | "red" | "green" | "yellow" | "cyan";

/** Formats text for one stream. All output passes through it, so no escape sequence from a log reaches the terminal. */
export class TextFormatter {
  private readonly usesColor: boolean;
  private readonly width: number;

  constructor(stream: { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv = process.env) {
    const forcesColor = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
    this.usesColor = !env.NO_COLOR && (forcesColor || (stream.isTTY === true && env.TERM !== "dumb"));
    // Piped text is not wrapped, so that it can be searched.
    this.width = stream.isTTY ? Math.min(stream.columns || MAX_WIDTH, MAX_WIDTH) : Infinity;
  }

  format(text: string, ...textStyles: (TextStyle | undefined)[]): string {
    const formats = this.usesColor ? textStyles.filter((textStyle) => textStyle !== undefined) : [];
    return styleText(formats, sanitizeControlCharacters(text), { validateStream: false });
  }

  /** Returns `prose` wrapped to the stream's width. Lines after the first are indented by the width of `prefix`. */
  wrap(prefix: string, prose: string, textStyle?: TextStyle): string[] {
    const lines = [prefix];
    let column = prefix.length;
    for (const { text, code } of this.splitWords(prose)) {
      const canBreak = /\s$/.test(lines.at(-1) ?? "") && column > prefix.length;
      if (canBreak && column + text.trimEnd().length > this.width) {
        lines.push(" ".repeat(prefix.length));
        column = prefix.length;
      }
      const trailingSpace = text.slice(text.trimEnd().length);
      lines[lines.length - 1] +=
        (text === trailingSpace ? "" : this.format(text.trimEnd(), code ? "cyan" : textStyle)) + trailingSpace;
      column += text.length;
    }
    return lines.map((line) => line.trimEnd());
  }

  private splitWords(prose: string): ProsePart[] {
    return splitProse(prose).flatMap(({ text, code }): ProsePart[] => {
      if (code) return [{ text: this.usesColor ? text : `\`${text}\``, code }];
      return text.split(/(?<= )/).map((word) => ({ text: word, code }));
    });
  }
}

export function printWarning(message: string): void {
  process.stderr.write(`train-doctor: ${sanitizeControlCharacters(message.replaceAll(/[\r\n]+/g, " "))}\n`);
}
