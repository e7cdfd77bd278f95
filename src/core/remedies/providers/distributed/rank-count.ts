import { toDashCase, getOptionValue } from "../../../invocation/word.ts";
import { findCalls, findDependencies } from "../../../resolve/flow/queries.ts";
import { createWordDefinition } from "../../../resolve/model/word-definition.ts";
import { isOnStack } from "../../../resolve/flow/names.ts";
import { getArguments } from "../../../syntax/python.ts";
import { removeWords } from "../../edit/words.ts";
import { combineChanges, type RemedyCandidate, type RemedyContext } from "../../model/provider.ts";
import { proposeValue } from "../../propose/candidates.ts";
import { findVariable } from "../../propose/variables.ts";

export const VISIBLE_DEVICES = "CUDA_VISIBLE_DEVICES";

/** Returns the number of visible GPUs, if the log or the invocation shows it. */
export async function countVisibleGpus(context: RemedyContext): Promise<number | undefined> {
  const listed = (await findVariable(VISIBLE_DEVICES, context))?.value;
  return context.request.deviceCount ?? (listed && /^[\d,]+$/.test(listed) ? listed.split(",").length : undefined);
}

export async function proposeFewerRanks(context: RemedyContext): Promise<RemedyCandidate[]> {
  const gpuCount = await countVisibleGpus(context);
  const options = context.launch.launchers.flatMap((launcher) => launcher.options);
  const name = ["--nproc_per_node", "--num_processes", "--num_gpus"].find((option) => getOptionValue(options, option));
  const word = name && getOptionValue(options, name);
  const definition = word ? createWordDefinition(name, word) : undefined;
  // Accelerate's `--num_processes` counts the processes of all machines.
  const machineCount = name === "--num_processes" ? Number(getOptionValue(options, "--num_machines")?.text ?? 1) : 1;
  const count = (gpuCount ?? 0) * machineCount;
  if (!definition || !(Number(definition.value) > Math.max(count, 1))) return [];
  // For the value `gpu`, torchrun starts one rank for each visible GPU.
  if (!count && (name !== "--nproc_per_node" || !(await selectsGpuByLocalRank(context)))) return [];
  const text = {
    action: count ? `Lower ${definition.name} from ${definition.value} to ${count}` : "Start one rank for each GPU",
    detail: "Each rank needs a GPU of its own.",
    cost: "Fewer ranks make a smaller total batch, and a slower run.",
  };
  const candidates = await proposeValue(definition, count || "gpu", text, context);
  // Accelerate refuses `--multi_gpu` with one process.
  const multiGpu = count === 1 ? options.find(({ text }) => toDashCase(text) === "--multi-gpu") : undefined;
  if (!multiGpu) return candidates;
  const removal = await removeWords(multiGpu, multiGpu, context.project);
  return removal ? candidates.map((candidate) => ({ ...candidate, ...combineChanges(candidate, removal) })) : [];
}

/** Returns whether the device of each rank is its local rank, so that the failure implies more ranks than GPUs. */
async function selectsGpuByLocalRank(context: RemedyContext): Promise<boolean> {
  const program = await context.getProgram();
  const isDuplicate = context.incident.kind === "distributed.duplicate-gpu";
  return findCalls(/^(?:set_device|to|cuda|init_process_group)$/, program)
    .filter((call) => isDuplicate || isOnStack(call, program))
    .some((call) => {
      const sources = getArguments(call).flatMap((argument) => [argument, ...findDependencies(argument, program)]);
      const hasSource = (pattern: RegExp): boolean => sources.some(({ text }) => pattern.test(text));
      return isDuplicate
        ? hasSource(/% ?torch\.cuda\.device_count\(\)/)
        : hasSource(/local_rank/i) && !hasSource(/ \+ /);
    });
}
