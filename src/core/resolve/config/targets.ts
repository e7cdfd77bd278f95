import { parsePython } from "../../syntax/parse.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { findModuleFile } from "../model/modules.ts";
import { flatMapAsync, type TraceContext } from "../model/trace-context.ts";
import { applyPrecedence } from "./lookup.ts";
import { getConfigEntries } from "./run-configs.ts";

const MAX_TARGETS = 60;

/** Returns the classes that the configuration instantiates, as with Hydra's `_target_`, and the section of each. */
export async function getTargets(context: TraceContext): Promise<{ target: string; keys: string[] }[]> {
  const entries = applyPrecedence(
    (await getConfigEntries(context)).filter(({ keys }) => /^(?:_target_|class_path)$/.test(keys.at(-1) ?? "")),
  );
  return flatMapAsync(entries.slice(0, MAX_TARGETS), async (entry) =>
    (await entry.resolve(context)).map(({ value }) => ({ target: String(value), keys: entry.keys.slice(0, -1) })),
  );
}

/** Returns the syntax trees of those classes that build a data loader. No import leads to them. */
export async function parseTargetFiles(context: TraceContext): Promise<SyntaxNode[]> {
  const { run } = context;
  const modules = new Set((await getTargets(context)).map(({ target }) => target.slice(0, target.lastIndexOf("."))));
  return flatMapAsync([...modules], async (name) => {
    const file = await findModuleFile(name, run.script ?? `${run.invocation.cwd}/_`, run);
    const text = file && (await run.project.read(file))?.text;
    return file && text?.includes("DataLoader") ? [(await parsePython(file, run.project)) ?? []].flat() : [];
  });
}
