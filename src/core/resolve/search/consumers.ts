import { isFullyExpanded } from "../../invocation/expand.ts";
import { readAllInvocations } from "../../invocation/read-invocation.ts";
import { getDataFormat } from "../../syntax/data.ts";
import { getNodeRange } from "../../syntax/offset-range.ts";
import { getBaseName } from "../../workspace/paths.ts";
import { resolveEntry, applyPrecedence } from "../config/lookup.ts";
import { getConfigEntries } from "../config/run-configs.ts";
import { createFlagDefinition, parseFlags } from "../model/command-entries.ts";
import { hasSameStart, type ValueDefinition } from "../model/definition.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { matchesParameter, inferSplit, PARAMETERS, toSnakeCase, type ParameterSpec } from "../model/parameters.ts";
import { findFilesContaining } from "../model/source-files.ts";
import { flatMapAsync, type TraceResult } from "../model/trace-context.ts";
import { getAccessPath } from "../python/literals.ts";
import { findReads, getReceiverName, rejectsZero } from "../python/reads.ts";
import { createTraceContext } from "../trace/expressions.ts";

/** Names and layers that size a model or its input. A batch size or worker count must never change them. */
const MODEL_DIMENSION =
  /(?:^|_)(?:hidden|dims?|d_model|width|depth|channels|features|classes|layers|heads|embed\w*|vocab|units|rank|epochs|seed|(?:img|image|crop|block)_size|len|length|linear|conv\dd|lstm|gru)(?:_|$)/;
/** Names that no length, image size or proposal count determines. Its other consumers must change with it. */
const INDEPENDENT_OF_INPUT =
  /(?:^|_)(?:hidden|d_model|n_embd|embed(?:ding)?_(?:dim|size)|depth|channels|classes|layers|heads|vocab|units|rank|epochs|seed|batch|workers)(?:_|$)/;
/** Code that passes whole sections of a configuration to a library, which then reads keys that the project never names. */
const FORWARDS_CONFIGURATION =
  /\*\*(?!kw)[\w.(["']{0,60}(?:cfg|conf|args|opt|param|train)|instantiate\(|(?:HfArgument|Trl)Parser|LightningCLI|from_argparse_args|deepspeed|\bmm(?:engine|cv)\b|detectron2|fairseq|ultralytics|\bverl\b/i;

/** Returns `definition` so that an edit changes the consumer of `spec` only: at the use, if the definition is shared. */
export async function isolateConsumer(
  definition: ValueDefinition,
  spec: ParameterSpec | undefined,
  run: InvocationContext,
): Promise<ValueDefinition> {
  if (!spec?.sizeKind || definition.items) return definition;
  return (await isolateInPython(definition, spec, run)) ?? isolateInConfiguration(definition, spec, run);
}

/** Returns whether the run's code, or a library that receives its configuration, reads `definition`. */
export async function hasConsumer(definition: ValueDefinition, run: InvocationContext): Promise<boolean> {
  const { keys, reference, consumer, insertion } = definition;
  if (consumer || insertion || (await findFilesContaining("", run)).length === 0) return true;
  const name = (reference?.keys ?? keys).findLast((key) => !/^enabled?$/i.test(key)) ?? "";
  return (await findReads(name, run)).length > 0 || (await findFilesContaining(FORWARDS_CONFIGURATION, run)).length > 0;
}

/** A definition that is named for its parameter may feed related values. One with a generic name has no such relation. */
function isUnrelated(consumerName: string, definitionName: string, spec: ParameterSpec): boolean {
  if (consumerName === "" || matchesParameter(spec, [consumerName]) || consumerName === definitionName) return false;
  if (spec.sizeKind === "input") return INDEPENDENT_OF_INPUT.test(toSnakeCase(consumerName));
  return MODEL_DIMENSION.test(toSnakeCase(consumerName)) || !matchesParameter(spec, [definitionName]);
}

async function isolateInPython(
  definition: ValueDefinition,
  spec: ParameterSpec,
  run: InvocationContext,
): Promise<ValueDefinition | undefined> {
  for (const use of definition.expressions ?? []) {
    const name = getAccessPath(use)?.at(-1);
    if (name === undefined) continue;
    const reads = (await findReads(name, run, use)).filter((read) => !definition.expressions?.includes(read));
    const unrelated = reads.filter(
      (read) => (spec === PARAMETERS.workers && rejectsZero(read)) || isUnrelated(getReceiverName(read), name, spec),
    );
    if (unrelated.length === 0) continue;
    // A read such as `x.view(N, -1)` may need the same value as the loader.
    const isCoupled =
      spec.sizeKind === "input"
        ? reads.length > unrelated.length
        : spec !== PARAMETERS.workers && reads.some((read) => getReceiverName(read) === "");
    const argumentName = spec.loaderArgument?.name ?? name;
    return {
      name: argumentName,
      keys: [argumentName],
      value: definition.value,
      range: getNodeRange(use),
      syntax: "python",
      sourceText: use.text,
      isCertain: definition.isCertain && !isCoupled,
      isDerived: definition.isDerived,
      isObserved: definition.isObserved,
      consumer: definition.consumer,
      sharedDefinition: definition,
      otherConsumers: unrelated.map((read) => getReceiverName(read) || (read.parent?.text ?? "")),
    };
  }
  return undefined;
}

/** Handles a shell, environment or Makefile variable, a YAML anchor and an interpolation. */
async function isolateInConfiguration(
  definition: ValueDefinition,
  spec: ParameterSpec,
  run: InvocationContext,
): Promise<ValueDefinition> {
  const { reference, name, syntax, word } = definition;
  if (syntax === "python") return definition;
  const readers =
    syntax === "shell"
      ? parseFlags(run.invocation.args).flatMap((flag) => createFlagDefinition(flag, [flag.name]) ?? [])
      : await listEntryReaders(run);
  const sharing = readers.filter((reader) => hasSameStart(reader, definition));
  const definitionName = sharing.find((reader) => !reader.reference)?.name ?? name;
  const others = sharing.filter(
    (reader) =>
      reader.reference?.range.start !== reference?.range.start || reader.word?.range.start !== word?.range.start,
  );
  const getConsumerName = (reader: ValueDefinition): string => (reader.reference ?? reader).keys.at(-1) ?? "";
  const unrelated = others.filter((reader) => isUnrelated(getConsumerName(reader), definitionName, spec));
  // If the edit is at `reference`, only the interpolations of that key would change with it.
  const inlinedReferences = unrelated
    .filter(
      (reader) => !reference || (syntax === "yaml" && reader.reference?.sourceText.includes(`${reference.name}}`)),
    )
    .flatMap((reader) => reader.reference?.range ?? []);
  const otherConsumers = unrelated.map(getConsumerName);
  if (syntax === "shell") {
    // Two programs that receive one length or image size usually share a model.
    if (spec.sizeKind !== "input") otherConsumers.push(...(await listOtherPrograms(definition, run)));
    const reads = run.invocation.env.has(name) ? await findReads(name, run) : [];
    const receivers = reads
      .filter((read) => /environ|getenv/.test(read.text) && !definition.expressions?.includes(read))
      .map(getReceiverName);
    otherConsumers.push(...receivers.filter((receiver) => isUnrelated(receiver, name, spec)));
  } else {
    const interpolation = `\${${definition.keys.join(".")}}`;
    const embedding = readers.filter(({ value }) => String(value).includes(interpolation)).map(getConsumerName);
    otherConsumers.push(...embedding.filter((consumerName) => INDEPENDENT_OF_INPUT.test(toSnakeCase(consumerName))));
    // Python may read a key of another name directly.
    const isDirect = reference && isUnrelated(definitionName, "", spec);
    if (
      isDirect &&
      (MODEL_DIMENSION.test(toSnakeCase(definitionName)) || (await findReads(definitionName, run)).length > 0)
    )
      otherConsumers.push(definitionName);
  }
  if (otherConsumers.length === 0) return definition;
  // In a file that is composed under two packages, one relative interpolation reads two definitions.
  const isInlinedElsewhere = (reader: ValueDefinition): boolean =>
    !hasSameStart(reader, definition) &&
    inlinedReferences.some(
      ({ file, start }) => file === reader.reference?.range.file && start === reader.reference?.range.start,
    );
  // An edit of one reference leaves the related references unchanged, and an edit of the definition changes every consumer that cannot be inlined.
  const isIsolated = reference
    ? spec.sizeKind !== "input" || others.length === unrelated.length
    : inlinedReferences.length === otherConsumers.length;
  const shared = {
    ...definition,
    otherConsumers,
    inlinedReferences,
    isCertain: definition.isCertain && isIsolated && !readers.some(isInlinedElsewhere),
  };
  return reference ? { ...shared, ...reference, reference: undefined, sharedDefinition: definition } : shared;
}

function listEntryReaders(run: InvocationContext): TraceResult {
  return run.memoize("entry readers", async () => {
    const context = createTraceContext(run);
    const entries = await getConfigEntries(context);
    const inYaml = applyPrecedence(entries).filter(({ file }) => file !== undefined && getDataFormat(file) === "yaml");
    return flatMapAsync(inYaml.slice(0, 2000), (entry) => resolveEntry(entry, entries, context));
  });
}

/** Returns the other training programs to which the same shell script passes the variable. They did not fail. */
async function listOtherPrograms(
  { range }: ValueDefinition,
  { query, project, invocation }: InvocationContext,
): Promise<string[]> {
  return (await readAllInvocations(query.run, project)).flatMap(({ script, args }) => {
    const segments = args.filter(isFullyExpanded).flatMap((word) => (word.segments.length <= 2 ? word.segments : []));
    const isShared = segments.some(
      (segment) => segment.range?.file === range.file && segment.range?.start === range.start,
    );
    const isOther = script !== undefined && script !== invocation.script && inferSplit(getBaseName(script)) !== "eval";
    return isShared && isOther ? [getBaseName(script)] : [];
  });
}
