import type { TrainerArguments } from "../../frameworks/framework.ts";
import { FRAMEWORKS } from "../../frameworks/index.ts";
import { TRAINING_ARGUMENTS_PARSER, TRANSFORMERS } from "../../frameworks/transformers.ts";
import { ULTRALYTICS } from "../../frameworks/ultralytics.ts";
import { getArguments, findKeywordArgument } from "../../syntax/python.ts";
import type { SyntaxNode } from "../../syntax/syntax-node.ts";
import { getIndentation } from "../../text/text.ts";
import { createFileInsertion } from "../config/insertion.ts";
import { findPassedConfigs } from "../config/run-configs.ts";
import { createCommandInsertion, listCommandEntries } from "../model/command-entries.ts";
import type { ValueDefinition, ParameterId } from "../model/definition.ts";
import type { InvocationContext } from "../model/invocation-context.ts";
import { findFilesContaining } from "../model/source-files.ts";
import { flatMapAsync, type TraceContext, type TraceResult } from "../model/trace-context.ts";
import { findReferencedCalls } from "../python/call-index.ts";
import { isReachable } from "../python/conditions.ts";
import { traceKeywordArgument } from "../python/options.ts";

/** Returns the argument for `parameter` in the run's trainer calls. An omitted argument gives an insertion. */
export function findTrainerArguments(parameter: ParameterId, context: TraceContext): TraceResult {
  const { run } = context;
  return flatMapAsync(FRAMEWORKS, async ({ trainer }) => {
    const argument = trainer?.arguments[parameter];
    if (!trainer || !argument) return [];
    const [name, value] = argument;
    const isTrainerCall = (callee: string, call: SyntaxNode): boolean =>
      trainer.callee.test(callee) && getArguments(call).length > 0;
    return flatMapAsync(await findReferencedCalls(trainer.prefilterPattern, isTrainerCall, run), async (call) => {
      if ((await isReachable(call, undefined, context)) === false) return [];
      const passed = await traceKeywordArgument(call, name, [], context);
      const isDefault = passed.length === 0 && !(await isRedeclared(name, run));
      const found = isDefault ? createKeywordInsertion(call, name, value) : passed;
      return found.map((match) => ({ ...match, consumer: call, isTotal: name === "batch" || match.isTotal }));
    });
  });
}

/** Returns an insertion for a trainer's default, where the arguments come from the command or a file. */
export async function findTrainerDefault(parameter: ParameterId, { run }: TraceContext): TraceResult {
  const isYolo = run.invocation.executable?.text === "yolo";
  const passesOthers = listCommandEntries(run).some(({ keys }) => keys[0] === "per_device_train_batch_size");
  const parses = !isYolo && (await findFilesContaining(TRAINING_ARGUMENTS_PARSER, run)).length > 0;
  const trainer: TrainerArguments = (isYolo ? ULTRALYTICS : TRANSFORMERS).trainer;
  const [name, value] = trainer.arguments[parameter] ?? [];
  if (name === undefined || value === undefined || !(isYolo || parses || (passesOthers && !run.script))) return [];
  if (await isRedeclared(name, run)) return [];
  const definition = { name, keys: [name], value };
  const [file] = run.invocation.args.length === 1 ? await findPassedConfigs(run) : [];
  if (file) return createFileInsertion(file, definition, run);
  return createCommandInsertion(run, isYolo ? `${name}=` : `--${name} `, definition);
}

/** A subclass of the library's arguments may give the field a default of its own. */
async function isRedeclared(name: string, run: InvocationContext): Promise<boolean> {
  const files = await findFilesContaining(new RegExp(`^[ \\t]{1,16}${name}: [^=\\n]{1,80}=`, "m"), run);
  return files.some(({ text }) => /^class \w{1,80}\([\w.]{0,80}(?:TrainingArguments|Config)\)/m.test(text));
}

/**
 * Returns an insertion of the keyword `name`, before the other keywords so that their commas and comments stay intact.
 */
export function createKeywordInsertion(
  call: SyntaxNode,
  name: string,
  value: ValueDefinition["value"],
): ValueDefinition[] {
  const all = getArguments(call);
  if (findKeywordArgument(call, name) || all.some(({ type }) => type === "dictionary_splat")) return [];
  const next = all.find(({ type }) => type === "keyword_argument");
  const { path, text } = call.source;
  const start = next?.start ?? all.at(-1)?.end ?? call.end - 1;
  const lineStart = text.slice(text.lastIndexOf("\n", start) + 1, start);
  const gap = getIndentation(lineStart) === lineStart ? `\n${lineStart}` : " ";
  const insertion = next
    ? { before: `${name}=`, after: `,${gap}` }
    : { before: `${all.length > 0 ? ", " : ""}${name}=`, after: "" };
  return [
    {
      name,
      keys: [name],
      value,
      range: { file: path, start, end: start },
      syntax: "python",
      sourceText: "",
      insertion,
      isCertain: true,
    },
  ];
}
