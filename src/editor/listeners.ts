import * as vscode from "vscode";
import { isSourceEnabled } from "./common/settings.ts";
import { logRejection, memoize, type Host } from "./sources/host.ts";

type LoadSource<S> = () => Promise<new (host: Host) => S>;

/** Dispatches VS Code's events, in order, to the sources. Each source is loaded on its first event. */
export function registerListeners(host: Host): vscode.Disposable[] {
  const terminals = createDispatcher(
    host,
    "a terminal",
    async () => (await import("./sources/terminals.ts")).TerminalSource,
  );
  const sessions = createDispatcher(
    host,
    "a debug session",
    async () => (await import("./sources/debugger.ts")).DebugSource,
  );
  const notebooks = createDispatcher(
    host,
    "a notebook",
    async () => (await import("./sources/notebooks.ts")).NotebookSource,
  );
  const { window, tasks, debug, workspace, commands } = vscode;
  return [
    window.onDidStartTerminalShellExecution((event) => {
      if (!isSourceEnabled("terminal") && !isSourceEnabled("tasks")) return;
      // Output that comes before this call is lost, so it cannot wait for the source to load.
      const output = event.execution.read();
      const startedAt = Date.now();
      terminals((source) => source.handleExecutionStart(event, output, startedAt));
    }),
    window.onDidEndTerminalShellExecution((event) => terminals((source) => source.handleExecutionEnd(event))),
    window.onDidChangeTerminalState((terminal) => {
      if (terminal.state.isInteractedWith) terminals((source) => source.handleInteraction(terminal));
    }),
    window.onDidCloseTerminal((terminal) => terminals((source) => source.handleClose(terminal))),
    tasks.onDidStartTask((event) => terminals((source) => source.tasks.handleStart(event))),
    tasks.onDidStartTaskProcess((event) => terminals((source) => source.tasks.handleProcessStart(event))),
    tasks.onDidEndTaskProcess((event) => terminals((source) => source.handleTaskEnd(event))),
    tasks.onDidEndTask((event) => terminals((source) => source.tasks.handleEnd(event))),
    debug.registerDebugAdapterTrackerFactory("*", {
      createDebugAdapterTracker: (session) => ({
        onWillStartSession: () => sessions((source) => source.handleStart(session)),
        onDidSendMessage(message: { type?: unknown }) {
          if (message.type === "event") sessions((source) => source.handleEvent(session, message));
        },
      }),
    }),
    debug.onDidTerminateDebugSession((session) => sessions((source) => source.handleEnd(session))),
    workspace.onDidChangeNotebookDocument((event) => {
      const hasOutputChange = event.cellChanges.some((change) => change.outputs ?? change.executionSummary);
      if (hasOutputChange || event.contentChanges.length > 0) notebooks((source) => source.handleChange(event));
    }),
    // The services validate the settings.
    workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("trainDoctor")) logRejection(host, "the settings", host.getServices());
    }),
    workspace.onDidCloseNotebookDocument((notebook) => notebooks((source) => source.handleClose(notebook))),
    commands.registerCommand("trainDoctor.diagnoseLogFile", async (clicked?: unknown, selected?: unknown) =>
      (await import("./sources/diagnose-log-file.ts")).diagnoseLogFile(host, clicked, selected),
    ),
    commands.registerCommand("trainDoctor.diagnoseSlurmJob", async (id?: unknown) =>
      (await import("./sources/slurm-jobs.ts")).diagnoseSlurmJob(host, id),
    ),
    commands.registerCommand("trainDoctor.diagnoseTerminal", async () =>
      (await import("./sources/diagnose-terminal.ts")).diagnoseTerminal(host),
    ),
  ];
}

/** Returns a function that passes the source to `use`, and that loads and constructs it on the first call. */
function createDispatcher<S>(host: Host, name: string, load: LoadSource<S>): (use: (source: S) => unknown) => void {
  const getSource = memoize(async () => new (await load())(host));
  return (use) => logRejection(host, name, getSource().then(use));
}
