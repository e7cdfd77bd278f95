import { TracebackBuilder, startMessage, type TracebackFormat } from "../builder.ts";
import { isExceptionName, parseExceptionLine } from "../exception-line.ts";

/** An exception's last line on its own: the rest scrolled away, was printed in an unknown way, or was never printed. */
export const bare: TracebackFormat = {
  triggers: ["Error: ", "Error): ", "Exception: "],
  open(line) {
    const exception = parseExceptionLine(line.text);
    // A lower-case name is a library's status, such as NCCL's `ncclSystemError`.
    if (!exception?.message || !isExceptionName(exception.type) || /^(?:[a-z]\w*|Error)$/.test(exception.type)) {
      return undefined;
    }
    // A metric such as `MeanAbsoluteError: 0.31` has the same form.
    if (/^-?\d+\.\d/.test(exception.message)) return undefined;
    const builder = new TracebackBuilder(bare, line, { hasHeader: false });
    startMessage(builder, line, exception.type, exception.message);
    return builder;
  },
  read: () => "ended",
};
