import { constants } from "node:os";
import { getInheritedDescriptors } from "./inherited-descriptors.ts";
import { allocateStruct, callIoctl, callLibc, createStringArray, SIG_IGN } from "./libc.ts";
import type { ExitStatus } from "./types.ts";

interface SpawnOptions {
  env?: NodeJS.ProcessEnv;
  stdout: number;
  stderr: number;
  ignoresHangup: boolean;
}

const { SIGHUP, SIGPIPE, SIGXFSZ } = constants.signals;
const POSIX_SPAWN_SETSIGDEF = 4;
const WNOHANG = 1;
const KEEP_ALIVE_INTERVAL_MS = 60_000;

/** Starts `argv` and returns its pid. Unlike `child_process.spawn`, it can pass on an ignored SIGHUP. */
export function spawnProcess(argv: readonly string[], options: SpawnOptions): number {
  const { env = {}, stdout, stderr, ignoresHangup } = options;
  const [actions, attributes] = [allocateStruct(), allocateStruct()];
  callLibc("posix_spawn_file_actions_init", actions);
  callLibc("posix_spawn_file_actions_adddup2", actions, stdout, 1);
  callLibc("posix_spawn_file_actions_adddup2", actions, stderr, 2);
  // Node ignores these two signals, and sets close-on-exec on the descriptors that it inherits.
  const defaultSignals = allocateStruct();
  for (const signal of [SIGPIPE, SIGXFSZ]) callLibc("sigaddset", defaultSignals, signal);
  callLibc("posix_spawnattr_init", attributes);
  callLibc("posix_spawnattr_setsigdefault", attributes, defaultSignals);
  callLibc("posix_spawnattr_setflags", attributes, POSIX_SPAWN_SETSIGDEF);
  for (const descriptor of getInheritedDescriptors()) callIoctl(descriptor, "FIONCLEX");

  const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
  const pid = Buffer.alloc(4);
  const spawn = (args: readonly string[]): number => {
    const program = Buffer.from(`${args[0]}\0`);
    return callLibc("posix_spawnp", pid, program, actions, attributes, ...[args, variables].map(createStringArray));
  };
  const hangupAction = allocateStruct();
  callLibc("sigaction", SIGHUP, null, hangupAction);
  if (ignoresHangup) callLibc("signal", SIGHUP, SIG_IGN);
  let errno = spawn(argv);
  // As with execvp(), the shell interprets a script that has no `#!` line.
  if (errno === constants.errno.ENOEXEC) errno = spawn(["/bin/sh", "-c", 'exec "$@"', "sh", ...argv]);
  callLibc("sigaction", SIGHUP, hangupAction, null);

  for (const descriptor of getInheritedDescriptors()) callIoctl(descriptor, "FIOCLEX");
  callLibc("posix_spawn_file_actions_destroy", actions);
  callLibc("posix_spawnattr_destroy", attributes);
  if (errno !== 0) throw Object.assign(new Error(`errno ${errno}`), { errno: -errno, syscall: "posix_spawnp" });
  return readInteger(pid);
}

export function waitForExit(pid: number): Promise<ExitStatus> {
  return new Promise((resolve) => {
    const reapProcess = (): void => {
      const buffer = Buffer.alloc(4);
      if (callLibc("waitpid", pid, buffer, WNOHANG) !== pid) return;
      clearInterval(timer);
      process.off("SIGCHLD", reapProcess);
      const status = readInteger(buffer);
      const signal = status & 0x7f;
      resolve(signal === 0 ? { exitCode: status >> 8 } : { exitCode: 128 + signal, signal });
    };
    // A signal listener does not keep the event loop alive.
    const timer = setInterval(reapProcess, KEEP_ALIVE_INTERVAL_MS);
    process.on("SIGCHLD", reapProcess);
    reapProcess();
  });
}

function readInteger(buffer: Buffer): number {
  return new Int32Array(buffer.buffer, buffer.byteOffset, 1)[0] ?? 0;
}
