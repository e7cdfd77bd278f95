import { TracebackBuilder, type TracebackFormat } from "../builder.ts";
import { python } from "./python.ts";

/** CPython's traceback between the borders of a log viewer such as k9s. */
export const boxed: TracebackFormat = {
  triggers: ["│ Traceback (most"],
  open: (line) => (line.text.startsWith("│ Traceback (most") ? new TracebackBuilder(boxed, line) : undefined),
  read: (builder, line) => python.read(builder, line),
  stripMargin(_, line) {
    if (!line.text.startsWith("│")) return line;
    return { ...line, text: line.text.slice(2, line.text.endsWith("│") ? -1 : undefined).trimEnd() };
  },
};
