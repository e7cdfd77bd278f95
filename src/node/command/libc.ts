import type * as Ffi from "node:ffi";
import { constants } from "node:os";

type NativeArgument = number | bigint | Uint8Array | null;
type NativeFunction = (...args: NativeArgument[]) => number | bigint;

export const SIG_DFL = 0n;
export const SIG_IGN = 1n;

/** Linux on PowerPC encodes these requests as macOS and the BSDs do. */
const IOCTL_REQUESTS =
  process.platform === "linux" && process.arch !== "ppc64"
    ? { FIONREAD: 0x541bn, FIOCLEX: 0x5451n, FIONCLEX: 0x5450n, TIOCGWINSZ: 0x5413n, TIOCSWINSZ: 0x5414n }
    : {
        FIONREAD: 0x4004667fn,
        FIOCLEX: 0x20006601n,
        FIONCLEX: 0x20006602n,
        TIOCGWINSZ: 0x40087468n,
        TIOCSWINSZ: 0x80087467n,
      };

const functions = new Map<string, NativeFunction>();
let loaded: { ffi: typeof Ffi; library: Ffi.DynamicLibrary } | undefined;

/** Calls the C function `name`, which returns an `int`. A number is passed as an `int`, anything else as a pointer. */
export function callLibc(name: string, ...args: NativeArgument[]): number {
  return Number(callFunction(name, "int32", args));
}

/** Like `callLibc`, but throws if the result is negative. */
export function callLibcChecked(name: string, ...args: NativeArgument[]): number {
  const result = callLibc(name, ...args);
  if (result < 0) throw new Error(`${name}() returned ${result}`);
  return result;
}

export function callIoctl(
  descriptor: number,
  request: keyof typeof IOCTL_REQUESTS,
  argument: Uint8Array | null = null,
): number {
  // ioctl() is variadic. Apple's arm64 ABI reads `argument` from the stack (ninth position), other ABIs from the third.
  return callLibc("ioctl", descriptor, IOCTL_REQUESTS[request], argument, 0, 0, 0, 0, 0, argument);
}

export function getSlavePath(masterDescriptor: number): string {
  return loadLibc().ffi.toString(BigInt(callFunction("ptsname", "pointer", [masterDescriptor]))) ?? "";
}

/** Returns zeroed memory that is large enough for any opaque structure used here, such as `termios`. */
export function allocateStruct(): Buffer {
  return Buffer.alloc(1024);
}

/** Returns a null-terminated `char *[]`. The strings are stored in the same buffer, after the pointers. */
export function createStringArray(strings: readonly string[]): Buffer {
  let offset = (strings.length + 1) * BigUint64Array.BYTES_PER_ELEMENT;
  const buffer = Buffer.alloc(strings.reduce((size, text) => size + Buffer.byteLength(text) + 1, offset));
  const address = loadLibc().ffi.getRawPointer(buffer);
  const pointers = new BigUint64Array(buffer.buffer, 0, strings.length);
  for (const [index, text] of strings.entries()) {
    pointers[index] = address + BigInt(offset);
    offset += buffer.write(text, offset) + 1;
  }
  return buffer;
}

/** Terminates this process with `signal`, including one that Node handles or ignores, and writes no core dump. */
export function raiseSignal(signal: number): void {
  const RLIMIT_CORE = 4;
  callLibc("setrlimit", RLIMIT_CORE, allocateStruct());
  if (signal !== constants.signals.SIGKILL) callLibc("signal", signal, SIG_DFL);
  process.kill(process.pid, signal);
}

function callFunction(name: string, returnType: "int32" | "pointer", args: NativeArgument[]): number | bigint {
  const types = args.map((argument) => (typeof argument === "number" ? "int32" : "pointer"));
  const nativeFunction =
    functions.get(name) ?? loadLibc().library.getFunction(name, { arguments: types, return: returnType });
  functions.set(name, nativeFunction);
  return nativeFunction(...args);
}

function loadLibc(): NonNullable<typeof loaded> {
  if (loaded) return loaded;
  // Loading the module emits an ExperimentalWarning, which would be mixed into the command's standard error.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => undefined;
  const ffi = process.getBuiltinModule("node:ffi") as typeof Ffi | undefined;
  process.emitWarning = emitWarning;
  if (!ffi) throw new Error(`node:ffi is not enabled in Node ${process.version}; use Node 26.9 or later`);
  return (loaded = { ffi, library: new ffi.DynamicLibrary(null) });
}
