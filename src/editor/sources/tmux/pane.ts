import { PassThrough } from "node:stream";
import { findProgramCommand, parsePromptCommand } from "../../../core/incidents/prompt.ts";
import { readProcess } from "../../../node/processes.ts";
import { readCommand } from "../command-run.ts";
import type { Host } from "../host.ts";
import { capturePane, type PaneInfo } from "./client.ts";
import { findNewLines } from "./new-lines.ts";

const SHELL = /^(?:\S{0,200}\/)?(?:(?:ba|z|da|k|t?c)?sh|fish|nu)(?: -[\w-]{1,20}){0,4}$/;

interface PaneRun {
  output: PassThrough;
  finished: Promise<unknown>;
}

/** Reads the history of one tmux pane. Each command that starts a program is a run. */
export class PaneReader {
  private readonly host: Host;
  private readonly server: string[];
  private lines: string[] = [];
  private revision?: string;
  private isAtPrompt = false;
  private run?: PaneRun;

  constructor(host: Host, server: string[]) {
    this.host = host;
    this.server = server;
  }

  get isRunning(): boolean {
    return this.run !== undefined;
  }

  /** Reads the new lines. If `isOld`, the first read skips all output before the last command. */
  async read(pane: PaneInfo, isOld: boolean): Promise<void> {
    // A pager or an editor is no program output.
    if (pane.isAlternateScreen === "1") return;
    const isAtPrompt = await isShellWaiting(pane);
    const isFirstRead = this.revision === undefined;
    const captured = pane.revision === this.revision ? this.lines : await capturePane(this.server, pane.id);
    if (!captured) return;
    const added = captured === this.lines ? [] : findNewLines(this.lines, captured, Number(pane.height));
    const commands = added.map((text, index) =>
      // The line on which a waiting shell's cursor stood is a command line, whatever its prompt looks like.
      index === 0 && this.isAtPrompt ? findProgramCommand(text) : parsePromptCommand({ text }),
    );
    this.lines = captured;
    this.revision = pane.revision;
    this.isAtPrompt = isAtPrompt || (added.length === 0 && this.isAtPrompt);
    const isReplay = isFirstRead && isOld;
    const firstIndex = isReplay ? Math.max(0, commands.findLastIndex(Boolean)) : 0;
    for (const [index, text] of added.entries()) {
      const command = commands[index];
      if (index < firstIndex) continue;
      if (command !== undefined) await this.end();
      this.run ??= this.startRun(pane, command ?? findProgramCommand(getStartCommand(pane)), isReplay);
      this.run.output.write(`${text}\n`);
    }
    if (isAtPrompt && added.length === 0) await this.end();
  }

  async end(): Promise<void> {
    const { run } = this;
    this.run = undefined;
    run?.output.end();
    await run?.finished;
  }

  private startRun(pane: PaneInfo, command: string | undefined, isReplay: boolean): PaneRun {
    const output = new PassThrough({ encoding: "utf8" });
    const start = {
      source: "terminal" as const,
      label: command ?? `tmux pane ${pane.id}`,
      context: { command, cwd: pane.directory || undefined },
      shellProcessId: Number(pane.processId),
      hasUnknownEnd: true,
      isReplay,
      startedAt: Date.now(),
    };
    const exit = new Promise<undefined>((resolve) => output.once("finish", resolve));
    const finished = readCommand(this.host, Promise.resolve(start), output, exit).catch((error: unknown) => {
      this.host.log.error("Reading a tmux pane failed.", error);
      output.resume();
    });
    return { output, finished };
  }
}

async function isShellWaiting(pane: PaneInfo): Promise<boolean> {
  if (pane.cursorColumn === "0" || !SHELL.test(pane.program) || !SHELL.test(getStartCommand(pane) || "sh"))
    return false;
  // `bash run.sh` has the program name of a shell too.
  const shell = await readProcess(Number(pane.processId));
  return !shell || shell.foregroundGroupId === shell.groupId;
}

function getStartCommand({ startCommand }: PaneInfo): string {
  return startCommand.replace(/^"(.*)"$/s, "$1");
}
