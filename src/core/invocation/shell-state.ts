import type { StatusMask } from "./status-mask.ts";
import type { ShellWord } from "./word.ts";

/** The state of a shell at one point of a script. */
export interface ShellState {
  cwd: string;
  /** A plain variable is a list of one word. */
  variables: Map<string, ShellWord[]>;
  exported: Set<string>;
  /** `$0`, then the arguments. */
  positional: ShellWord[];
  /** Inside a branch that may not have run. */
  isUncertain: boolean;
  errexit?: boolean;
  pipefail?: boolean;
  /** Why a failure of the current command would not reach the exit status of the whole command line. */
  statusMask?: StatusMask;
  /** An earlier `exit 0` may have ended the script. */
  mayHaveExited?: boolean;
}

export function getEnvironment({ variables, exported }: ShellState): Map<string, ShellWord> {
  return new Map([...exported].flatMap((name) => variables.get(name)?.map((word) => [name, word] as const) ?? []));
}
