import { interpretCommand } from "../core/invocation/interpret.ts";
import { readInvocations } from "../core/invocation/read-invocation.ts";
import type { StatusMask } from "../core/invocation/status-mask.ts";
import type { AnalysisContext, RunContext } from "../core/workspace/analysis-context.ts";

/** What is known about the end of a command whose output showed no error. */
export interface Termination {
  exitCode?: number;
  /** The result of `resolveStatusMask` for the command. */
  statusMask?: StatusMask;
  /** The output showed an interrupt, which a program may handle and then exit with status 0. */
  wasInterrupted?: boolean;
}

export type Completion =
  | { state: "finished" }
  /** The program may still be running, under a scheduler or in the background. */
  | { state: "submitted" | "background" }
  /** `reason` is a lower-case clause. */
  | { state: "unknown"; reason: string };

const MASK_REASONS = {
  informational: "the command only prints information or does a dry run",
  pipeline: "status 0 is that of the last command in a pipeline, not of the training program",
  overwritten: "the command or its script does not return the status of the training program",
  conditional: "the command or its script may have skipped the training program",
  unresolved: "no training program was found in the command",
};

/** Returns `finished` only if the training program itself is known to have exited with status 0, uninterrupted. */
export function getCompletion({ exitCode, statusMask, wasInterrupted }: Termination): Completion {
  if (wasInterrupted) return { state: "unknown", reason: "it was interrupted" };
  if (exitCode === undefined) return { state: "unknown", reason: "no exit status was reported" };
  if (exitCode !== 0) return { state: "unknown", reason: `it exited with status ${exitCode}` };
  if (statusMask === undefined) return { state: "finished" };
  if (statusMask === "submitted" || statusMask === "background") return { state: statusMask };
  return { state: "unknown", reason: MASK_REASONS[statusMask] };
}

/** Returns why status 0 of `run.command` would not show that its training program finished, or undefined if it would. */
export async function resolveStatusMask(run: RunContext, project: AnalysisContext): Promise<StatusMask | undefined> {
  const launches = await readInvocations(run, project);
  const [first] = launches;
  if (!first) return "unresolved";
  if (first.job) return "submitted";
  // A linter or an unknown wrapper only receives the script as an argument.
  if (first.script === undefined && /\.(?:py|sh)(?:\s|$)/.test(first.args.find(isOperand)?.text ?? ""))
    return "unresolved";
  const masks = launches.map(({ statusMask }) => statusMask);
  const statusMask = masks.find((mask) => mask !== undefined && mask !== "informational") ?? masks.at(-1);
  if (statusMask !== undefined || !first.isUncertain) return statusMask;
  // Several launches of one program in undecided branches are taken for alternatives, of which one runs.
  const alternatives = (await interpretCommand(run, project)).filter(
    ({ executable }) => executable?.text === first.executable?.text,
  );
  return alternatives.length > 1 ? alternatives.find((launch) => launch.statusMask)?.statusMask : "conditional";
}

function isOperand({ text }: { text: string }): boolean {
  return !text.startsWith("-") && text.includes(".");
}

const INTERRUPT = /\^C|KeyboardInterrupt|[Rr]eceived (?:signal:? )?SIG(?:INT|TERM)/;
const MAX_INTERRUPT_LENGTH = 32;

/** Detects an interrupt in a command's output: the terminal's `^C` echo, or a program's message about it. */
export class InterruptDetector {
  wasInterrupted = false;
  private tail = "";

  push(chunk: string): void {
    const boundary = this.tail + chunk.slice(0, MAX_INTERRUPT_LENGTH);
    this.wasInterrupted ||= INTERRUPT.test(boundary) || INTERRUPT.test(chunk);
    this.tail = (this.tail + chunk.slice(-MAX_INTERRUPT_LENGTH)).slice(-MAX_INTERRUPT_LENGTH);
  }
}
