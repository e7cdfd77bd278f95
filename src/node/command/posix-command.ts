import { fstatSync } from "node:fs";
import { isatty } from "node:tty";
import { OutputChannel } from "./output-channel.ts";
import { spawnProcess, waitForExit } from "./posix-spawn.ts";
import { SignalForwarder } from "./signal-forwarder.ts";
import type { CommandOptions, ExitStatus } from "./types.ts";

/**
 * The command stays in this process group and keeps standard input and the controlling terminal, so job control and
 * keyboard signals reach it directly. Only standard output and standard error are replaced.
 */
export async function runPosixCommand(argv: readonly string[], { env, onOutput }: CommandOptions): Promise<ExitStatus> {
  const ignoresHangup = mayRunUnderNohup();
  // The listener stays, so that a hangup does not terminate this process after the command has exited either.
  if (ignoresHangup) process.off("SIGHUP", ignoreSignal).on("SIGHUP", ignoreSignal);
  const stdout = new OutputChannel(1, onOutput);
  const stderr = hasOneDestination() ? stdout : new OutputChannel(2, onOutput);
  const channels = [...new Set([stdout, stderr])];
  const forwarder = new SignalForwarder(argv);
  try {
    const spawnOptions = { env, ignoresHangup, stdout: stdout.writeEnd, stderr: stderr.writeEnd };
    const pid = await forwarder.start(() => spawnProcess(argv, spawnOptions));
    for (const channel of channels) channel.closeWriteEnd();
    return await waitForExit(pid);
  } finally {
    forwarder.stop();
    await Promise.all(channels.map((channel) => channel.finish()));
  }
}

/**
 * Node resets ignored signals before any script runs, so the disposition that nohup set cannot be read. What remains is
 * that nohup leaves no output on a terminal and, on Linux, no input either.
 */
function mayRunUnderNohup(): boolean {
  return !(process.platform === "linux" ? [0, 1, 2] : [1, 2]).some(isatty);
}

function hasOneDestination(): boolean {
  const [stdout, stderr] = [fstatSync(1, { bigint: true }), fstatSync(2, { bigint: true })];
  return stdout.dev === stderr.dev && stdout.ino === stderr.ino;
}

function ignoreSignal(): void {}
