import * as vscode from "vscode";
import { getSetting } from "../common/settings.ts";
import { logRejection, type Host } from "./host.ts";

const DIAGNOSE = "Diagnose terminal contents";
const NEVER = "Don't show again";
const SHELL_NOTICE_KEY = "toldOfShellIntegration";
const PROMPTS_DISABLED_KEY = "noScrollbackOffers";
/** A profile that activates conda can keep a shell from reporting for seconds. */
const INTEGRATION_TIMEOUT_MS = 20_000;
const UNSUPPORTED_SHELL = /^(?:sh|dash|csh|ksh|cmd)$/;

/** Offers to diagnose the scrollback where live output is unavailable. */
export class ScrollbackPrompt {
  private readonly host: Host;
  private readonly timers = new Map<vscode.Terminal, NodeJS.Timeout>();
  private readonly prompted = new Set<string>();

  constructor(host: Host) {
    this.host = host;
  }

  /** Prompts at most once for each installation. */
  promptIfNotIntegrated(terminal: vscode.Terminal): void {
    const { globalState } = this.host.context;
    const isNeeded = (): boolean => !terminal.shellIntegration && !globalState.get(SHELL_NOTICE_KEY);
    const { shellPath, shellArgs, name, pty } = terminal.creationOptions as vscode.TerminalOptions & { pty?: unknown };
    if (!isNeeded() || pty || (name && shellArgs) || this.timers.has(terminal)) return;
    const notify = (): void => {
      this.timers.delete(terminal);
      if (!isNeeded()) return;
      void globalState.update(SHELL_NOTICE_KEY, true);
      const message = "This terminal has no shell integration, so Train Doctor cannot see its output as it comes.";
      logRejection(this.host, "a terminal", this.showPrompt(message, terminal));
    };
    const shell = shellPath?.split(/[\\/]/).at(-1)?.replace(".exe", "") ?? "";
    if (UNSUPPORTED_SHELL.test(shell)) notify();
    else this.timers.set(terminal, setTimeout(notify, INTEGRATION_TIMEOUT_MS));
  }

  /** Prompts at most once in a window for each task or launch configuration whose output was not captured. */
  async promptAfterFailure(
    sourceName: "task" | "debug session",
    name: string,
    terminal: vscode.Terminal,
  ): Promise<void> {
    const { globalState } = this.host.context;
    if (this.prompted.has(name) || globalState.get(PROMPTS_DISABLED_KEY)) return;
    this.prompted.add(name);
    const message = `A ${sourceName} failed, and VS Code gave Train Doctor none of its output.`;
    if ((await this.showPrompt(message, terminal, NEVER)) === NEVER)
      await globalState.update(PROMPTS_DISABLED_KEY, true);
  }

  cancel(terminal: vscode.Terminal): void {
    clearTimeout(this.timers.get(terminal));
    this.timers.delete(terminal);
  }

  private async showPrompt(message: string, terminal: vscode.Terminal, ...more: string[]): Promise<string | undefined> {
    this.host.log.info(message);
    if (getSetting("notifications") === false) return undefined;
    const choice = await vscode.window.showInformationMessage(message, DIAGNOSE, ...more);
    if (choice === DIAGNOSE) await (await import("./diagnose-terminal.ts")).diagnoseTerminal(this.host, terminal);
    return choice;
  }
}
