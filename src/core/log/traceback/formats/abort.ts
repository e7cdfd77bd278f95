import type { Line } from "../../stream/line.ts";
import { TracebackBuilder, startMessage, type TracebackFormat, type LineResult } from "../builder.ts";

/** A C++ exception that nothing caught, as libstdc++ and libc++ report it. */
export const abort: TracebackFormat = {
  triggers: ["terminate called after throwing", "what():", "uncaught exception of type"],
  open(line) {
    const builder = new TracebackBuilder(abort, line, { ending: "abort" });
    return read(builder, line) === "consumed" ? builder : undefined;
  },
  read,
};

const THROWN = "terminate called after throwing an instance of";
const CLASS = /\b[a-z]\w{0,40}(?:::\w{1,60}?){1,6}?(?='|c10::|terminate|: |$)/;

function read(builder: TracebackBuilder, line: Line): LineResult {
  const { text } = line;
  const libcxx = /uncaught exception of type ([\w:]+\w)(?:: (.*))?/.exec(text);
  const what = /^\s*(?:what\(\): +)+/.exec(text);
  if (libcxx ?? what) {
    startMessage(builder, line, libcxx?.[1] ?? builder.type, libcxx ? (libcxx[2] ?? "") : text.slice(what?.[0].length));
    builder.indent = 0;
    return "consumed";
  }
  if (!text.includes(THROWN) && !(builder.lastLine < line.number && /^[\w:' ]*'\s*$/.test(text))) return "ended";
  // Workers that abort together interleave this text.
  builder.type ||= CLASS.exec(text.slice(text.indexOf("'") + 1))?.[0] ?? "";
  builder.messageLine ??= line.number;
  builder.message = [`${THROWN} '${builder.type}'`];
  return "consumed";
}
