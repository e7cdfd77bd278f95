import type { LogExcerpt } from "../../log/stream/line.ts";
import { findContextLine, findDeviceFault } from "../evidence.ts";
import { captureGroups, getMessage } from "../message.ts";
import type { MatchContext } from "../rule.ts";

/** A kernel prints this once for each failing thread, bypassing Python, so before or after the traceback. */
export const ASSERTION_TRIGGERS = ["` failed.", "CUDA_KERNEL_ASSERT", "Device-side assertion", "], thread: ["];

export const DEVICE_ASSERT = /device-side assert(?:ion)? (?:was )?triggered|cudaErrorAssert|CUDA_ERROR_ASSERT/i;

// The last alternative matches a line whose prefix is missing. The host's libc closes the condition with `'`.
const OPENING = /thread: \[[\d, ]{1,30}\]:? Assertion|Device-side assertion|Assertion (?=`[^`']{1,200}` failed)/;

/** Returns a pattern for a device-side assertion whose condition contains `condition`. */
export function createAssertionPattern(condition: RegExp): RegExp {
  return new RegExp(`(?:${OPENING.source}).{0,200}?(?:${condition.source})`);
}

/** Returns the assertion line if `context` is that line or an error caused by it. */
export function findAssertion(context: MatchContext, pattern: RegExp): LogExcerpt | undefined {
  const message = getMessage(context);
  const follows = DEVICE_ASSERT.test(message) || /unspecified launch failure|hardware exception/.test(message);
  return follows ? findContextLine(context, pattern) : findDeviceFault(context, pattern);
}

export function parseCondition(assertion: LogExcerpt): string | undefined {
  return captureGroups(assertion.text, /[Aa]ssertion (?:failed: )?`([^`']{1,200})/, /Assertion (.{1,200}?) failed/)[0];
}
