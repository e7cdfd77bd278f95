import { findFilesContaining } from "../../../resolve/model/source-files.ts";
import { quoteString, replaceNode } from "../../edit/splice.ts";
import { insertWordsAfter } from "../../edit/words.ts";
import type { RemedyCandidate, RemedyContext, RemedyProvider } from "../../model/provider.ts";
import { proposeEdits } from "../../propose/candidates.ts";
import { LAUNCHER_VARIABLE, parseVariableRead } from "../configuration/variable-reads.ts";

const DISTRIBUTED_CODE = /init_process_group|init_device_mesh|init_distributed|DistributedDataParallel|FullySharded/;

export const useLauncher: RemedyProvider = {
  id: "use-launcher",
  description:
    "Starts the script through `torch.distributed.run` with one process, or defaults `LOCAL_RANK` and the like where it needs no process group",
  preconditions: { omitted: "The command has a launcher already, or `torchrun` does not set the variable" },
  cost: "The run has one process. Pass `--nproc-per-node` to use more GPUs.",
  async propose(context) {
    const name = context.request.unknownName ?? "";
    if (!LAUNCHER_VARIABLE.test(name) && !name.startsWith("MASTER_")) return undefined;
    // One process for each task of `srun` or `mpirun` would train independent copies, each as rank 0.
    if (context.launch.launchers.some(({ name: launcher }) => !launcher.startsWith("python"))) return undefined;
    const isDistributed = (await findFilesContaining(DISTRIBUTED_CODE, context.run)).length > 0;
    const defaults = isDistributed ? [] : await proposeDefaults(name, context);
    return defaults.length > 0 ? defaults : proposeLauncher(context);
  },
};

async function proposeLauncher({ launch, project, query }: RemedyContext): Promise<RemedyCandidate[]> {
  const { program, executable, module } = launch;
  if (!program || !executable || module || !/python[\d.]*(?:\.exe)?$/.test(program.text)) return [];
  const { file, start } = executable.range;
  const text = file === undefined ? query.run.command : (await project.read(file))?.text;
  if (text === undefined || file !== program.range.file) return [];
  // The interpreter's own options, such as `-u`, must precede `-m`.
  const end = text.slice(0, start).replace(/[\s\\]{1,200}$/, "").length;
  const lastWord = { ...program, range: { ...program.range, end } };
  const change = await insertWordsAfter(lastWord, ["-m", "torch.distributed.run", "--standalone"], project);
  const detail = "The launcher sets `RANK`, `LOCAL_RANK`, `WORLD_SIZE` and the rendezvous address.";
  return [{ ...change, action: "Start the script with torch.distributed.run", detail }];
}

async function proposeDefaults(missingName: string, context: RemedyContext): Promise<RemedyCandidate[]> {
  const program = await context.getProgram();
  const reads = program
    .getNodes("subscript")
    .filter((node) => node.fieldName !== "left" || node.parent?.type !== "assignment")
    .flatMap((node) => parseVariableRead(node, program) ?? [])
    .filter(({ name }) => LAUNCHER_VARIABLE.test(name));
  if (!reads.some(({ name }) => name === missingName)) return [];
  const edits = reads.map(({ node, name }) => {
    const operands = [name, name.endsWith("SIZE") ? "1" : "0"].map((text) => quoteString(text, node));
    return replaceNode(node, `${node.getField("value")?.text}.get(${operands.join(", ")})`);
  });
  const detail = "Without a launcher, the only process has rank 0.";
  return proposeEdits(`Give ${missingName} a default`, detail, edits).map((candidate) => ({
    ...candidate,
    cost: "None.",
  }));
}
