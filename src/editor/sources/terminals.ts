import * as vscode from "vscode";
import type { RunContext } from "../../core/workspace/analysis-context.ts";
import { normalize } from "../../core/workspace/paths.ts";
import { isSourceEnabled } from "../common/settings.ts";
import { getProgramTraits, readCommand, type Command } from "./command-run.ts";
import { logRejection, type Host } from "./host.ts";
import { ScrollbackPrompt } from "./scrollback-prompt.ts";
import { TaskTracker } from "./tasks.ts";
import { TmuxSource } from "./tmux/source.ts";

interface Execution {
  terminal: vscode.Terminal;
  end(exitCode: number | undefined): void;
}

/** Commands in terminals, whether the user typed them or a task runs them. */
export class TerminalSource {
  private readonly host: Host;
  readonly tasks = new TaskTracker();
  private readonly executions = new Map<vscode.TerminalShellExecution, Execution>();
  /** For a task's terminal: whether its latest execution gave any output. */
  private readonly delivered = new WeakMap<vscode.Terminal, Promise<boolean>>();
  private readonly prompt: ScrollbackPrompt;
  private readonly tmux: TmuxSource;

  constructor(host: Host) {
    this.host = host;
    this.prompt = new ScrollbackPrompt(host);
    this.tmux = new TmuxSource(host);
  }

  async handleExecutionStart(
    { terminal, execution, shellIntegration }: vscode.TerminalShellExecutionStartEvent,
    output: AsyncIterable<string>,
    startedAt: number,
  ): Promise<void> {
    // A shell that is interrupted at its prompt may never report an end.
    this.endAll(terminal);
    const exit = new Promise<number | undefined>((end) => this.executions.set(execution, { terminal, end }));
    const { value, confidence, isTrusted } = execution.commandLine;
    const cwd = execution.cwd ?? shellIntegration.cwd;
    const typed: RunContext = { command: value, cwd: cwd && normalize(cwd.fsPath) };
    const isConfident = confidence === vscode.TerminalShellExecutionCommandLineConfidence.High && value !== "";
    const identify = async (): Promise<Command["start"] | undefined> => {
      const task = await this.tasks.findRunningTask(terminal, isConfident ? value : undefined);
      const common = { terminal, execution, startedAt, shellProcessId: await terminal.processId };
      if (task) return isSourceEnabled("tasks") ? { ...common, source: "task", ...task } : undefined;
      // Ctrl+C at the prompt is reported as an execution of the discarded text.
      if (!isSourceEnabled("terminal") || value.endsWith("^C")) return undefined;
      return {
        ...common,
        source: "terminal",
        label: value,
        context: typed,
        rerunTerminal: isConfident ? terminal : undefined,
        isCommandTrusted: isTrusted,
      };
    };
    const reading = readCommand(this.host, identify(), this.tmux.filterOutput(terminal, typed, output), exit);
    const hasOutput = reading.catch(() => true);
    this.delivered.set(terminal, hasOutput);
    await reading;
  }

  handleExecutionEnd({ execution, exitCode }: vscode.TerminalShellExecutionEndEvent): void {
    this.executions.get(execution)?.end(exitCode);
    this.executions.delete(execution);
  }

  /** Older editors deliver no output for some tasks, and raise an event for only some of those. */
  async handleTaskEnd({ execution, exitCode }: vscode.TaskProcessEndEvent): Promise<void> {
    const task = await this.tasks.findFinishedTask(execution);
    if (!task) return;
    const { terminal, start } = task;
    const reading = this.delivered.get(terminal);
    this.delivered.delete(terminal);
    this.endAll(terminal, exitCode);
    if (!isSourceEnabled("tasks") || (await reading)) return;
    const services = await this.host.getServices();
    const info = await services.inspect(start.context);
    const traits = getProgramTraits(info);
    // It is still a run of its script, which supersedes the last one.
    if (!reading) {
      const sink = services.runs.startRun({ source: "task", ...start, ...traits });
      await sink.end(exitCode === 0 ? 0 : undefined);
    }
    if (exitCode && traits.script !== undefined && info.writes.length === 0)
      logRejection(this.host, "a task", this.prompt.promptAfterFailure("task", start.label, terminal));
  }

  handleInteraction(terminal: vscode.Terminal): void {
    if (isSourceEnabled("terminal") && !this.tasks.owns(terminal)) this.prompt.promptIfNotIntegrated(terminal);
  }

  handleClose(terminal: vscode.Terminal): void {
    this.endAll(terminal);
    this.prompt.cancel(terminal);
  }

  private endAll(terminal: vscode.Terminal, exitCode?: number): void {
    for (const [key, execution] of this.executions) {
      if (execution.terminal !== terminal) continue;
      execution.end(exitCode);
      this.executions.delete(key);
    }
  }
}
