import type { LogExcerpt } from "../log/stream/line.ts";
import type { RemedyRequest } from "./remedy-request.ts";

/**
 * A rule's diagnosis of one failure. Strings are plain text in which backticks delimit code. They can contain log text,
 * so every view escapes them.
 */
export interface RuleResult {
  /** One short line, without backticks: the diagnostic's message. */
  title: string;
  /** One sentence on what happened and why. It does not repeat the title. */
  verdict: string;
  /** `certain`: the log states the cause. `likely`: its evidence points to one. `possible`: it shows only a symptom. */
  confidence: "certain" | "likely" | "possible";
  /** Most likely first. */
  causes: Cause[];
  /** Manual steps, in addition to the remedies. */
  advice: string[];
  /** Best first. */
  remedies: RemedyRequest[];
  picture?: Chart;
  /** The diagnostic's location when the log has no frame in user code. For an asynchronous error, the call that launched the kernel. */
  site?: FallbackLocationKind;
  /** The error was reported asynchronously, so the frame may not be the failing operation. */
  asynchronous?: boolean;
  /** The process cannot use CUDA again. */
  sticky?: boolean;
  /** A documentation URL from a custom rule. */
  link?: string;
}

export interface Cause {
  text: string;
  evidence: LogExcerpt[];
}

/** A location in the user's project, identified by its role. */
export type FallbackLocationKind =
  | "train-loader"
  | "eval-loader"
  | "loss"
  | "embedding"
  | "gather"
  | "backward"
  | "ddp-wrap"
  | "process-group"
  | "checkpoint-load"
  | "job-command"
  | "job-gpus"
  | "job-output"
  | "job-partition"
  | "job-signal"
  | "job-memory"
  | "job-time";

export type Chart = MemoryChart | ShapesChart | RanksChart | LossChart;

/** All in bytes. `reserved` leaves out what is allocated. */
export interface MemoryChart {
  type: "memory";
  total: number;
  allocated: number;
  reserved: number;
  others: number;
  free: number;
  requested: number;
  /** What the allocated memory contains, if the run was inspected. */
  breakdown?: MemoryBreakdown;
}

export interface MemoryBreakdown {
  categories: Record<"parameters" | "gradients" | "optimizer" | "activations" | "other", number>;
  /** The user's lines that allocated the most, largest first. `label` is `file:line in function`. */
  lines: { label: string; bytes: number }[];
  /** The allocated bytes between optimizer steps. Empty unless they grow. */
  growth: { step: number; bytes: number }[];
}

export interface ShapesChart {
  type: "shapes";
  /** `bad` holds the indices of the dimensions that disagree. */
  sides: { label: string; dimensions: string[]; bad: number[] }[];
}

export interface RanksChart {
  type: "ranks";
  /** In order of failure. `ranks` is a label such as "1" or "0, 2–7". */
  groups: { ranks: string; role: "first" | "same" | "followed"; text: string }[];
}

export interface LossChart {
  type: "loss";
  label: string;
  /** `value` is null where the loss was NaN or infinite. */
  points: { step: number; value: number | null }[];
}
