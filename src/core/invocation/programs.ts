/** Returns `word` without its directory and `.exe`. */
export function getProgramName(word: string): string {
  return word.slice(Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1).replace(/\.exe$/i, "");
}

export const isPython = (name: string): boolean => /^(?:i?pythonw?|pypy|py)(?:\d+(?:\.\d+)?t?)?$/.test(name);
export const isShell = (name: string): boolean => /^(?:(?:ba|da|z|k)?sh|source|\.)$/.test(name);
export const isAssignment = (word: string): boolean => /^[a-z_]\w*\+?=/i.test(word);
export const isShellScript = (word: string): boolean =>
  /\.(?:(?:ba|z)?sh|slurm|sbatch|slrm|job|pbs|lsf|bsub|sub)$/.test(word);

const toNameSet = (list: string): Set<string> => new Set(list.split(" "));

/** Programs that start the rest of their line, and whose own options may matter to the run. */
export const LAUNCHERS = toNameSet(
  "torchrun accelerate deepspeed srun salloc mpirun mpiexec horovodrun colossalai fabric composer " +
    "uv poetry pipenv pdm pixi hatch rye conda mamba micromamba singularity apptainer",
);

/** Programs that start the rest of their line unchanged. */
const WRAPPERS = toNameSet(
  "env time nohup nice ionice sudo stdbuf unbuffer timeout taskset numactl exec command setsid xvfb-run caffeinate " +
    "nsys ncu compute-sanitizer cuda-memcheck py-spy kernprof do then else { !",
);

/** Training programs that libraries install. */
const TRAINERS = toNameSet(
  "yolo fairseq-train fairseq-hydra-train llamafactory-cli axolotl mim tune trl swift litgpt xtuner nnUNetv2_train",
);

/** Programs that scripts run around the training, and that train nothing. */
export const UTILITIES = toNameSet(
  "echo printf cd pushd popd export set unset module ml mkdir rm cp mv ln ls pwd date hostname sleep wait exit touch " +
    "chmod tar unzip wget curl rsync scp nvidia-smi which type test [ [[ true false : clear cls " +
    "ulimit trap read shift tee cat tail head grep awk sed sort wc find git kill scontrol squeue wandb tensorboard " +
    "return break continue done fi } alias activate deactivate Set-Location",
);

const VALUE_OPTIONS = /^(?:-[npJo]|--(?:name|prefix|python|with|job-name|partition|output|error|project|env|extra))$/;

/** Returns the index in a launcher's `words` of the program that it starts, or -1. */
export function findProgramIndex(words: readonly string[]): number {
  return words.findIndex((word, index) => {
    if (word === "-m" || word === "--module") return true;
    if (word.startsWith("-") || isAssignment(word) || VALUE_OPTIONS.test(words[index - 1] ?? "")) return false;
    const name = getProgramName(word);
    const isKnown = [LAUNCHERS, TRAINERS].some((set) => set.has(name)) || name === "sbatch" || name === "env";
    return isKnown || isPython(name) || /^(?:ba|z)?sh$/.test(name) || name.endsWith(".py") || isShellScript(name);
  });
}

/** Returns `words` without leading assignments and wrapper programs. */
export function stripWrappers<T extends { text: string }>(words: readonly T[]): T[] {
  let index = 0;
  for (let wrapped = false; index < words.length; index += 1) {
    const text = words[index]?.text ?? "";
    const previous = words[index - 1]?.text ?? "";
    const isOwnRun = getProgramName(text) === "train-doctor" && words[index + 1]?.text === "run";
    if (isOwnRun || WRAPPERS.has(getProgramName(text))) wrapped = true;
    else if (
      !isAssignment(text) &&
      !(wrapped && (/^(?:-|\d|run$|profile$|record$)/.test(text) || /^-[ou]$/.test(previous)))
    )
      break;
  }
  return words.slice(index);
}
