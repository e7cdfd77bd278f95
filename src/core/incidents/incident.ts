import type { RanksChart, RuleResult } from "../rules/result.ts";
import type { LossTrend } from "../rules/learning/loss-trend.ts";
import type { LoggedProgress } from "../log/observations/logged-progress.ts";
import type { Observation } from "../log/observations/observation.ts";
import type { ProbeRecord } from "../log/observations/probe-record.ts";
import type { LogExcerpt } from "../log/stream/line.ts";
import type { Frame } from "../log/traceback/exception.ts";

/** One failure of one run, with its secondary errors. Serializable. */
export interface Incident {
  /** Stable across snapshots of one stream, also when the incident is revised. */
  id: string;
  kind: string;
  severity: "error" | "warning";
  /** The number of occurrences, including repeats and other ranks. */
  count: number;
  reading: RuleResult;
  /** The root cause's message. */
  error: LogExcerpt;
  /** Each stack is outermost first. The diagnostic goes in the first stack that has a frame in the user's code. */
  stacks: Stack[];
  symptoms: Symptom[];
  /** The ranks that had this failure, in order of failure. */
  ranks: number[];
  /** The order in which several ranks failed. It is shown beside `reading.picture`. */
  ranksPicture?: RanksChart;
  /** The index of its run in the stream, from 0. One terminal command can contain many runs. */
  run: number;
  /** The run continued and exited with status 0, so the traceback is a quotation if it names no file of the run. */
  mayBeQuotation?: true;
  /** It rests on the stacks of a run that has not failed, which may be only slow. */
  mayBeSlow?: true;
  /** The source is searched for the cause of `trend`. With `isRequired`, the incident is discarded if it has none. */
  causeSearch?: { trend: LossTrend["type"]; isRequired: boolean };
  /** The log shows a machine-learning framework. */
  usesFramework: boolean;
  /** A bounded part of the normalized log around the failure, in order. It contains every quoted line. */
  excerpt: LogExcerpt[];
  /** The last step, epoch and saved checkpoints that the run printed before it failed. */
  progress?: LoggedProgress;
  /** The parameter values, command and paths that the run printed before it failed. */
  observations?: Observation[];
  /** What the probe reported, if the run was inspected. */
  records?: ProbeRecord[];
}

/** The label of another traceback of the same failure, which may be at a different location. */
export const LATER_REPORT = "Also reported by";

export interface Stack {
  /** Such as "Traceback", "Forward call" or "Re-raised by". */
  label: string;
  frames: Frame[];
  /** It belongs to another process of a hung run. */
  isPeer?: boolean;
}

/** A secondary error, such as a later termination, a lost peer or the launcher's summary. */
export interface Symptom extends LogExcerpt {
  kind: string;
  count: number;
  ranks: number[];
  frames: Frame[];
}

export interface Snapshot {
  /** By priority. The first is the root cause of the failure that ended the last run. */
  incidents: Incident[];
  /** Warnings that are valid only if the source confirms a cause, such as a flat loss. */
  suspectedIncidents?: Incident[];
  /** The run starts in the text, such as shell prompts. `command` is log text: never run it. */
  runs: { index: number; logLine: number; command?: string }[];
  /** One warning for each limit that was reached. */
  dropped: string[];
  /** The records of the probe in the whole stream, if there are any. */
  records?: ProbeRecord[];
}

/** Sorts errors before warnings. */
export function compareSeverity(left: Incident, right: Incident): number {
  return Number(right.severity === "error") - Number(left.severity === "error");
}
