import type { Incident } from "../incidents/incident.ts";
import type { IncidentLocations } from "../locate/locations.ts";
import type { CheckpointFormat } from "../frameworks/framework.ts";
import type { SyntaxNode } from "../syntax/syntax-node.ts";
import type { InvocationContext } from "../resolve/model/invocation-context.ts";
import type { Checkpoint } from "./checkpoint.ts";

/** The failed run whose checkpoints are searched for. */
export interface CheckpointContext {
  incident: Incident;
  placement: IncidentLocations;
  run: InvocationContext;
}

export interface Checkpointing {
  locations: CheckpointLocation[];
  /** Matches the file that the framework writes last into a checkpoint directory. */
  lastFile?: RegExp;
  /** Undefined for a hand-written training loop. */
  format?: CheckpointFormat;
  /** The calls that start training, and whether the framework's own CLI makes the call. */
  training?: { calls: SyntaxNode[]; isCli: boolean };
}

export interface CheckpointLocation {
  /** Absolute path. */
  directory: string;
  /** Matches the names of the checkpoints in `directory`. */
  name: RegExp;
  /** Each run creates a new directory, so a rerun does not write to this one. */
  isPerRun?: boolean;
}

export interface ResumeTarget extends Checkpoint {
  hasOptimizerState?: boolean;
  /** False if a newer, incomplete checkpoint exists, which a program that selects one by itself would load. */
  isNewest: boolean;
}
