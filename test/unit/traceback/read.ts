import { TracebackReader } from "../../../src/core/log/traceback/reader.ts";

/** `@name text` sets the process key of a line. */
export function createLines(log) {
  return log.split("\n").map((text, index) => {
    const [prefix = "", processKey = ""] = /^@(\w+) /.exec(text) ?? [];
    return { text: text.slice(prefix.length), number: index + 1, processKey: processKey };
  });
}

export function startReader() {
  const failures = [];
  const lines = [];
  const reader = new TracebackReader({
    pushException: (failure) => failures.push(failure),
    pushLine: (line) => lines.push(line),
  });
  return { reader, failures, lines };
}

export function readLog(log) {
  const { reader, failures, lines } = startReader();
  for (const line of createLines(log)) reader.push(line);
  reader.end();
  return {
    failures,
    others: lines.map((line) => line.text).filter((text) => text.trim()),
    dropped: reader.limitWarnings,
  };
}

/** A chain in one line, the first raised first: `Type file:line` for each, with the links between. */
export function formatChain(failure) {
  const last = failure.forwardFrames?.at(-1) ?? failure.frames.at(-1);
  const location = last ? ` ${last.path.split(/[\\/]/).at(-1)}:${last.line}` : "";
  const members = failure.members ? ` [${failure.members.map(formatChain).join(", ")}]` : "";
  const own = `${failure.ending === "raised" ? "" : `(${failure.ending}) `}${failure.type || "?"}${location}${members}`;
  return failure.earlier ? `${formatChain(failure.earlier.failure)} <${failure.earlier.link}> ${own}` : own;
}
