import { spawn, type ChildProcessByStdio } from "node:child_process";
import { constants } from "node:os";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { callLibc } from "./libc.ts";

const SIGNALS = [
  "SIGHUP",
  "SIGINT",
  "SIGQUIT",
  "SIGTERM",
  "SIGUSR1",
  "SIGUSR2",
  "SIGALRM",
  "SIGURG",
  "SIGXCPU",
] as const;
/** Slurm and systemd signal a job's processes one at a time. Deliveries within this interval count as one broadcast. */
const BROADCAST_INTERVAL_MS = 50;
/** This process can be descheduled between the monitor's report of a signal and its own listener for that signal. */
const MAX_LISTENER_DELAY_MS = 2000;

/**
 * Prints the name of each signal that it receives, and an empty line for each line of input. An input line is the
 * command's pid. End of input means that the parent was killed, so it kills the command, which the sender meant.
 */
const MONITOR_SCRIPT = [
  ...SIGNALS.map((signal) => `trap 'interrupted=1; echo ${signal}' ${signal.slice("SIG".length)}`),
  "trap '' PIPE",
  "pid=",
  'while interrupted=; do if read -r line; then pid=$line; echo; elif [ -z "$interrupted" ]; then break; fi; done',
  '[ -z "$pid" ] || kill -KILL "$pid"',
].join("\n");

/**
 * Forwards the signals that were sent to this process alone. A process cannot tell whether a signal was also sent to its
 * group, so a monitor process runs beside the command: a signal that reaches the monitor has reached the command too.
 */
export class SignalForwarder {
  private readonly monitor: ChildProcessByStdio<Writable, Readable, null>;
  private readonly reports = new Map<string, { time: number; isMatched: boolean }>();
  private readonly pendingReplies: (() => void)[] = [];
  private isMonitorRunning = true;
  private pid: number | undefined;

  constructor(argv: readonly string[]) {
    // With `argv` in its command line, `pkill -f train.py` matches the monitor as it matches the command.
    this.monitor = spawn("/bin/sh", ["-c", MONITOR_SCRIPT, "signal-monitor", ...argv], {
      stdio: ["pipe", "pipe", "ignore"],
      env: {},
    });
    const handleClose = (): void => {
      this.isMonitorRunning = false;
      for (const resolve of this.pendingReplies.splice(0)) resolve();
    };
    this.monitor.on("error", handleClose).on("close", handleClose).stdin.on("error", handleClose);
    createInterface(this.monitor.stdout).on("line", (line) => {
      if (line === "") this.pendingReplies.shift()?.();
      else this.reports.set(line, { time: performance.now(), isMatched: false });
    });
  }

  /** Resolves when the monitor has installed its traps and reported every signal that it has received so far. */
  private synchronize(): Promise<void> {
    if (!this.isMonitorRunning) return Promise.resolve();
    this.monitor.stdin.write(`${this.pid ?? ""}\n`);
    return new Promise((resolve) => this.pendingReplies.push(resolve));
  }

  /** Calls `spawnCommand` with the listeners already installed, so that no signal is lost, and returns its pid. */
  async start(spawnCommand: () => number): Promise<number> {
    await this.synchronize();
    for (const signal of SIGNALS) process.on(signal, this.handleSignal);
    this.pid = spawnCommand();
    void this.synchronize();
    return this.pid;
  }

  stop(): void {
    this.pid = undefined;
    for (const signal of SIGNALS) process.off(signal, this.handleSignal);
    this.monitor.kill("SIGKILL");
  }

  private readonly handleSignal = (signal: NodeJS.Signals): void => void this.forwardSignal(signal);

  private async forwardSignal(signal: NodeJS.Signals): Promise<void> {
    const receivedTime = performance.now();
    await delay(BROADCAST_INTERVAL_MS);
    await this.synchronize();
    const report = this.reports.get(signal) ?? { time: -Infinity, isMatched: true };
    const wasBroadcast =
      receivedTime - report.time <= (report.isMatched ? BROADCAST_INTERVAL_MS : MAX_LISTENER_DELAY_MS);
    report.isMatched = true;
    // The result is ignored: a command that has changed its user, such as sudo, may refuse the signal.
    if (this.pid !== undefined && !wasBroadcast) callLibc("kill", this.pid, constants.signals[signal]);
  }
}
