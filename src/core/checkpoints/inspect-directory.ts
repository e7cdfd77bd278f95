import { getBaseName } from "../workspace/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { inspectFile, type Inspection } from "./inspect-file.ts";
import { CHECKPOINT_FILE } from "../log/observations/logged-progress.ts";

const MAX_INSPECTED_FILE_COUNT = 16;
const WEIGHTS_FILE = /model.*\.(?:safetensors|bin|pth?)$/;
/** DeepSpeed and FSDP write their shards to these subdirectories. */
const SHARD_DIRECTORY = /^(?:global_step\d+|pytorch_model(?:_fsdp_\d+)?|optimizer_\d+)$/;

/**
 * Inspects a checkpoint that consists of several files, as Transformers and Accelerate write it. `lastFile` matches
 * the file that the framework writes last. Returns undefined if the directory at `path` contains no part of one.
 */
export async function inspectDirectory(
  path: string,
  workspace: Workspace,
  lastFile?: RegExp,
): Promise<Inspection | undefined> {
  const names = (await workspace.listDirectory(path)).map(({ name }) => name);
  const isSharded = names.some((name) => SHARD_DIRECTORY.test(name));
  const hasWeights = isSharded || names.some((name) => WEIGHTS_FILE.test(name));
  if (names.length === 0 || (!lastFile && !hasWeights)) return undefined;
  const files = names.filter((name) => CHECKPOINT_FILE.test(name)).slice(0, MAX_INSPECTED_FILE_COUNT);
  const inspections = await Promise.all(files.map((name) => inspectFile(`${path}/${name}`, workspace)));
  const stateText = (await workspace.read(`${path}/trainer_state.json`))?.text;
  const state = parseTrainerState(stateText);
  const number = /^(?:checkpoint|step)[_-](\d+)$/.exec(getBaseName(path))?.[1];
  return {
    isComplete:
      hasWeights &&
      hasEveryShard(names) &&
      inspections.every((inspection) => inspection?.isComplete !== false) &&
      (!lastFile || names.some((name) => lastFile.test(name))) &&
      (stateText === undefined || state !== undefined),
    modifiedAt: Math.max(0, ...inspections.map((inspection) => inspection?.modifiedAt ?? 0)),
    // Accelerate's automatic names, `checkpoint_N`, count saves and not steps.
    step: state?.step ?? (number === undefined || path.endsWith(`checkpoint_${number}`) ? undefined : Number(number)),
    epoch: state?.epoch,
    hasOptimizerState: isSharded || names.some((name) => name.includes("optimizer")),
  };
}

function hasEveryShard(names: string[]): boolean {
  const shardCounts = names.flatMap((name) => /-\d{5}-of-(\d{5})\./.exec(name)?.[1] ?? []);
  return shardCounts.length >= Number(shardCounts[0] ?? 0);
}

function parseTrainerState(text = ""): { step?: number; epoch?: number } | undefined {
  try {
    const { global_step: step, epoch } = JSON.parse(text) as Record<string, unknown>;
    return { step: typeof step === "number" ? step : undefined, epoch: typeof epoch === "number" ? epoch : undefined };
  } catch {
    return undefined;
  }
}
