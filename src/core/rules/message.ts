import { truncateText } from "../text/text.ts";
import type { MatchContext } from "./rule.ts";

/** Only this many characters at each end are kept. TensorFlow prints the error after a long graph stack. */
const MAX_MESSAGE_END = 6000;
const MIN_SUMMARY_LENGTH = 20;

const messageCache = new WeakMap<MatchContext, string>();

/** Returns the error text with whitespace collapsed, so that patterns match across line wraps. */
export function getMessage(context: MatchContext): string {
  let message = messageCache.get(context);
  if (message === undefined) {
    const { text } = context;
    const long = text.length > 2 * MAX_MESSAGE_END;
    message = (long ? `${text.slice(0, MAX_MESSAGE_END)} ${text.slice(-MAX_MESSAGE_END)}` : text).replace(/\s+/g, " ");
    messageCache.set(context, message);
  }
  return message;
}

/** The location prefixes that TensorFlow, Keras and OpenCV add to a message. */
const PREAMBLES =
  /^(?:\s*(?:\{\{function_node [^{}]{1,300}\}\}|\d root error\(s\) found\.\s+\(0\) [\w ]{1,30}:|Exception encountered when calling (?:[\w.]{1,100}\(\)|layer [^()]{1,100}\(type \w{1,80}\))\.|in user code:|OpenCV\([\w.-]{1,20}\) \S{1,300} error:)){1,4}/;

export function stripPreamble(message: string): string {
  return message.replace(PREAMBLES, "").trim() || message.trim();
}

/** Returns a `match` function that yields the whole message if any of `patterns` matches it. */
export function createMessageMatcher(...patterns: RegExp[]): (context: MatchContext) => string | undefined {
  return (context) => {
    const message = getMessage(context);
    return patterns.some((pattern) => pattern.test(message)) ? message : undefined;
  };
}

/** Returns the groups of the first matching pattern. An unmatched group is an empty string. */
export function captureGroups(text: string, ...patterns: RegExp[]): string[] {
  for (const pattern of patterns) {
    const match = pattern.exec(text);
    if (match) return match.slice(1).map((group: string | undefined) => group ?? "");
  }
  return [];
}

/**
 * Shortens `message` to `maxLength` for a title. It ends at a sentence or clause boundary where one exists, because
 * a truncated instruction ("set `x` to…") is misleading.
 */
export function summarizeMessage(message: string, maxLength: number): string {
  const text = message.replaceAll("`", "'");
  if (text.length <= maxLength) return text;
  const prefix = text.slice(0, maxLength + 1);
  const boundary =
    [...prefix.matchAll(/(?<!\b(?:e\.g|i\.e|vs))[.!?;] /g)].at(-1) ??
    /[,:] (?:please|try|consider|use|set|pass) /i.exec(prefix);
  return boundary && boundary.index >= MIN_SUMMARY_LENGTH
    ? text.slice(0, boundary.index)
    : truncateText(text, maxLength);
}
