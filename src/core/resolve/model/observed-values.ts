import { DEEPSPEED_MICRO_BATCH_KEY } from "../../frameworks/deepspeed.ts";
import { findFile } from "../../invocation/find-path.ts";
import type { DataNode } from "../../syntax/data-node.ts";
import { parseData } from "../../syntax/data.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { getDirectoryName } from "../../workspace/paths.ts";
import type { ValueDefinition, RunQuery } from "./definition.ts";
import type { TraceResult } from "./trace-context.ts";
import type { InvocationContext } from "./invocation-context.ts";
import { toSnakeCase, filterBySplit, inferKeySplit, type DataSplit } from "./parameters.ts";

export interface ObservedValue {
  /** The key path in snake case, or only the name if the run printed no path. */
  keys: string[];
  value: number;
}

const DUMP_FILES = [".hydra/config.yaml", "files/config.yaml", "hparams.yaml"];
const MAX_DUMP_NODE_COUNT = 20_000;
/** Libraries print lengths and sizes of their own under common names, so only these can reject a definition. */
const DECISIVE_NAME = /batch|^bsz?$|worker|accum/;

/**
 * Removes the `definitions` whose value differs from what the run printed or dumped under the same name, and sets
 * `isObserved` on those that agree. A single remaining definition that agrees is certain.
 */
export async function applyObservedValues(
  definitions: ValueDefinition[],
  run: InvocationContext,
  split?: DataSplit,
): TraceResult {
  const observed = await readObservedValues(run.query, run.project);
  const remaining = definitions.flatMap((definition): ValueDefinition[] => {
    const { value, keys, isDerived, isTotal, syntax, expressions } = definition;
    const name = toSnakeCase(keys.at(-1) ?? "");
    const values = selectObservedValues(observed, keys, split);
    if (values.length === 0 || typeof value !== "number") return [definition];
    if (values.includes(value)) return [{ ...definition, isObserved: true }];
    const gpuCount = run.invocation.gpuCount ?? 1;
    const isScaled = values.some((other) => other * gpuCount === value || other === value * gpuCount);
    const isRescaled = isScaled || isDerived || (isTotal && values.some((other) => value % other === 0));
    if (isRescaled || split === "eval" || !DECISIVE_NAME.test(name)) return [definition];
    // Nothing overrides a literal argument, so the printed value may belong to an unused option of the same name.
    const keyword =
      expressions?.length === 1 && expressions[0]?.parent?.type === "keyword_argument"
        ? expressions[0].parent
        : undefined;
    const isLiteralArgument = syntax === "python" && keyword && keyword.getField("name")?.text !== "default";
    return isLiteralArgument ? [{ ...definition, isCertain: false }] : [];
  });
  const [first] = remaining;
  return remaining.length === 1 && first?.isObserved ? [{ ...first, isCertain: true }] : remaining;
}

/** Returns the `observed` values whose key path is a suffix of `keys`, or the reverse. A match of the section wins. */
export function selectObservedValues(observed: ObservedValue[], keys: string[], split?: DataSplit): number[] {
  const expected = keys.map(toSnakeCase).reverse();
  const matches = observed.filter((entry) =>
    entry.keys.toReversed().every((key, index) => key === (expected[index] ?? key)),
  );
  const qualified = matches.filter((entry) => entry.keys.length > 1 && expected.length > 1);
  const selected =
    qualified.length > 0 ? qualified : filterBySplit(matches, split, (entry) => inferKeySplit(entry.keys.slice(0, -1)));
  return expected.length > 0 ? selected.map(({ value }) => value) : [];
}

/** Returns the numbers that the run printed or dumped. */
export function readObservedValues(query: RunQuery, project: AnalysisContext): Promise<ObservedValue[]> {
  return project.memoize(`observed values ${JSON.stringify([query.run, query.observations])}`, async () => {
    const printed = query.observations?.filter(({ kind }) => kind === "parameter") ?? [];
    const values = printed.map(({ name, value }) => ({ keys: name.split(".").map(toSnakeCase), value: Number(value) }));
    const queue: [string[], DataNode | undefined][] = [];
    for (const file of DUMP_FILES) queue.push([[], await readRunFile(file, query, project)]);
    for (const [keys, node] of queue) {
      if (node?.type === "scalar" && typeof node.value === "number" && keys.length > 0)
        values.push({ keys, value: node.value });
      if (node?.type !== "map" || queue.length > MAX_DUMP_NODE_COUNT) continue;
      // wandb stores each parameter as `name: {value: 1}`.
      for (const [key, child] of node.entries)
        queue.push([key === "value" ? keys : [...keys, ...key.split(".").map(toSnakeCase)], child]);
    }
    // DeepSpeed prints its computed total under a name that scripts use for the batch size per device.
    const isDeepSpeed = values.some(({ keys }) => keys.at(-1) === DEEPSPEED_MICRO_BATCH_KEY);
    return values.filter(({ keys }) => !isDeepSpeed || keys.at(-1) !== "train_batch_size");
  });
}

/** Parses `name` in the directory that contains the log or that it mentions. Any other may belong to an earlier run. */
export async function readRunFile(
  name: string,
  query: RunQuery,
  project: AnalysisContext,
): Promise<DataNode | undefined> {
  const { cwd, logFile } = query.run;
  // wandb keeps the log in `files`, and Hydra beside `.hydra`.
  const ownDirectory = logFile && getDirectoryName(logFile).replace(/\/files$/, "");
  const isOwnTool = name.startsWith("files/") === /run-[^/]+\/files\/[^/]+$/.test(logFile ?? "");
  const own =
    ownDirectory && isOwnTool && name !== "hparams.yaml" && (await parseData(`${ownDirectory}/${name}`, project));
  if (own) return own;
  const baseDirectories = [...(cwd === undefined ? [] : [cwd]), ...project.workspace.roots];
  // A run that resumes also mentions its predecessor's directory, so several directories of one tool are inconclusive.
  const directories = query.observations?.filter(({ kind }) => kind === "run-directory") ?? [];
  const files = new Set<string>();
  for (const { value } of directories.slice(0, 8)) {
    const file = await findFile(`${value}/${name}`, baseDirectories, project);
    if (file?.endsWith(`${value.split("/").at(-1)}/${name}`)) files.add(file);
  }
  const [file] = files;
  return file !== undefined && files.size === 1 ? parseData(file, project) : undefined;
}
