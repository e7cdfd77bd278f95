import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import type { Program } from "./program.ts";

/** An access to any element of a container: a loop variable, or a subscript that is not a literal. */
export const ELEMENT = Symbol("element");

/** One access that is still to be applied to an expression: an attribute or item by name, any element, or a call. */
export type Access = string | typeof ELEMENT | SyntaxNode;

export interface Visit {
  node: SyntaxNode;
  accesses: readonly Access[];
}

/** One possible origin of a value. */
export interface Origin {
  /** The earliest expression that evaluates to the value, such as a library call, a literal or a `def`. */
  node: SyntaxNode;
  /** Every expression that holds the value, from the queried expression back to `node`. */
  chain: SyntaxNode[];
  /** Every visited node, including containers such as the `DataLoader` call. The trace stopped at the last one. */
  visits: readonly Visit[];
  /** The trace reached a limit, so `node` is not the true origin. */
  isTruncated: boolean;
}

export interface TraceOptions {
  /** Continues through operations that keep a tensor's content, such as `.view()`, indexing and `torch.tensor(x)`. */
  throughTensorOperations?: boolean;
  /** Traces a parameter to every caller. By default, the callers in the failure's traceback exclude the others. */
  allCallers?: boolean;
}

/** The state of one backward trace. The two functions are passed in it, since the tracing modules call each other. */
export interface Trace extends TraceOptions {
  program: Program;
  visits: readonly Visit[];
  /** The calls through which the trace entered functions and classes, innermost last. */
  entered: readonly { call: SyntaxNode; definition: SyntaxNode }[];
  budget: { remainingVisits: number };
  follow(node: SyntaxNode | undefined, accesses: readonly Access[], trace: Trace): Origin[];
  findCallers(definition: SyntaxNode, program: Program): SyntaxNode[];
}

/** Returns the origin at which `trace` stands. */
export function stopTrace({ visits }: Trace, isTruncated = false): Origin[] {
  const chain = visits.filter(({ accesses }) => accesses.length === 0).map(({ node }) => node);
  const node = chain.at(-1) ?? visits.at(-1)?.node;
  return node ? [{ node, chain, visits, isTruncated }] : [];
}

export function isIndex(access: Access | undefined): boolean {
  return access === ELEMENT || (typeof access === "string" && /^-?\d+$/.test(access));
}
