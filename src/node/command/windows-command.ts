import { spawn } from "node:child_process";
import { once } from "node:events";
import { DRAIN_TIMEOUT_MS, type CommandOptions, type ExitStatus } from "./types.ts";

/** The console sends these to every attached process, so the command receives them without forwarding. */
const CONSOLE_SIGNALS = ["SIGINT", "SIGBREAK"] as const;

/** The command shares the console and standard input, and writes to two pipes. */
export async function runWindowsCommand(
  [program = "", ...args]: readonly string[],
  { env, onOutput }: CommandOptions,
): Promise<ExitStatus> {
  const child = spawn(program, args, { stdio: ["inherit", "pipe", "pipe"], env });
  const streams = [
    [child.stdout, process.stdout, 1],
    [child.stderr, process.stderr, 2],
  ] as const;
  const closeStreams = (): void => streams.forEach(([source]) => source.destroy());
  for (const [source, destination, descriptor] of streams) {
    source.on("data", (chunk: Buffer) => {
      // Writes to files and pipes are synchronous on Windows, so a slow reader blocks the command.
      destination.write(chunk, (error) => error && source.destroy());
      onOutput(chunk, descriptor);
    });
  }
  // A descendant can keep the pipes open. The immediate runs after the event loop has read what they contain.
  child.once("exit", () => setTimeout(() => setImmediate(closeStreams), DRAIN_TIMEOUT_MS).unref());
  const ignoreSignal = (): void => undefined;
  for (const signal of CONSOLE_SIGNALS) process.on(signal, ignoreSignal);
  try {
    const [exitCode] = (await once(child, "close")) as [number | null];
    return { exitCode: exitCode ?? 1 };
  } finally {
    for (const signal of CONSOLE_SIGNALS) process.off(signal, ignoreSignal);
  }
}
