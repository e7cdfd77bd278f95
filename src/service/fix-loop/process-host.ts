import { readFile } from "node:fs/promises";
import { constants } from "node:os";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { formatRerunCommand } from "../../core/remedies/rerun-command.ts";
import { getTokenText, MAX_WORDS, splitCommands } from "../../core/syntax/shell-tokens.ts";
import type { AnalysisContext } from "../../core/workspace/analysis-context.ts";
import type { ExitStatus } from "../../node/command/types.ts";
import { writeChanges, type FileChange } from "../../node/write-changes.ts";
import { resolveStatusMask } from "../completion.ts";
import { createAnalysisContext, type DiagnosisContext } from "../context.ts";
import { diagnoseCommand } from "../diagnose-command.ts";
import type { DiagnosisResult } from "../diagnose.ts";
import { describeError } from "../errors.ts";
import { throwUserError } from "../fix.ts";
import { planChanges } from "../plan-changes.ts";
import type { FixLoopHost, LoopCommand, LoopRun } from "./model.ts";

export interface ProcessRun extends LoopRun {
  result: DiagnosisResult;
  project: AnalysisContext;
  /** Diagnoses the same output against the files as they are now. */
  diagnoseAgain(): Promise<DiagnosisResult>;
}

interface ProcessListener {
  onFix(remedy: Remedy): void;
  onWarning(message: string): void;
  onOutput?: () => void;
}

const { SIGHUP, SIGINT, SIGQUIT, SIGTERM } = constants.signals;
/** The statuses of a command that was told to stop, as a shell reports them. */
const INTERRUPT_STATUSES = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].map((signal) => 128 + signal);

/** Runs the loop's commands as child processes, and edits files on disk. */
export class ProcessHost implements FixLoopHost<ProcessRun> {
  /** The syntax of the command lines. No shell runs them: they are split into arguments again. */
  readonly shell = "bash";
  isRunning = false;
  lastStatus: ExitStatus = { exitCode: 0 };
  private readonly argv: string[];
  private readonly context: DiagnosisContext;
  private readonly listener: ProcessListener;

  /** `context.run.command` is `argv` as a POSIX command line. */
  constructor(argv: string[], context: DiagnosisContext, listener: ProcessListener) {
    this.argv = argv;
    this.context = context;
    this.listener = listener;
  }

  listRemedies({ failure }: ProcessRun): Promise<Remedy[]> {
    return Promise.resolve(failure?.remedies ?? []);
  }

  /** Standard input belongs to the command, so there is nobody to ask. */
  confirmCheckpointRisk(_: ProcessRun, { rerunPlan }: Remedy): Promise<boolean> {
    return Promise.resolve(rerunPlan?.status !== "at-risk");
  }

  async applyEdits({ project }: ProcessRun, remedy: Remedy): Promise<FileChange[]> {
    const changes = await planChanges(remedy.edits, project);
    if (changes.length > 0) await this.writeChanges(changes);
    this.listener.onFix(remedy);
    return changes;
  }

  readText(path: string): Promise<string> {
    return readFile(path, "utf8");
  }

  writeChanges(changes: FileChange[]): Promise<void> {
    return Promise.resolve(changes).then(writeChanges).catch(throwUserError);
  }

  async runCommand({ line, env }: LoopCommand): Promise<ProcessRun> {
    const argv = line === this.context.run.command ? this.argv : splitArguments(line);
    const command = formatRerunCommand(line, { env }, this.shell) ?? line;
    const run = { ...this.context.run, command };
    const project = this.createProject();
    const startedAt = Date.now();
    this.isRunning = true;
    const finished = await diagnoseCommand(
      argv,
      { ...this.context, project, run },
      { env, onOutput: this.listener.onOutput },
    ).finally(() => (this.isRunning = false));
    const { exitCode } = (this.lastStatus = finished);
    const result = await finished.diagnose().catch((error: unknown): DiagnosisResult => {
      this.listener.onWarning(`no diagnosis: ${describeError(error)}`);
      return { incidents: [], limitWarnings: [] };
    });
    const failure = result.incidents.find(({ diagnosis }) => diagnosis.incident.severity === "error")?.diagnosis;
    return {
      command,
      startedAt,
      exitCode,
      failure,
      statusMask: await resolveStatusMask(run, project),
      wasInterrupted: INTERRUPT_STATUSES.includes(exitCode),
      result,
      project,
      diagnoseAgain: () => finished.diagnose(this.createProject()),
    };
  }

  private createProject(): AnalysisContext {
    const { workspace, config } = this.context.project;
    return createAnalysisContext({ roots: [...workspace.roots], config });
  }
}

function splitArguments(line: string): string[] {
  const [command, ...others] = splitCommands(line);
  if (!command || others.length > 0 || command.tokens.length >= MAX_WORDS) {
    throw new Error("The changed command line cannot be split into arguments.");
  }
  return command.tokens.map((token) => getTokenText(line, token));
}
