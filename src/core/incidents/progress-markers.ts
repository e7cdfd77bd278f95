import { createUnionPattern } from "../text/patterns.ts";

/** Training or evaluation advanced: a finite loss, a numbered step or epoch, a progress bar, or completion. */
const PROGRESS =
  /loss\w{0,20}["']?[ :=]{1,12}-?\d|\b(?:epoch|step|iter|iteration)["']?[ :=[(]{1,6}\d|\bbatch[ :=[(]{1,6}\d.{0,80}\d\.\d|\b[1-9]\d{0,8}\/\d{1,9} (?:\[|━)|\b(?:training|evaluation) (?:is )?(?:complete|finished|done)|\b(?:finished|done) training|\brewards?(?:\/mean)?["']? ?[:=] ?-?\d|\bSuccessfully installed /i;

/** The program announces a retry or a fallback. */
const RETRY =
  /\b(?:retr(?:y|ying|ies)|trying (?:again|with|a|batch)|using batch.size|try again with|fall(?:ing|s|-)? ?back|skip(?:ping|ped)?|reducing|halving|decreasing|lowering|recover(?:ing)?|ignoring|continuing|switching to|defaulting to|using (?:the )?(?:cpu|default)|to cpu|restarting|will (?:use|not be|be disabled)|won't convert|not a failure|disabling|proceeding)\b/i;

// Advice inside PyTorch's own messages, and loss scaling, which skips steps in every healthy run.
const NOT_A_RETRY = /You can suppress|OVERFLOW!|[Oo]verflow detected|radient overflow|skipping build step/;

const FRAMEWORK =
  /torch|tensorflow|keras|\bjax|flax|lightning|transformers|diffusers|deepspeed|accelerate|paddle|mxnet|cupy|ultralytics|detectron|mmcv|mmengine|fairseq|\bcuda|\bepoch\b|\bloss\b/i;

/** A search for a batch size, a learning rate or hyperparameters has its result, or a test suite has passed. */
const SEARCH_RESULT = createUnionPattern([
  /\b(?:[Mm]ax(?:imum|imal)?|[Ll]argest|[Bb]est|[Oo]ptimal|[Ss]elected|[Cc]hosen|[Ff]ound|[Ss]uggested)(?: [a-z]{1,12}){0,2} (?:(?:micro.?)?batch(?:.size)?|bs)\b[a-z :=]{1,24}[1-9]/,
  /\b(?:[Bb]est|[Oo]ptimal|[Ss]uggested) (?:learning[ _-]rate|lr|LR)\b[a-z :=]{1,24}\d|\bLR suggestion/,
  /\b(?:LR|[Ll]r|[Ll]earning.rate|[Bb]atch.size) (?:finder|search|range test) (?:stopped|finished|done|complete)/,
  /Finished batch size finder|Learning rate set to \d|Stopping early, the loss has diverged|[Ss]teepest gradient|SuggestedLRs\(/,
  /\b[Tt]rial #?\w{1,40} finished with value:? -?\d|^Study statistics|\b[Bb]est: (?:batch.size|bs|lr)[ =]\d/,
  /\bBest (?:trial|(?:hyper)?param(?:eter)?s|config)(?: is| found)?(?::| #?\d)(?!.{1,80}\b(?:nan|None)\b)/,
  /^(?:={1,200} )?\d{1,9} passed(?!.{1,200}\b(?:failed|errors?)\b).{0,100} in \d/,
]);

const PRUNED_TRIAL = /\b[Tt]rial #?\w{1,40}:? (?:was )?pruned|\b[Pp]run(?:ed|ing) trial\b/;

/** A search announces itself or its next attempt. */
export const SEARCH_ATTEMPT =
  /\b(?:trying|testing|probing|searching|finding)\b.{1,30}\b(?:batch.?size|bs)\b|auto.?batch|batch.size (?:finder|search)|\btrial #?\d/i;

/** One size that a search tried, such as `batch 128` or `bs=128`. */
export const PROBED_SIZE = /\b(?:batch(?:.?size)?|bs|seq(?:uence)?.len(?:gth)?)[ :=]{1,3}\d{1,9}\b/i;
const PROBE_PASSED = /\b(?:ok|fits?|succe(?:ss|eded)|passed|works)\b|✓/i;

/** The label of a printed prompt, generation or data sample. */
export const SAMPLE_LABEL = createUnionPattern(
  [
    /(?:^|(?:[\]>|:*=#]|[- ]-) {0,4}|["']|INFO )(?:(?:model|sample|gold) )?(?:prompt|question|answer|completion|response|instruction|sample|example|generated|generation|decoded|prediction|reference|user|human|assistant|rollout|observation|model output|inputs)(?: (?:text|output|sample))?(?:[ _]#?\d{1,9}(?:\/\d{1,9})?| ?[[(][^\])]{1,30}[\])]| (?:at|for) \w{1,10} \d{1,9})?\*{0,2}(?::|\]| [-=]{3})/,
    /^[QA]: |<\|(?:im_start|user|assistant)\|>|\[\/?INST\]|<\/?(?:s|think|answer|tool_response)>/,
  ],
  "i",
);

export type ProgressMarker = "progress" | "retry" | "searchResult";

export const MAX_SCANNED_LENGTH = 1000;

export function findProgressMarker(line: string): ProgressMarker | undefined {
  const text = line.slice(0, MAX_SCANNED_LENGTH);
  if (isSearchResult(text)) return "searchResult";
  if (isRetry(text)) return "retry";
  // An error that names its step shows no progress.
  return PROGRESS.test(text) &&
    !/[a-z]Error|ERROR|Exception|\b(?:[Ee]rror (?:in|at|on)|error:|failed)|[=: ]nan\b|^wandb: /.test(text)
    ? "progress"
    : undefined;
}

export function isRetry(text: string): boolean {
  return RETRY.test(text) && !NOT_A_RETRY.test(text);
}

export function isSearchResult(text: string): boolean {
  return (
    (SEARCH_RESULT.test(text) && !/Error|loss[ :=]{1,3}nan/.test(text)) ||
    isPassedProbe(text) ||
    PRUNED_TRIAL.test(text)
  );
}

export function isPassedProbe(text: string): boolean {
  return PROBED_SIZE.test(text) && PROBE_PASSED.test(text) && !/\bnot\b|n't|fail|loss/i.test(text);
}

export function mentionsFramework(text: string): boolean {
  return FRAMEWORK.test(text);
}

/** A terminal's echo of Ctrl-C. */
export const CTRL_C = /(?<!\^)\^C/;
