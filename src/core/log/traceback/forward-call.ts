import type { ParsedException, Frame } from "./exception.ts";
import { MAX_FORWARD_DISTANCE } from "./limits.ts";

/** Anomaly mode's warning has no rank prefix, so it applies to the next failed backward pass of each process. */
export interface ForwardCall {
  frames: Frame[];
  logLine: number;
  usedBy: readonly string[];
}

/** Attaches `call` to a matching `failure`. Returns the call for other processes, or undefined once it expires. */
export function attachForwardCall(failure: ParsedException, call: ForwardCall): ForwardCall | undefined {
  if (failure.firstLine - call.logLine > MAX_FORWARD_DISTANCE) return undefined;
  if (call.usedBy.includes(failure.processKey)) return call;
  for (let link: ParsedException | undefined = failure; link; link = link.earlier?.failure) {
    if (isFromBackward(link)) link.forwardFrames = call.frames;
  }
  return { ...call, usedBy: [...call.usedBy, failure.processKey] };
}

function isFromBackward({ frames, message }: ParsedException): boolean {
  return (
    /Backward|gradient computation/.test(message) || frames.some((frame) => /backward$|^grad$/.test(frame.name ?? ""))
  );
}
