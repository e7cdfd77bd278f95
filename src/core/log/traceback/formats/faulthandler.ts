import { TracebackBuilder, type TracebackFormat } from "../builder.ts";
import { parseFrameLine } from "../frame-line.ts";
import { INNER_FRAMES } from "../limits.ts";

/** The stacks that `faulthandler` prints at a fatal signal: one for each thread, innermost frame first. */
export const faulthandler: TracebackFormat = {
  triggers: ["Fatal Python error", "Windows fatal exception"],
  open(line) {
    const match = /(Fatal Python error|Windows fatal exception): (.{0,500})/.exec(line.text);
    if (!match) return undefined;
    const [, type, message = ""] = match;
    return new TracebackBuilder(faulthandler, line, {
      type,
      message: [message],
      messageLine: line.number,
      ending: "dump",
    });
  },
  read(builder, line) {
    const thread = /^\s*(Current thread|Thread|Stack)\b.*\(most recent call first\)/.exec(line.text)?.[1];
    if (thread) {
      // With no thread marked as current, the last one listed is the main thread.
      // Autograd's own thread works for the main thread's `backward()`.
      const isAutogradThread =
        /autograd[\\/]function\.py$/.test(builder.frames[0]?.path ?? "") &&
        builder.frames.every(({ path }) => path.includes("-packages"));
      const found =
        builder.frames.length > 0 && !isAutogradThread && (builder.section === CURRENT || builder.section === SKIPPED);
      Object.assign(builder, found ? { section: SKIPPED } : { section: thread, frames: [] });
      return "consumed";
    }
    // The terminal may have wrapped a frame.
    const text = builder.pending + line.text;
    const frame = /\d in /.test(text) ? parseFrameLine(text, line.number) : undefined;
    builder.pending = !frame && /^\s*File "/.test(line.text) ? line.text : "";
    if (frame && builder.section !== SKIPPED && builder.frames.length < INNER_FRAMES) builder.frames.unshift(frame);
    return frame || builder.pending || DETAIL.test(line.text) ? "consumed" : "skipped";
  },
};

const CURRENT = "Current thread";
const SKIPPED = "skipped";
const DETAIL =
  /^\s*(?:<no Python frame>|Garbage-collecting|\.\.\.|Extension modules:|Python runtime state:|Current thread's C stack|Binary file ")/;
