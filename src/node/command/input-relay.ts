import { closeSync, constants, openSync, readSync, writeSync } from "node:fs";
import { callIoctl, callLibc, getSlavePath } from "./libc.ts";

const POLL_INTERVAL_MS = 20;

/**
 * Starts to copy unread keyboard input to the pseudoterminal at `master`, and returns the timer. A pager such as `less`
 * reads its keys from standard error's device. Input is copied only if no process has read it for one interval and the
 * previous copy was consumed, so a busy program that reads standard input loses at most one key.
 */
export function startInputRelay(master: number): NodeJS.Timeout {
  let hadInput = false;
  const relayInput = (): void =>
    useDevice("/dev/tty", (terminal) => {
      const byteCount = countUnreadBytes(terminal);
      // A read from the background would stop the process group.
      const isUnread = hadInput && byteCount > 0 && callLibc("tcgetpgrp", terminal) === callLibc("getpgrp");
      hadInput = byteCount > 0;
      if (!isUnread) return;
      useDevice(getSlavePath(master), (slave) => {
        const buffer = Buffer.alloc(byteCount);
        if (countUnreadBytes(slave) === 0) writeSync(master, buffer, 0, readSync(terminal, buffer));
      });
    });
  return setInterval(relayInput, POLL_INTERVAL_MS);
}

function countUnreadBytes(descriptor: number): number {
  const count = new Int32Array(1);
  callIoctl(descriptor, "FIONREAD", new Uint8Array(count.buffer));
  return count[0] ?? 0;
}

function useDevice(path: string, action: (descriptor: number) => void): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NOCTTY | constants.O_NONBLOCK);
    action(descriptor);
  } catch {
    // The terminal has hung up, or another process has read the input first.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
