/** A fact about a run that its output states outside any traceback. Plain data. */
export interface Observation {
  /**
   * `parameter`: a printed hyperparameter. `command`: an echoed command line, which must never be executed.
   * `config-file`: the path of a configuration file. `run-directory`: a directory that contains the run's metadata.
   */
  kind: "parameter" | "command" | "config-file" | "run-directory";
  /** The parameter's name or dotted key path. Empty for the other kinds. */
  name: string;
  value: string;
  logLine: number;
}

/** Extracts observations of one kind from single lines. */
export interface Extractor {
  kind: Observation["kind"];
  /** Literals of at least three bytes. `extract` only receives lines that contain one of them. */
  triggers: string[];
  extract(text: string): { name?: string; value: string }[];
}
