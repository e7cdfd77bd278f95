import type { ReadLineHistory } from "../stream/line.ts";

/** What the output before a failure shows of the run's progress. All of it is untrusted log text. */
export interface LoggedProgress {
  /** Oldest first. */
  saves: LoggedSave[];
  /** The highest step and epoch in the last lines. */
  step?: number;
  epoch?: number;
  /** The part of the whole run that is done, from 0 to 1, where the last lines state a total. */
  completedFraction?: number;
  /** The last lines contain a loss, a step or an epoch. */
  hasTrained: boolean;
}

export interface LoggedSave {
  path: string;
  step?: number;
  epoch?: number;
  /** The line was printed after the write ("Saved"), not before it ("Saving"). */
  isFinished: boolean;
}

const MAX_SAVE_COUNT = 12;
const PROGRESS_LINE_COUNT = 200;
const MAX_LINE_LENGTH = 600;

const SAVE_LINE = /\b(?:[Ss]av(?:ed|ing)|SAV(?:ED|ING)|[Ww]r(?:ote|itten))\b/;
const SAVE_SUBJECT = /checkpoint|ckpt|snapshot|model|state|weights|\.pth?\b/i;
/** Files that are only a part of a checkpoint directory, or that contain no training state. */
const OTHER_SUBJECT =
  /\b(?:config\w*|tokenizer|tokens|processor|predictions?|features|embeddings|cache|plot) (?:\w+ )?(?:saved|to)\b/i;
export const CHECKPOINT_FILE = /\.(?:pth?|ckpt|safetensors|bin|pth\.tar)$/;
const STEP = /(?<![a-z])(?:step|iter(?:ation)?)(?:\(train\))?["']?[ :=_[-]{0,6}(\d{1,12})/i;
const EPOCH = /(?<![a-z])epoch(?:\(train\))?["']?[ :=_['-]{0,6}(\d{1,9}(?:\.\d{1,20})?)/i;
/** A tqdm bar without a description, as Transformers' `Trainer` draws it. */
const STEP_BAR = /^ {0,3}\d{1,3}%\|[^|]{0,300}\| (\d{1,12})\//;
const BAR_OF_TOTAL = /^ {0,3}\d{1,3}%\|[^|]{0,300}\| (\d{1,12})\/(\d{1,12})/;
const STEP_OF_TOTAL =
  /(?<![a-z])(?:step|iter(?:ation)?)(?:\(train\))?[ :=[]{0,9}(\d{1,12}) ?(?:\/|of) {0,9}(\d{1,12})/i;
const EPOCH_OF_TOTAL = /(?<![a-z])epoch[ :=[]{0,9}(\d{1,9}) ?(?:\/|of) {0,9}(\d{1,9})/i;

/**
 * Reads the lines from `firstLine` up to `failureLine` back from the line history. It runs only when a failure is
 * found, so save messages need no trigger and healthy output stays undecoded.
 */
export function readLoggedProgress(
  recall: ReadLineHistory,
  firstLine: number,
  failureLine: number,
): LoggedProgress | undefined {
  const readLines = (count: number, pattern?: RegExp): string[] =>
    recall(failureLine, count, pattern, firstLine).map(({ text }) => text.slice(0, MAX_LINE_LENGTH));
  const saves = readLines(MAX_SAVE_COUNT, SAVE_LINE).flatMap((text) => parseSave(text) ?? []);
  // A printed configuration has keys such as `epoch: 100`, but no second number on the line.
  const lines = readLines(PROGRESS_LINE_COUNT).filter((text) => /loss\W{1,4}\d|\d\/\d|acc\w{0,5}\W{1,4}\d/i.test(text));
  const step = findMaximum(lines.map((text) => parseNumber(STEP_BAR, text) ?? parseNumber(STEP, text)));
  const epoch = findMaximum(lines.map((text) => parseNumber(EPOCH, text)));
  const hasTrained = Boolean(step) || epoch !== undefined || lines.some((text) => /loss\W{1,4}\d/i.test(text));
  if (!hasTrained && saves.length === 0) return undefined;
  const completedFraction = computeCompletedFraction(lines, epoch !== undefined);
  return {
    saves,
    hasTrained,
    ...(step !== undefined && { step }),
    ...(epoch !== undefined && { epoch }),
    ...(completedFraction !== undefined && { completedFraction }),
  };
}

/** Where the log has epochs, a step's total may be that of one epoch, so only the epoch's total is used. */
function computeCompletedFraction(lines: string[], hasEpochs: boolean): number | undefined {
  const findPosition = (pattern: RegExp): number[] | undefined =>
    lines.map((text) => pattern.exec(text)?.slice(1).map(Number)).findLast(Boolean);
  const [count = 0, total = 0] =
    (hasEpochs ? findPosition(EPOCH_OF_TOTAL) : (findPosition(STEP_OF_TOTAL) ?? findPosition(BAR_OF_TOTAL))) ?? [];
  if (total === 0 || count > total) return undefined;
  // The last epoch that is printed may have only started.
  return (hasEpochs ? Math.max(0.5, count - 0.5) : count) / total;
}

/** Returns the step and the epoch that a log line or a file name states. */
export function parsePosition(text: string): { step?: number; epoch?: number } {
  const [step, epoch] = [parseNumber(STEP, text), parseNumber(EPOCH, text)];
  return { ...(step !== undefined && { step }), ...(epoch !== undefined && { epoch }) };
}

function parseSave(text: string): LoggedSave | undefined {
  if (!SAVE_SUBJECT.test(text) || OTHER_SUBJECT.test(text) || /\b(?:not|error|failed)\b/i.test(text)) return undefined;
  const words = text.split(/[\s"'`()<>,]+/).map((word) => word.replace(/[.:;!]$/, ""));
  const paths = words.filter(
    (word, index) =>
      /^[\w./\\][\w./\\:=@+-]*$/.test(word) &&
      (CHECKPOINT_FILE.test(word) || (/^(?:to|in|at)$/.test(words[index - 1] ?? "") && /[/\\]|[_-]\d/.test(word))),
  );
  const path = paths.at(-1);
  if (path === undefined) return undefined;
  return { path, ...parsePosition(text), isFinished: !/saving|will be/i.test(text) };
}

function parseNumber(pattern: RegExp, text: string): number | undefined {
  const digits = pattern.exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function findMaximum(values: (number | undefined)[]): number | undefined {
  const numbers = values.filter((value) => value !== undefined);
  return numbers.length > 0 ? Math.max(...numbers) : undefined;
}
