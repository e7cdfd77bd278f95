import path from "node:path";
import * as vscode from "vscode";
import { waitForEvent, waitUntil } from "./wait.ts";
import { repo } from "./workspace.ts";

/** Makes Python replay logs and hold at its exit: see python/sitecustomize.py. */
export const HOLDING_ENV = { PYTHONPATH: path.join(repo, "test/editor/support/python"), PYTHONDONTWRITEBYTECODE: "1" };

/** A real shell in `cwd`, with shell integration ready. */
export async function openTerminal(cwd, env = HOLDING_ENV) {
  const terminal = vscode.window.createTerminal({ cwd, env });
  terminal.show(true);
  await waitUntil(
    "shell integration",
    () => terminal.shellIntegration?.cwd,
    vscode.window.onDidChangeTerminalShellIntegration,
  );
  return terminal;
}

/** Types a command, and resolves once it has started. `release` lets a holding Python exit, and waits for that. */
export async function typeCommand(terminal, command) {
  const started = waitForEvent(
    `${command} to start`,
    vscode.window.onDidStartTerminalShellExecution,
    (event) => event.terminal === terminal,
  );
  const ended = new Promise((resolve) => {
    const listener = vscode.window.onDidEndTerminalShellExecution(async (event) => {
      if (event.execution !== (await started).execution) return;
      listener.dispose();
      resolve(event.exitCode);
    });
  });
  terminal.sendText(command);
  const { execution } = await started;
  const release = () => {
    terminal.sendText("");
    return ended;
  };
  return { execution, ended, release };
}

export async function closeTerminal(terminal) {
  terminal.dispose();
  await waitUntil(
    "the terminal to close",
    () => !vscode.window.terminals.includes(terminal),
    vscode.window.onDidCloseTerminal,
  );
}
