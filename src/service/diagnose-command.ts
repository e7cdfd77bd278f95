import { constants } from "node:os";
import type { Snapshot } from "../core/incidents/incident.ts";
import type { AnalysisContext } from "../core/workspace/analysis-context.ts";
import { Classifier } from "../core/incidents/classifier.ts";
import { explainMissingProbe } from "../core/invocation/missing-probe.ts";
import type { Diagnosis } from "../core/report/diagnosis.ts";
import { runCommand } from "../node/command/run-command.ts";
import type { CommandOptions, ExitStatus, OutputDescriptor } from "../node/command/types.ts";
import type { DiagnosisContext } from "./context.ts";
import { diagnoseSnapshot, type DiagnosisResult } from "./diagnose.ts";
import { describeError, UserError } from "./errors.ts";
import { watchLearning } from "./learning-watcher.ts";

export interface FinishedRun extends ExitStatus {
  /** Diagnoses the output, or rejects with the classifier's error. That error never interrupts the command. */
  diagnose: (project?: AnalysisContext) => Promise<DiagnosisResult>;
}

const MAX_PARTIAL_LINE_BYTES = 64 * 1024;
const NEWLINE = 10;

/** Runs `argv` with `runCommand`, and classifies its output. After an edit, pass a `context` with a new `project`. */
export async function diagnoseCommand(
  argv: readonly string[],
  context: DiagnosisContext,
  {
    onLearningWarning,
    ...options
  }: Partial<CommandOptions> & { onLearningWarning?: (diagnosis: Diagnosis) => void } = {},
): Promise<FinishedRun> {
  const startedAt = Date.now();
  const classifier = new Classifier({ config: context.project.config });
  let classifierError: Error | undefined;
  // Only whole lines are pushed, so that one stream does not split a line of the other.
  const partialLines = new Map<OutputDescriptor, Buffer>();
  const onOutput = (chunk: Buffer, descriptor: OutputDescriptor): void => {
    options.onOutput?.(chunk, descriptor);
    const partialLine = partialLines.get(descriptor);
    const bytes = partialLine?.length ? Buffer.concat([partialLine, chunk]) : chunk;
    const lineEnd = bytes.lastIndexOf(NEWLINE) + 1;
    const end = bytes.length - lineEnd > MAX_PARTIAL_LINE_BYTES ? bytes.length : lineEnd;
    partialLines.set(descriptor, bytes.subarray(end));
    try {
      if (end > 0 && !classifierError) classifier.push(bytes.subarray(0, end));
    } catch (error) {
      classifierError = error as Error;
    }
  };
  const stopWatching = onLearningWarning && watchLearning(() => classifier.snapshot(), context, onLearningWarning);
  const status = await runCommand(argv, { ...options, onOutput })
    .finally(stopWatching)
    .catch((error: NodeJS.ErrnoException) => {
      const isMissing = error.code === "ENOENT" || error.errno === -constants.errno.ENOENT;
      throw new UserError(`cannot run ${argv[0]}: ${describeError(error)}`, isMissing ? 127 : 126);
    });
  const { exitCode } = status;
  let snapshot: Snapshot | undefined;
  const diagnose = async (project = context.project): Promise<DiagnosisResult> => {
    if (classifierError) throw classifierError;
    for (const line of partialLines.values()) {
      if (line.length > 0) classifier.push(Buffer.concat([line, Buffer.of(NEWLINE)]));
    }
    partialLines.clear();
    snapshot ??= classifier.end(exitCode);
    const isProbeMissing = context.isInspected && !snapshot.records;
    const dropped = [...snapshot.dropped, ...(isProbeMissing ? [await explainMissingProbe(context.run, project)] : [])];
    return diagnoseSnapshot(
      { ...snapshot, dropped },
      { ...context, project, run: { ...context.run, exitCode, startedAt } },
    );
  };
  return { ...status, diagnose };
}
