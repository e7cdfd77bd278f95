import * as vscode from "vscode";
import { getWorkspaceRoots, toPath } from "../common/documents.ts";
import type { RunStart } from "../runs/model.ts";
import { createTaskContext } from "./launch-context.ts";

/** A terminal's event slightly precedes its task's. An execution with no task after this timeout is the user's own. */
const TASK_MATCH_TIMEOUT_MS = 2000;

type TaskStart = Pick<RunStart, "label" | "context">;

interface RunningTask {
  start: TaskStart;
  processId?: number;
  terminal?: vscode.Terminal;
}

/** Maps terminals to running tasks. VS Code links the two only through the process id. */
export class TaskTracker {
  private readonly running = new Map<vscode.TaskExecution, RunningTask>();
  private readonly terminals = new WeakSet<vscode.Terminal>();
  private readonly changed = new vscode.EventEmitter<void>();

  handleStart({ execution }: vscode.TaskStartEvent): void {
    const { name, scope, execution: definition } = execution.task;
    if (definition instanceof vscode.CustomExecution || this.running.has(execution)) return;
    const directory = typeof scope === "object" ? toPath(scope.uri) : getWorkspaceRoots()[0];
    const document = vscode.window.activeTextEditor?.document;
    const context = createTaskContext(definition ?? {}, { directory, file: document && toPath(document.uri) });
    this.running.set(execution, { start: { label: name, context } });
  }

  handleProcessStart({ execution, processId }: vscode.TaskProcessStartEvent): void {
    this.handleStart({ execution });
    const task = this.running.get(execution);
    if (!task) return;
    task.processId = processId;
    this.findTerminal(task);
  }

  /** The task whose process has just ended, with its terminal. */
  async findFinishedTask(
    execution: vscode.TaskExecution,
  ): Promise<Required<Omit<RunningTask, "processId">> | undefined> {
    const task = this.running.get(execution);
    if (task && !task.terminal) this.findTerminal(task);
    await new Promise(setImmediate);
    return task?.terminal && { start: task.start, terminal: task.terminal };
  }

  async handleEnd({ execution }: vscode.TaskEndEvent): Promise<void> {
    await this.findFinishedTask(execution);
    this.running.delete(execution);
    this.changed.fire();
  }

  owns(terminal: vscode.Terminal): boolean {
    return this.terminals.has(terminal);
  }

  /** `command` is set if VS Code reported it with high confidence: among tasks, only a shell task in a new terminal. */
  findRunningTask(terminal: vscode.Terminal, command: string | undefined): Promise<TaskStart | undefined> {
    const { name, shellArgs } = terminal.creationOptions as vscode.TerminalOptions;
    const args = [shellArgs ?? []].flat().join(" ");
    // The user's own commands must not wait for a task that never comes.
    const mayBeTask = this.owns(terminal) || (name && shellArgs && (command === undefined || args.includes(command)));
    if (!mayBeTask) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      let hasTimedOut = false;
      const check = (): void => {
        const tasks = [...this.running.values()];
        const task = tasks.find((item) => item.terminal === terminal);
        if (!task && (!hasTimedOut || tasks.some((item) => item.processId === undefined))) return;
        clearTimeout(timer);
        listener.dispose();
        resolve(task?.start);
      };
      const listener = this.changed.event(check);
      const timer = setTimeout(() => {
        hasTimedOut = true;
        check();
      }, TASK_MATCH_TIMEOUT_MS);
      check();
    });
  }

  private findTerminal(task: RunningTask): void {
    for (const terminal of vscode.window.terminals) {
      void terminal.processId.then((processId) => {
        if (processId !== undefined && processId === task.processId) {
          task.terminal = terminal;
          this.terminals.add(terminal);
        }
        this.changed.fire();
      });
    }
  }
}
