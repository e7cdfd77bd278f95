import type { SyntaxNode } from "./syntax-node.ts";

/** An offset range in `file`, or in the run's command line if `file` is absent. */
export interface OffsetRange {
  file?: string;
  start: number;
  end: number;
}

export function getNodeRange(node: SyntaxNode): OffsetRange {
  return { file: node.source.path, start: node.start, end: node.end };
}

export type Scalar = number | string | boolean | null;

/** Infers the value of `text` in an untyped format. */
export function parseScalar(text: string): Scalar {
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (text === "None" || text === "null") return null;
  return /^-?\d[\d.e_-]*$/.test(text) && !Number.isNaN(Number(text)) ? Number(text) : text;
}
