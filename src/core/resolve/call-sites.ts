import { findMissingCommand } from "./job-sites.ts";
import { getOptionValue } from "../invocation/word.ts";
import type { FallbackLocationKind } from "../rules/result.ts";
import { getArguments, getCalleeLastName, getLastName } from "../syntax/python.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import type { SourceRange } from "../text/text.ts";
import type { AnalysisContext } from "../workspace/analysis-context.ts";
import { getDefinitionSpan } from "./change-definition.ts";
import type { RunQuery } from "./model/definition.ts";
import { getInvocationContext } from "./model/invocation-context.ts";
import { findReferencedCalls } from "./python/call-index.ts";
import { listLoaders, type Loader } from "./search/loaders.ts";

/** Returns the range in the user's code that `site` identifies, for a failure whose log has no frame there. */
export async function findFallbackLocation(
  site: FallbackLocationKind,
  query: RunQuery,
  project: AnalysisContext,
): Promise<SourceRange | undefined> {
  const run = await getInvocationContext(query, project);
  if (site === "job-command") return findMissingCommand(query.logLines?.[0] ?? "", run.invocation, project);
  if (isJobOption(site)) {
    const option = getOptionValue(run.invocation.sbatch, ...JOB_OPTIONS[site]);
    return option && getDefinitionSpan(option, project);
  }
  if (site === "train-loader" || site === "eval-loader") {
    const loaders = await listLoaders(run);
    return (site === "train-loader" ? loaders : loaders.toReversed())[0]?.call.span;
  }
  const { prefilter, matches } = CALLS[site];
  return (await findReferencedCalls(prefilter, matches, run))[0]?.span;
}

/** Returns the reachable calls of `names`, under any import alias. Calls in the frames' files come first. */
export async function findCalls(names: string[], query: RunQuery, project: AnalysisContext): Promise<SyntaxNode[]> {
  const prefilter = new RegExp(`\\b(?:${names.map((name) => name.replace(/\W/g, ".")).join("|")})\\b`);
  const run = await getInvocationContext(query, project);
  const calls = await findReferencedCalls(prefilter, (name) => names.includes(name), run);
  const isInFrames = (call: SyntaxNode): number =>
    Number(query.frames?.some(({ file }) => file === call.source.path) ?? false);
  return calls.sort((a, b) => isInFrames(b) - isInFrames(a));
}

/** Returns the run's data loaders, training loaders first. */
export async function findLoaders(query: RunQuery, project: AnalysisContext): Promise<Loader[]> {
  return listLoaders(await getInvocationContext(query, project));
}

/** Returns whether the file of `call` assigns an instance of a class that matches `pattern` to the callee's name. */
function callsModule(call: SyntaxNode, pattern: RegExp): boolean {
  return call.root.findDescendants("assignment", "keyword_argument").some((node) => {
    const [target, value] = [
      node.getField("left") ?? node.getField("name"),
      node.getField("right") ?? node.getField("value"),
    ];
    return (
      value?.type === "call" &&
      getLastName(target) === getCalleeLastName(call) &&
      pattern.test(getCalleeLastName(value))
    );
  });
}

const JOB_OPTIONS = {
  "job-memory": ["--mem", "--mem-per-cpu", "--mem-per-gpu"],
  "job-time": ["--time", "-t"],
  "job-gpus": ["--gres", "--gpus", "--gpus-per-node", "-G"],
  "job-output": ["--output", "-o"],
  "job-partition": ["--partition", "-p"],
  "job-signal": ["--signal"],
};

function isJobOption(site: string): site is keyof typeof JOB_OPTIONS {
  return site in JOB_OPTIONS;
}

const CALLS: Record<
  Exclude<FallbackLocationKind, `job-${string}` | `${string}-loader`>,
  { prefilter: RegExp; matches: (name: string, call: SyntaxNode) => boolean }
> = {
  loss: {
    prefilter: /loss|criterion|cross_entropy/i,
    matches: (name, call) =>
      /^(?:criterion|loss_f(?:n|unc(?:tion)?)|(?:binary_)?cross_entropy\w*|[a-z\d_]+_loss)$/.test(name) ||
      callsModule(call, /Loss$/),
  },
  embedding: {
    prefilter: /[Ee]mbedding/,
    matches: (name, call) => name === "embedding" || callsModule(call, /^Embedding(?:Bag)?$/),
  },
  gather: {
    prefilter: /gather\(|scatter|one_hot/,
    matches: (name, call) =>
      name === "one_hot" || (/^(?:gather|scatter(?:_add)?_?)$/.test(name) && getArguments(call).length > 1),
  },
  backward: { prefilter: /\.backward\(/, matches: (name) => name === "backward" },
  "ddp-wrap": { prefilter: /DistributedDataParallel/, matches: (name) => name === "DistributedDataParallel" },
  "process-group": {
    prefilter: /init_process_group|init_distributed/,
    matches: (name) => /^init_(?:process_group|distributed)$/.test(name),
  },
  "checkpoint-load": {
    prefilter: /torch\.load\(/,
    matches: (_, call) => call.getField("function")?.text === "torch.load",
  },
};
