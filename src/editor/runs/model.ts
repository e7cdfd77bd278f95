import type * as vscode from "vscode";
import type { LogFileStart } from "../../core/incidents/log-groups.ts";
import type { StatusMask } from "../../core/invocation/status-mask.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import type { RunContext } from "../../core/workspace/analysis-context.ts";

export type SourceKind = "terminal" | "task" | "debugger" | "notebook" | "channel" | "file" | "text";

/** What a source knows when output starts. */
export interface RunStart {
  source: SourceKind;
  /** A short name for lists: the command, the channel or the file. */
  label: string;
  context: Readonly<RunContext>;
  /** Set only if the command may be repeated: it is known with high confidence, and is no viewer or remote shell. */
  rerunTerminal?: vscode.Terminal;
  /** The shell reported the command line with VS Code's nonce, so no program's output can have forged it. */
  isCommandTrusted?: boolean;
  /** Why status 0 would not show that the training program finished. */
  statusMask?: StatusMask;
  /** The terminal that showed the output. */
  terminal?: vscode.Terminal;
  execution?: vscode.TerminalShellExecution;
  /** The shell that runs the command, whose session contains the command's processes. */
  shellProcessId?: number;
  /** It only starts a background job, whose log is the run that is listed. */
  isLauncher?: boolean;
  cell?: vscode.NotebookCell;
  /** The file that contains the whole output, if one does. */
  logPath?: string;
  /** The files that the output was read from, if there are several. */
  logFiles?: readonly LogFileStart[];
  /** The user asked for this diagnosis, so any exception is reported. */
  isRequested?: boolean;
  /** It shows the output of an earlier run, as `cat` does, so it is no new run of the script. */
  isReplay?: boolean;
  /** The source cannot tell when the process ends, so an error counts as its end. */
  hasUnknownEnd?: boolean;
  /** The command is known to start no training. */
  isPackageManager?: boolean;
  /** The entry script, which tells which runs supersede which. Without it, the first incident's frames decide. */
  script?: string;
  /** The files, channel or cell that receive the output. A run that overwrites one supersedes its previous run. */
  outputTargets?: string[];
  /** The output is appended to `outputTargets`, so it supersedes nothing. */
  appends?: boolean;
  /** The entry script imports a machine-learning framework. */
  isTraining?: boolean;
  /** Set if the run began before its output was detected. */
  startedAt?: number;
}

export interface Run extends Readonly<RunStart> {
  readonly id: string;
  readonly startedAt: number;
  /** False once the output has ended and its last incidents are published. */
  readonly isLive: boolean;
  /** It made steady progress, and has been silent far longer than is usual for it. */
  readonly isStalled?: boolean;
  readonly wasInterrupted?: boolean;
  /** Why a run that was started with the probe ended without any of its records. */
  readonly missingProbeReason?: string;
  /** It was found before the window was reloaded. */
  readonly isRestored?: boolean;
  /** In order of priority. */
  readonly incidents: readonly TrackedIncident[];
  readonly limitWarnings: readonly string[];
}

/** One incident of a run, as the editor shows it. */
export interface TrackedIncident {
  /** Unique in the window, and safe to pass as a command's argument. */
  readonly id: string;
  readonly run: Run;
  /** Its locations follow edits. */
  readonly diagnosis: Readonly<Diagnosis>;
  /** The current location of the diagnostic. */
  readonly location?: vscode.Location;
  /** False while its line is edited or a fix is applied, and once it is superseded. It stays in the list of runs. */
  readonly isActive: boolean;
}

/** Where a source sends one run's output. */
export interface OutputSink {
  readonly run: Run;
  /** Resolves when the next chunk can be accepted. Never rejects. */
  push(chunk: string | Uint8Array): Promise<void>;
  /** Resolves when the last incidents are published. */
  end(exitCode?: number, wasInterrupted?: boolean): Promise<void>;
  /** Another stream of the same run, such as a file that it redirects to. End it first. */
  fork(): OutputSink;
  /**
   * Reads `paths` in the worker, and returns a note for each that was not read completely. `onProgress` receives each
   * step's byte count, and returns false to stop.
   */
  readLogs(paths: string[], onProgress?: (bytes: number) => boolean): Promise<string[]>;
  /** Records that the source omitted some output. */
  addLimitWarning(message: string): void;
}

/** Returns whether the output comes from a program whose end will be known, so that its silence is meaningful. */
export function canStall({ source, isReplay, hasUnknownEnd }: RunStart): boolean {
  return ["terminal", "task", "notebook"].includes(source) && !isReplay && !hasUnknownEnd;
}

export function canCaptureStacks(run: Run): boolean {
  return run.isLive && run.terminal !== undefined && canStall(run);
}

export function isError({ diagnosis }: TrackedIncident): boolean {
  return diagnosis.incident.severity === "error";
}
