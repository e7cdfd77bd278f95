import { runPosixCommand } from "./posix-command.ts";
import type { CommandOptions, ExitStatus } from "./types.ts";
import { runWindowsCommand } from "./windows-command.ts";

/**
 * Runs `argv` as if the caller's shell had started it, and copies its output to this process's standard output and
 * standard error. Resolves when the command has exited and its output is written, even if a descendant still runs.
 * Rejects with a system error if it cannot be started. Calls may follow one another, but must not overlap.
 */
export function runCommand(argv: readonly string[], options: CommandOptions): Promise<ExitStatus> {
  // On a pipe, Python would buffer its progress lines and write them after the traceback.
  const hasTerminal = process.platform !== "win32" && process.stdout.isTTY;
  const env = { ...(hasTerminal ? {} : { PYTHONUNBUFFERED: "1" }), ...process.env, ...options.env };
  return (process.platform === "win32" ? runWindowsCommand : runPosixCommand)(argv, { ...options, env });
}
