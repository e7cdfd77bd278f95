/** Processes whose tracebacks are read at the same time. */
export const MAX_OPEN_PROCESSES = 2048;
export const OVERFLOW_PROCESSES = 16;
/** Characters of output that may be queued behind an unfinished traceback. */
export const MAX_QUEUED_CHARACTERS = 4_000_000;

/** A long stack keeps its two ends. */
export const OUTER_FRAMES = 50;
export const INNER_FRAMES = 250;
export const MAX_SOURCE_LENGTH = 500;

/** A long message keeps its two ends, and only its first lines may be very long. */
export const FIRST_MESSAGE_LINES = 60;
export const LAST_MESSAGE_LINES = 40;
export const LONG_MESSAGE_LINES = 8;
export const MAX_LONG_LINE_LENGTH = 8000;
export const MAX_LINE_LENGTH = 1000;
/** Lines that one message may take. A launcher's summary has six for each rank. */
export const MAX_MESSAGE_LINES = 500;
export const MAX_SUMMARY_LINES = 20_000;

/** Exceptions in one chain or group, and wrappers around one another. */
export const MAX_CHAIN = 32;
export const MAX_DEPTH = 6;

/** Consecutive unrelated lines that a traceback tolerates: after a header, without one, and after its message. */
export const MAX_SKIPPED_IN_STACK = 200;
export const MAX_SKIPPED_WITHOUT_HEADER = 8;
export const MAX_SKIPPED_AFTER_MESSAGE = 20;

/** Timeouts of an idle traceback, in lines from other processes. Each open process extends them. */
export const STACK_TIMEOUT_LINES = 1000;
export const MESSAGE_TIMEOUT_LINES = 40;
export const TIMEOUT_LINES_PER_PROCESS = 16;

/** Ranks that fail together print within a few lines of each other. Their distinct lines are remembered. */
export const MAX_INTERLEAVING_GAP = 8;
export const MAX_INTERLEAVED_LINES = 2000;

/** Lines from anomaly mode's forward call to the exception that it belongs to. */
export const MAX_FORWARD_DISTANCE = 1000;

export const LIMIT_WARNINGS = {
  processes: `More than ${MAX_OPEN_PROCESSES} processes wrote tracebacks at once, so the frames of the others were not read.`,
  frames: `A traceback had more than ${OUTER_FRAMES + INNER_FRAMES} frames, so those in the middle were left out.`,
  message: "An exception's message was very long, so part of it was left out.",
  chain: `A chain or group had more than ${MAX_CHAIN} exceptions, so those in the middle were left out.`,
};
