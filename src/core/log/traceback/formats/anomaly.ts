import { TracebackBuilder, type TracebackFormat } from "../builder.ts";
import { readStackLine } from "./python.ts";

const HEADER = "Traceback of forward call that caused the error";

/** The warning in which autograd's anomaly mode prints the forward call of a backward pass that is about to fail. */
export const anomaly: TracebackFormat = {
  triggers: [HEADER],
  open: (line) =>
    line.text.includes(HEADER) ? new TracebackBuilder(anomaly, line, { isForwardCall: true }) : undefined,
  read(builder, line) {
    const ended = /^\s*\((?:Triggered internally|function |print_stack)|Traceback |^[\w.]*Error: /.test(line.text);
    return ended ? "ended" : readStackLine(builder, line);
  },
};
