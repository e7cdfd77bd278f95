// Anchors are text that is known to start a line. Text before one may be a prefix, and none continues a wrapped line.

/** Starts a line that more lines of the same block follow. */
export const BLOCK_START =
  /(?: {2}\+ Exception Group |Original )?Traceback (?:\(most recent call last\):|of forward)|File "|[╭┌]─|\+-{5,99} Traceback|│ \/|Fatal Python error|Exception i(?:n thread|gnored)|Cell In|(?<!-)-{75}|(?<!_)_{3,99} [Tt]est/;

/** Starts a line that may be the last of a log. */
export const FINAL_LINE_START =
  /(?<![\w.])(?:[a-z_][\w.]{0,80}\.)?(?:[A-Z]\w{0,60})?(?:Error|Exception): |(?:Killed|Terminated|Hangup|Aborted)\s?$|Aborted \(|Segmentation fault|Bus error|Illegal instruction|slurmstepd|srun: |terminate called/;

/** A much faster necessary condition for `FINAL_LINE_START`. */
export const FINAL_LINE_PREFILTER =
  /Error: |Exception: |Killed|Terminated|Hangup|Aborted|n fault|l instruction|Bus error|slurmstepd|srun: |terminate c/;

/** With the traceback triggers, these make the prefilter emit each anchor together with its preceding lines. */
export const ANCHOR_TRIGGERS = [
  'File \\"',
  "Killed",
  "Terminated",
  "Hangup",
  "Aborted",
  "Segmentation fault",
  "Bus error",
  "Illegal instruction",
  "slurmstepd",
  "srun: ",
];
