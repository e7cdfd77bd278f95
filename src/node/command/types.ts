export interface CommandOptions {
  /** Variables to set in addition to this process's own. */
  env?: NodeJS.ProcessEnv;
  /** Receives each chunk, and must not throw. `descriptor` is 1 for both streams if they have one destination. */
  onOutput: (chunk: Buffer, descriptor: OutputDescriptor) => void;
}

export type OutputDescriptor = 1 | 2;

export interface ExitStatus {
  /** The status as a shell reports it: 128 + `signal` if a signal terminated the command. */
  exitCode: number;
  signal?: number;
}

/** How long output is still read after the command exits, for a descendant such as `tee` in a process substitution. */
export const DRAIN_TIMEOUT_MS = 300;
