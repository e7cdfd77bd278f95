/** One entry of a Python stack, as logged. */
export interface Frame {
  /** As logged: it may be relative, or from another machine. */
  path: string;
  line: number;
  name?: string;
  /** The first line of the quoted source, trimmed. */
  source?: string;
  /** What Python's carets underline, as offsets into `source`. */
  carets?: { start: number; end: number };
  /** Set when the frame is in a notebook cell. */
  cell?: { executionCount?: number };
  logLine: number;
}

/** One exception or native abort, with the stack that the log shows for it. */
export interface ParsedException {
  /** The class as printed, such as `torch.OutOfMemoryError`. Empty when the log does not show one. */
  type: string;
  /** May contain line breaks. */
  message: string;
  /** Outermost first. */
  frames: Frame[];
  /** The previous exception in the chain. */
  earlier?: ChainedException;
  /** The members of an exception group. */
  members?: ParsedException[];
  /** The user's forward call, where anomaly mode or Dynamo reports it. It counts before `frames`. */
  forwardFrames?: Frame[];
  /** Where a wrapper says it happened, such as `in DataLoader worker process 0` or `in thread Thread-1`. */
  where?: string;
  /** `ignored` is Python's "Exception ignored in"; `dump` is a faulthandler stack. */
  ending: "raised" | "ignored" | "dump" | "abort";
  /** The line before the header, such as a logger's message. */
  precedingLine?: string;
  /** Only `Type: message` was printed, with no traceback around it, so the program may have handled it. */
  hasNoStack?: boolean;
  /** False when the line with the type and message has not come. */
  complete: boolean;
  processKey: string;
  rank?: number;
  /** Log lines: the first, the one with the type and message, and the last. */
  firstLine: number;
  messageLine: number;
  lastLine: number;
}

export interface ChainedException {
  /** `cause` is `raise … from`; `context` is "During handling"; `wrapped` is a worker's or replica's own traceback. */
  link: "cause" | "context" | "wrapped";
  failure: ParsedException;
}
