import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import type { Shell } from "../../core/remedies/rerun-command.ts";
import { getBaseName, normalize } from "../../core/workspace/paths.ts";

/** No event signals that a shell has drawn its prompt, and a command that is sent earlier can be lost. */
const PROMPT_DELAY_MS = 1000;

const SHELLS = new Map<string, Shell>([
  ["bash", "bash"],
  ["gitbash", "bash"],
  ["wsl", "bash"],
  ["zsh", "zsh"],
  ["fish", "fish"],
  ["pwsh", "pwsh"],
  ["powershell", "pwsh"],
]);

/** Tracks which terminals are at a prompt. */
export class PromptTracker implements vscode.Disposable {
  private readonly idleSince = new WeakMap<vscode.Terminal, number>();
  private readonly busy = new WeakSet<vscode.Terminal>();
  private readonly listeners = vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution(({ terminal }) => this.busy.add(terminal)),
    vscode.window.onDidEndTerminalShellExecution(({ terminal }) => {
      this.busy.delete(terminal);
      this.idleSince.set(terminal, Date.now());
    }),
  );

  /** Waits for the prompt if a command has just ended. */
  async getState(terminal: vscode.Terminal): Promise<"free" | "busy" | "gone"> {
    const delayMs = (this.idleSince.get(terminal) ?? 0) + PROMPT_DELAY_MS - Date.now();
    if (delayMs > 0) await setTimeout(Math.min(delayMs, PROMPT_DELAY_MS));
    if (terminal.exitStatus || !vscode.window.terminals.includes(terminal)) return "gone";
    return this.busy.has(terminal) ? "busy" : "free";
  }

  dispose(): void {
    this.listeners.dispose();
  }
}

/** `state.shell` can still name the program that ran last, so the terminal's own shell and the default come next. */
export function detectShell(terminal: vscode.Terminal | undefined): Shell {
  const options = terminal?.creationOptions;
  const names = [terminal?.state.shell, options && "shellPath" in options ? options.shellPath : "", vscode.env.shell];
  const shells = names.map((name) => SHELLS.get(getBaseName(normalize(name ?? "")).replace(/\.exe$/i, "")));
  return shells.find((shell) => shell !== undefined) ?? "bash";
}
