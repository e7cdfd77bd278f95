/** What is known about one library. Constants that only one library needs are exported from its own file. */
export interface Framework {
  /** A regular expression source that matches its top-level package names. */
  packages: string;
  /** The tensor library that it runs on. */
  backend?: Backend;
  /** It also supports other backends, so any other framework is better evidence of the run's backend. */
  isMultiBackend?: boolean;
  /** A copy of it inside a workspace takes its parameters from the project's files, so it is not searched. */
  skipsVendoredCopy?: boolean;
  trainer?: TrainerArguments;
  /** By parameter id, a regular expression source for the dotted keys that it reads, in lower case. */
  parameterKeys?: Record<string, string>;
  checkpoints?: CheckpointFormat;
}

export type Backend = "torch" | "jax" | "tensorflow";

/** The call that configures a framework which builds the data loaders itself. */
export interface TrainerArguments {
  /** Matches the text of a file that makes the call. */
  prefilterPattern: RegExp;
  callee: RegExp;
  /** The keys are parameter ids. */
  arguments: Record<string, [name: string, defaultValue: string | number | boolean]>;
}

/** How a framework saves checkpoints and resumes from them. */
export interface CheckpointFormat {
  /** Matches the source of a run that uses the framework. */
  usage: RegExp;
  /** Matches the path of a stack frame that proves its use. */
  framePath?: RegExp;
  /** Matches the name of a checkpoint. */
  name: RegExp;
  /** Matches the file that is written last into a checkpoint directory. */
  lastFile?: RegExp;
  directory: PathSource;
  /** Without a `directory`, each run saves to a new `ROOT/EXPERIMENT/version_N/checkpoints`. */
  versionedDirectory?: { logger: RegExp; root: PathSource; experiment: PathSource };
  resume: ArgumentResume | PointerResume;
}

/** The sources of a path, in order of precedence. */
export interface PathSource {
  arguments?: [callee: RegExp, name: string, position?: number][];
  /** Matches a dotted key in the command or a configuration file. */
  key?: RegExp;
  /** The default. It applies only if a call in `arguments` exists, where `needsCall` is set. */
  defaultPath?: string | ((commandArguments: string[]) => string);
  needsCall?: boolean;
}

/** Training resumes if the trainer's `method` receives the checkpoint's path as `parameter`. */
export interface ArgumentResume {
  method: string;
  /** Matches a receiver of `method` that is a trainer, in addition to any variable that is assigned one. */
  receiver: RegExp;
  parameter: string;
  position: number;
  /** A class that calls `method` as a subcommand, and takes `parameter` as a flag. */
  cliClass?: string;
  /** A parser that accepts `parameter` as a flag. The flag has no effect unless the script passes it to `method`. */
  flagParser?: { usage: RegExp; requiredFlag: string };
  /** `parameter` also accepts `True`, or a path from `call`, to select the newest checkpoint. `unless` disables `call`. */
  newest?: { call: string; unless: string };
  /** If the checkpoint's `file` matches `pattern`, resuming restores the old batch size, which `message` explains. */
  batchSizeRestore?: { file: string; pattern: RegExp; message: string };
}

/** With `--resume`, the framework loads the checkpoint that `pointerFile` names, which is never incomplete. */
export interface PointerResume {
  pointerFile: string;
  /** The framework's own parser declares `--resume`. Otherwise the script must. */
  declaresFlag?: boolean;
  /** Matches source that passes the flag's value to the framework. */
  flagUsage: RegExp;
  /** Matches source that resumes without the flag. */
  unconditionalUsage?: RegExp;
}
