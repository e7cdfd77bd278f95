import type { PathSource } from "../frameworks/framework.ts";
import { findReferencedCalls } from "../resolve/python/call-index.ts";
import { findEntryDefinitions } from "../resolve/search/by-name.ts";
import { createTraceContext } from "../resolve/trace/expressions.ts";
import { traceKeywordArgument } from "../resolve/python/options.ts";
import type { InvocationContext } from "../resolve/model/invocation-context.ts";
import { TEXT } from "../resolve/model/trace-context.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import { getDirectoryName, resolve } from "../workspace/paths.ts";

/** Marks a part of a path that the data flow analysis could not compute. */
export const UNKNOWN_PART = "$";

/** Returns the path that `call` passes as the parameter `name`. Parts that are not known are `UNKNOWN_PART`. */
export async function findPathArgument(
  call: SyntaxNode,
  name: string,
  run: InvocationContext,
  position?: number,
): Promise<string | undefined> {
  const [definition] = await traceKeywordArgument(call, name, [TEXT], createTraceContext(run), position);
  return typeof definition?.value === "string" ? definition.value : undefined;
}

/** Returns the first path that `source` yields. Its calls are searched for in the files that match `prefilter`. */
export async function findPath(
  source: PathSource,
  prefilter: RegExp,
  run: InvocationContext,
): Promise<string | undefined> {
  const { key, defaultPath, needsCall } = source;
  let hasCall = false;
  for (const [callee, name, position] of source.arguments ?? []) {
    const [call] = await findReferencedCalls(prefilter, (candidate) => callee.test(candidate), run);
    const path = call && (await findPathArgument(call, name, run, position));
    if (path !== undefined) return path;
    hasCall ||= call !== undefined;
  }
  const [entry] = key ? await findEntryDefinitions((keys) => key.test(keys.join(".")), createTraceContext(run)) : [];
  if (typeof entry?.value === "string") return entry.value;
  if (needsCall && !hasCall) return undefined;
  return typeof defaultPath === "function" ? defaultPath(run.invocation.args.map(({ text }) => text)) : defaultPath;
}

/**
 * Returns the absolute directories that `path` can denote. An unknown first component, such as
 * `Path(__file__).parent`, is tried as the working directory and as the script's directory.
 */
export function resolveDirectories(
  path: string | undefined,
  { invocation: { cwd }, script }: InvocationContext,
): string[] {
  if (path === undefined) return [];
  const [first, ...rest] = path.split("/");
  if (rest.join().includes(UNKNOWN_PART)) return [];
  if (first !== UNKNOWN_PART) return path.includes(UNKNOWN_PART) ? [] : [resolve(cwd, path)];
  const bases = new Set([cwd, script === undefined ? cwd : getDirectoryName(script)]);
  return [...bases].map((base) => resolve(base, rest.join("/") || "."));
}
