import { DEEPSPEED_MICRO_BATCH_KEY } from "../../frameworks/deepspeed.ts";
import { DETECTRON2_DEFAULTS } from "../../frameworks/detectron2.ts";
import { parsePython } from "../../syntax/parse.ts";
import { findArgument, getCalleeLastName } from "../../syntax/python.ts";
import { isCell } from "../../workspace/paths.ts";
import { createFileInsertion } from "../config/insertion.ts";
import { findPassedConfigs } from "../config/run-configs.ts";
import type { ParameterId, ValueDefinition } from "../model/definition.ts";
import { PARAMETERS, filterBySplit, inferKeySplit, matchesParameter, type ParameterSpec } from "../model/parameters.ts";
import { findFilesContaining } from "../model/source-files.ts";
import {
  findFirstNonEmpty,
  flatMapAsync,
  markUncertainIfSeveral,
  type TraceContext,
  type TraceResult,
} from "../model/trace-context.ts";
import { isReferenced } from "../python/call-index.ts";
import { isReachable } from "../python/conditions.ts";
import { getAccessPath } from "../python/literals.ts";
import { traceKeywordArgument } from "../python/options.ts";
import { findByName, findEntryDefinitions } from "./by-name.ts";
import { listLoaders, type Loader } from "./loaders.ts";
import { findTrainerArguments, findTrainerDefault } from "./trainers.ts";

/** Each starts from a consumer, or from a key that a framework reads. At most one applies to a program. */
export const CONSUMER_SEARCHES = [findFrameworkKeys, findTrainerArguments, findLoaderArguments, findLibraryDefaults];

async function findFrameworkKeys(name: ParameterId, context: TraceContext): TraceResult {
  const spec = PARAMETERS[name];
  const isFrameworkKey = (keys: string[]): boolean => spec.frameworkKeys?.test(keys.join(".").toLowerCase()) ?? false;
  const found = await findFirstNonEmpty(
    () => findPostLoadAssignment(isFrameworkKey, context),
    () => findEntryDefinitions(isFrameworkKey, context),
  );
  if (found.length === 0) return [];
  const own = await findFirstNonEmpty(
    () => findTrainerArguments(name, context),
    () => findLoaderArguments(name, context),
  );
  // DeepSpeed only builds the loader when it is handed the data. Otherwise the project's own code sets the size.
  if (found.every((definition) => definition.name === DEEPSPEED_MICRO_BATCH_KEY)) return [...own, ...found];
  // A project that builds its own loader may let a flag override the key.
  return own[0]?.syntax === "shell" && !own[0].insertion ? own : found;
}

/** An assignment in the entry script or a cell overrides the configuration file that was loaded before it. */
async function findPostLoadAssignment(predicate: (keys: string[]) => boolean, context: TraceContext): TraceResult {
  const { run } = context;
  const loads = /merge_from_file|fromfile|LazyConfig|get_cfg/;
  const [first] = await findFilesContaining(loads, run);
  const isOwn = (path: string): boolean => path === run.script || isCell(path);
  const tree = first && isOwn(first.path) ? await parsePython(first.path, run.project) : undefined;
  const loaded = tree
    ?.findDescendants("call")
    .findLast(
      (call) => /^(?:merge_from_file|fromfile|load)$/.test(getCalleeLastName(call)) && /cfg|config/i.test(call.text),
    );
  const assignments = tree?.findDescendants("assignment").filter((node) => node.start > (loaded?.end ?? 0)) ?? [];
  for (const node of assignments.toReversed()) {
    const keys = getAccessPath(node.getField("left"))?.slice(1) ?? [];
    if (!predicate(keys) || !(await isReferenced(node, run)) || !(await isReachable(node, undefined, context)))
      continue;
    return (await context.trace(node.getField("right"), [], context)).map((definition) => ({ ...definition, keys }));
  }
  return [];
}

async function findLoaderArguments(parameter: ParameterId, context: TraceContext): TraceResult {
  const spec = PARAMETERS[parameter];
  const argument = spec.loaderArgument;
  if (!argument) return [];
  const traceLoader = async ({ call }: Loader): TraceResult => {
    const sampler = argument.name === "batch_size" ? findArgument(call, "batch_sampler") : undefined;
    const found = await findFirstNonEmpty(
      () => traceKeywordArgument(call, argument.name, [], context, argument.position),
      () => context.trace(sampler, [argument.name], context),
    );
    const own = excludeOtherParameters(found, spec).filter(({ value }) => spec.accepts(value));
    return own.map((definition) => ({ ...definition, consumer: call }));
  };
  const loaders = await listLoaders(context.run);
  const groups = [spec.split, "both"].flatMap((split) => {
    const group = loaders.filter((loader) => loader.split === split);
    return [group.filter(({ isOnStack }) => isOnStack), group];
  });
  const found = await findFirstNonEmpty(...groups.map((group) => () => flatMapAsync(group, traceLoader)));
  return markUncertainIfSeveral(filterBySplit(found, spec.split, ({ keys }) => inferKeySplit(keys), true));
}

/** A library's default applies only where neither the command nor a file names the parameter. */
async function findLibraryDefaults(parameter: ParameterId, context: TraceContext): TraceResult {
  const defaults = await findTrainerDefault(parameter, context);
  if (defaults.length === 0) return findDetectronDefault(parameter, context);
  const named = await findEntryDefinitions((keys) => keys.join() === defaults[0]?.name, context);
  return named.length > 0 ? named : defaults;
}

async function findDetectronDefault(parameter: ParameterId, context: TraceContext): TraceResult {
  const { run } = context;
  const definition = DETECTRON2_DEFAULTS[parameter];
  const [file] = (await findPassedConfigs(run)).filter((path) => /\.ya?ml$/.test(path));
  if (!definition || !file || (await findFilesContaining(/^from detectron2\.config import/m, run)).length === 0)
    return [];
  const inCode = await findByName(PARAMETERS[parameter], context);
  return inCode.length > 0 ? inCode : createFileInsertion(file, definition, run);
}

/** `min(cpus, batch_size, workers)` depends on the batch size too, but that is not the worker count. */
export function excludeOtherParameters(found: ValueDefinition[], spec: ParameterSpec): ValueDefinition[] {
  const isOther = ({ keys }: ValueDefinition): boolean =>
    !matchesParameter(spec, keys) && Object.values(PARAMETERS).some((other) => matchesParameter(other, keys));
  const named = found.filter(({ keys }) => matchesParameter(spec, keys));
  return found.filter(
    (definition) => !definition.isDerived || (named.length > 0 ? named.includes(definition) : !isOther(definition)),
  );
}
