import type { FileCopy } from "./copies.ts";
import type { StatusMask } from "./status-mask.ts";
import type { ShellWord } from "./word.ts";

/** One resolved command line of a program, with its launchers and calling scripts. */
export interface Invocation {
  /** The Python file, where it is in the workspace. */
  script?: string;
  /** What `-m` names. */
  module?: string;
  /** The word that names the script, the module, or an installed program such as `yolo`. */
  executable?: ShellWord;
  /** The words that the program itself receives. */
  args: ShellWord[];
  cwd: string;
  /** The variables that the command, its scripts or the launch configuration set. */
  env: Map<string, ShellWord>;
  /** Outermost first. */
  launchers: Launcher[];
  /** The first word of the innermost command, after any assignments. */
  program?: ShellWord;
  gpuCount?: number;
  /** The shell scripts that led here, outermost first. */
  shellScripts: string[];
  /** The words of the `#SBATCH` lines, then the options of `sbatch` itself, which take precedence. */
  sbatch: ShellWord[];
  /** What was copied before it started. */
  copies?: FileCopy[];
  /** Why status 0 of the command line would not show that it ran to completion. */
  statusMask?: StatusMask;
  /** It is in a branch that may not have run. */
  isUncertain?: boolean;
  /** Set when it was submitted with `sbatch`. */
  job?: { script?: string; cwd: string };
}

export interface Launcher {
  /** `python -m torch.distributed.run` and `torch.distributed.launch` count as `torchrun`. */
  name: string;
  /** The last word of its name, after which its options go. */
  word: ShellWord;
  options: ShellWord[];
}
