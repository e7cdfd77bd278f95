import type { ArgumentResume, CheckpointFormat, PathSource } from "../frameworks/framework.ts";
import { FRAMEWORKS } from "../frameworks/index.ts";
import type { InvocationContext } from "../resolve/model/invocation-context.ts";
import { findFilesContaining } from "../resolve/model/source-files.ts";
import { findReferencedCalls } from "../resolve/python/call-index.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import { resolve } from "../workspace/paths.ts";
import type { CheckpointContext, Checkpointing, CheckpointLocation } from "./checkpointing.ts";
import { findPath, resolveDirectories } from "./output-paths.ts";
import { detectSaveCalls } from "./save-calls.ts";

/** Returns how the run saves checkpoints: through the first framework that it uses, or else with its own calls. */
export async function detectCheckpointing({ incident, run }: CheckpointContext): Promise<Checkpointing> {
  const frames = incident.stacks.flatMap((stack) => stack.frames);
  for (const format of FRAMEWORKS.flatMap(({ checkpoints }) => checkpoints ?? [])) {
    const isInStack = frames.some(({ path }) => format.framePath?.test(path));
    if (!isInStack && (await findFilesContaining(format.usage, run)).length === 0) continue;
    const training = "method" in format.resume ? await findTrainingCalls(format.resume, run) : undefined;
    if (training && !isInStack && !training.isCli && training.calls.length === 0) continue;
    return { format, training, locations: await findLocations(format, run), lastFile: format.lastFile };
  }
  return detectSaveCalls(run);
}

async function findTrainingCalls(resume: ArgumentResume, run: InvocationContext): Promise<Checkpointing["training"]> {
  const { method, cliClass } = resume;
  const isTrainingCall = (name: string, call: SyntaxNode): boolean => name === method && isTrainerMethod(call, resume);
  const hasSubcommand = cliClass !== undefined && run.invocation.args.some(({ text }) => text === method);
  return {
    calls: await findReferencedCalls(new RegExp(`\\.${method}\\(`), isTrainingCall, run),
    isCli: hasSubcommand && (await findFilesContaining(cliClass, run)).length > 0,
  };
}

function isTrainerMethod(call: SyntaxNode, resume: ArgumentResume): boolean {
  const receiver = call.getField("function")?.getField("object")?.text ?? "";
  const assignsTrainer = (node: SyntaxNode): boolean =>
    node.getField("left")?.text === receiver && /^[\w.]{0,80}Trainer\(/.test(node.getField("right")?.text ?? "");
  return resume.receiver.test(receiver) || call.root.findDescendants("assignment").some(assignsTrainer);
}

async function findLocations(format: CheckpointFormat, run: InvocationContext): Promise<CheckpointLocation[]> {
  const { usage, name, versionedDirectory: versioned } = format;
  const findSourcePath = (source: PathSource): Promise<string | undefined> => findPath(source, usage, run);
  const path = await findSourcePath(format.directory);
  if (path !== undefined || !versioned) return resolveDirectories(path, run).map((directory) => ({ directory, name }));
  const [root] = resolveDirectories(await findSourcePath(versioned.root), run);
  if (root === undefined) return [];
  const logDirectory = resolve(root, (await findSourcePath(versioned.experiment)) ?? ".");
  const [version] = (await run.project.workspace.listDirectory(logDirectory))
    .flatMap((entry) => (/^version_\d+$/.test(entry.name) ? [entry.name] : []))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  // Without a logger, the checkpoints go directly under the root directory.
  if (version === undefined) return [{ directory: `${root}/checkpoints`, name }];
  const [logger] = await findReferencedCalls(usage, (callee) => versioned.logger.test(callee), run);
  const isPerRun = !/\bversion ?=/.test(logger?.text ?? "");
  return [{ directory: `${logDirectory}/${version}/checkpoints`, name, isPerRun }];
}
