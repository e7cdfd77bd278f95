import { getSystemErrorMap } from "node:util";

/** An expected failure, with a one-line `message` for the user. `status` is the CLI's exit status for it. */
export class UserError extends Error {
  readonly status: number;

  constructor(message: string, status = 2) {
    super(message);
    this.status = status;
  }
}

/** Returns the message of `error`. For a system error it omits Node's code, system call and path. */
export function describeError(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno, syscall } = error as NodeJS.ErrnoException;
  return (errno !== undefined && syscall ? getSystemErrorMap().get(errno)?.[1] : undefined) ?? error.message;
}

/** Returns a rejection handler that throws a `UserError`, with the message `cannot ACTION: REASON`. */
export function rethrowAs(action: string): (error: unknown) => never {
  return (error) => {
    throw new UserError(`cannot ${action}: ${describeError(error)}`);
  };
}
