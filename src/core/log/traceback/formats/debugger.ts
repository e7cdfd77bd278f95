import { addMessageLine, TracebackBuilder, type TracebackFormat } from "../builder.ts";
import { python } from "./python.ts";

const HEADER = /^[\s`*]*Exception has occurred: ([\w.]{1,200})/;

/** A copy of the exception that VS Code's debugger shows. Its message comes first, and may come again at the end. */
export const debuggerPopup: TracebackFormat = {
  triggers: ["Exception has occurred: "],
  innermostFirst: true,
  open(line) {
    const type = HEADER.exec(line.text)?.[1];
    return type === undefined
      ? undefined
      : new TracebackBuilder(debuggerPopup, line, { type, messageLine: line.number });
  },
  read(builder, line) {
    if (builder.frames.length > 0 || /^\s*(?:File "|Traceback )/.test(line.text)) return python.read(builder, line);
    if (builder.message.length === 0) builder.messageLine = line.number;
    addMessageLine(builder, line.text);
    return builder.message.length > MAX_LEADING_LINES ? "ended" : "consumed";
  },
};

const MAX_LEADING_LINES = 20;
