import type { Checkpointing, CheckpointLocation } from "./checkpointing.ts";
import { findPath, findPathArgument, resolveDirectories, UNKNOWN_PART } from "./output-paths.ts";
import { CHECKPOINT_FILE } from "../log/observations/logged-progress.ts";
import { PYTORCH_SAVE } from "../frameworks/pytorch.ts";
import { ACCELERATE_SAVE } from "../frameworks/accelerate.ts";
import { findReferencedCalls } from "../resolve/python/call-index.ts";
import type { InvocationContext } from "../resolve/model/invocation-context.ts";
import { flatMapAsync } from "../resolve/model/trace-context.ts";
import { findArgument, getCalleeLastName } from "../syntax/python.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import { getBaseName, getDirectoryName } from "../workspace/paths.ts";
import { escapeRegExp } from "../text/text.ts";

const MAX_SAVE_CALL_COUNT = 8;
/** Distinguishes a training state from a tensor or a data set that is cached with `torch.save`. */
const TRAINING_STATE = /state|model|net|checkpoint|ckpt|snapshot|weights|payload|save/i;
const OUTPUT_DIRECTORY_KEY = /(?:^|\.)(?:out(?:put)?|save|ckpt|checkpoints?)_dir$/;

/** Returns where a hand-written training loop saves, with `torch.save` or Accelerate's `save_state`. */
export async function detectSaveCalls(run: InvocationContext): Promise<Checkpointing> {
  const calls = await findReferencedCalls(PYTORCH_SAVE.prefilter, (_, call) => savesTrainingState(call), run);
  const locations = await flatMapAsync(calls.slice(0, MAX_SAVE_CALL_COUNT), (call) => findLocations(call, run));
  const path =
    locations.length > 0 ? undefined : await findPath({ key: OUTPUT_DIRECTORY_KEY }, PYTORCH_SAVE.prefilter, run);
  locations.push(...resolveDirectories(path, run).map((directory) => ({ directory, name: CHECKPOINT_FILE })));
  return { locations, lastFile: calls.some(savesDirectory) ? ACCELERATE_SAVE.lastFile : undefined };
}

function savesDirectory(call: SyntaxNode): boolean {
  return getCalleeLastName(call) === ACCELERATE_SAVE.method;
}

function savesTrainingState(call: SyntaxNode): boolean {
  if (!PYTORCH_SAVE.callee.test(call.getField("function")?.text ?? "")) return false;
  const scopeName = call.findAncestor("function_definition")?.getField("name")?.text ?? "";
  const text = `${findArgument(call, "obj", 0)?.text} ${findArgument(call, "f", 1)?.text}`;
  return savesDirectory(call) || TRAINING_STATE.test(text) || /checkpoint|ckpt/.test(scopeName);
}

async function findLocations(call: SyntaxNode, run: InvocationContext): Promise<CheckpointLocation[]> {
  const isDirectory = savesDirectory(call);
  const path = await findPathArgument(call, isDirectory ? "output_dir" : "f", run, isDirectory ? 0 : 1);
  if (path === undefined && isDirectory) {
    const { project, projectUsage, name } = ACCELERATE_SAVE;
    const directories = resolveDirectories(await findPath(project, projectUsage, run), run);
    return directories.map((directory) => ({ directory: `${directory}/checkpoints`, name }));
  }
  if (path === undefined || path === UNKNOWN_PART) return [];
  const name = createNamePattern(getBaseName(path), isDirectory);
  return resolveDirectories(getDirectoryName(path), run).map((directory) => ({ directory, name }));
}

/** Matches `name` with any text in place of its numbers and unknown parts, and without a temporary file's suffix. */
function createNamePattern(name: string, isDirectory: boolean): RegExp {
  const parts = name.replace(/\.te?mp$/, "").split(/[$\d]+/);
  const [prefix = "", suffix] = [parts[0], parts.length > 1 ? parts.at(-1) : undefined];
  if (suffix === undefined) return new RegExp(`^${escapeRegExp(prefix)}$`);
  if (prefix + suffix === "" && !isDirectory) return CHECKPOINT_FILE;
  return new RegExp(`^${escapeRegExp(prefix)}.+${escapeRegExp(suffix)}$`);
}
