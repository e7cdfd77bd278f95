import { isLibraryPath } from "../workspace/library-paths.ts";
import { createUnionPattern } from "../text/patterns.ts";
import type { Line } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { getExceptionChain, MIN_PROGRESS_COUNT, type FailureOccurrence } from "./occurrence.ts";
import { MAX_SCANNED_LENGTH, SAMPLE_LABEL, findProgressMarker } from "./progress-markers.ts";

/**
 * Whether an error's text is data that the program printed. Unless it is `certain`, it needs `isConfirmedQuotation`.
 * Until then, a `likely` one is a warning while the run continues. A `possible` one is an error, because a real crash
 * directly after a printed sample looks the same. So is an `introduced` one, to which the sample's own text refers.
 */
export type Quotation = NonNullable<FailureOccurrence["quotation"]>;

const FENCE = /^\s{0,8}(?:```|~~~)[\w-]{0,20}\s{0,8}$/;
const HEADING = /(?::|""")$/;
const STRING_START = /(?:[:=] ?[[(]{0,3}|\[)["']/;
const DATA_FIELD =
  /\b(?:prompt|question|answer|completion|response|instruction|input|text|sample|example|prediction|generat(?:ed|ion)|content|query|chosen|rejected|observation|body)\w{0,12}(?: #?\d{1,9})?["']?(?: of [\w ]{1,30})? ?[:=] ?[[({]{0,3}["']/i;
const ERROR_FIELD = /\b(?:(?:std)?err(?:or)?|exc\w{0,8}|traceback|stack\w{0,8}|msg|reason|details?)["']?[:=] ?b?["'[]/i;
const ERROR_WORD =
  /error|exception|fail|fatal|critical|caught|could not|memory|assert|kill|signal|fault|timed? ?out|\bnan\b|^Process /i;
const LOGGED_ERROR = /\b(?:ERROR|CRITICAL|[Cc]ould not)\b|^(?:Error|Exception|Process) /;
const LIST_ITEM = /^[\s│|├└─]{0,40}[-*•] /;
const YAML_ENTRY = /^[\s│├└─-]{0,40}[a-z_]{1,60}:(?: |$)/;
const PATTERN_KEY =
  /(?:^|\s)[\w.-]{0,60}(?:retry_|retri(?:ab|es)|pattern|regex|ignore_|match|marker|keyword|substring|_on\b|_errors|oom_m)\w{0,30} {0,40}(?:\.{3}|[:=|│])/i;
const SANDBOX_LABEL =
  /\[(?:sandbox|verifier|grader|judge|tool)[^\]]{0,30}\]|(?:^|\s)(?:sandbox|reward|verifier|grader|judge|execution|tool)\b.{1,30}(?:stderr|stdout|output|result):/i;
const GENERATED_PATH =
  /^<(?:string|stdin|generated\w{0,20}|solution|sandbox|code)>$|[\\/]tmp\w{6,12}(?:[\\/]\w{1,40})?\.py$|\bsolution\.py$/;

/** An interactive session or `python -c`, which a training script does not start from. */
const INTERACTIVE_PATH = /^<(?:string|stdin|console|python-input-\d{1,6})>$/;
/** A sample's author refers to the error on the next line: `I get this error:`. */
const INTRODUCTION =
  /\b(?:I|[Mm]y|[Yy]our?|[Hh]ere is)\b.{1,80}\b(?:error|traceback|crash|fail|dies|gets?|got|see|throws|raises).{0,60}(?::|\bwith|\bthis)$/;
/** As `INTRODUCTION`, but only on the label's line, since programs print `Caught the following exception:` too. */
const REFERENCE = /\b(?:this|following) (?:\w{1,20} )?(?:error|traceback|exception|stack trace|crash)[.:?]?$/;
/** Wording that discusses an error and does not report one. */
const EXPLANATION = createUnionPattern([
  /\b(?:means?|happens|occurs|appears in|indicates|explains?|describes?|usually|typically|commonly|tells you)\b/,
  /\b(?:(?:ask|talk|learn)(?:s|ed)? about|is an? (?:common|typical|frequent)|is (?:what|raised when|thrown when))\b/,
  /\b(?:[Ww]hen you|I(?:'m| am| get| got| keep| see)|[Mm]y \w)|\b(?:What|Why|How|Can|Any)\b.{1,100}\?$/,
]);
const ERROR_REPORT = /^\s*[\w.]{0,60}(?:Error|Exception):|ERROR|WARN|\b(?:[Ff]ailed|[Cc]aught|[Ff]atal)\b|\d ?[KMG]i?B/;

/** Classifies the error of `occurrence`. `lines` are the log lines before it and its own. */
export function findQuotation(
  { firstLine, line, failure }: FailureOccurrence,
  lines: readonly Line[],
): Quotation | undefined {
  const ownTexts = lines.filter(({ number }) => number === firstLine).map(({ text }) => text);
  const ownText = ownTexts[0]?.slice(0, MAX_SCANNED_LENGTH) ?? "";
  const earlierTexts = lines
    .filter(({ number, text }) => number < firstLine && text.trim() !== "")
    .map(({ text }) => text.slice(0, MAX_SCANNED_LENGTH).trimEnd());
  const previousText = earlierTexts.at(-1) ?? "";
  const quotation = findStringQuotation(ownTexts) ?? (line && findConfigQuotation(ownText, previousText));
  if (quotation) return quotation;
  if (line && startsWithLabel(ownText, SAMPLE_LABEL)) return "certain";
  const isProse = line && EXPLANATION.test(ownText) && !ERROR_REPORT.test(ownText) && !findProgressMarker(ownText);
  if (isProse) return "possible";

  const isTopLevel = failure?.frames[0]?.name === "<module>" && failure.rank === undefined;
  const hasSandboxLabel = [ownText, previousText].some((text) => SANDBOX_LABEL.test(text));
  if (failure && getExceptionChain(failure).some(isInGeneratedCode)) return hasSandboxLabel ? "certain" : "likely";
  if (hasSandboxLabel && (isTopLevel || line)) return "likely";

  const progressIndex = earlierTexts.findLastIndex(
    (text) => findProgressMarker(text) === "progress" && !SAMPLE_LABEL.test(text),
  );
  const block = earlierTexts.slice(progressIndex + 1);
  const hasLabel = [...block, ownText].some((text) => startsWithLabel(text, SAMPLE_LABEL));
  const isFenced = block.filter((text) => FENCE.test(text)).length % 2 === 1;
  // An odd count can also end in a closing fence, whose opening fence is before `lines`.
  const opensFence = isFenced && FENCE.test(previousText) && /[:.?]$/.test(earlierTexts.at(-2) ?? "");
  if (opensFence && (hasLabel || progressIndex >= 0)) return "certain";
  if (isFenced) return "possible";
  const followsLabel = startsWithLabel(previousText, SAMPLE_LABEL);
  // A crash always has a stack, so an exception line directly under a label is the sample's text.
  const isUnderLabel =
    followsLabel && (REFERENCE.test(previousText) || (failure?.hasNoStack && HEADING.test(previousText)));
  const isIntroduced =
    isUnderLabel || (hasLabel && INTRODUCTION.test(previousText) && !LOGGED_ERROR.test(previousText));
  if (isIntroduced && !isInThread(failure)) return "introduced";
  if (failure && INTERACTIVE_PATH.test(failure.frames[0]?.path ?? "") && !isBootstrap(failure)) return "possible";
  // Within a sample, prose may introduce the traceback as an error.
  const reportPattern = hasLabel && isTopLevel ? LOGGED_ERROR : ERROR_WORD;
  if (reportPattern.test(previousText) && !followsLabel) return undefined;
  // A handler that logs an exception also lets the run continue, so an inner traceback needs more evidence.
  const hasHeading = block.length > 0 && HEADING.test(previousText);
  const isPossible = isTopLevel
    ? hasLabel || (hasHeading && progressIndex >= 0)
    : hasLabel && (hasHeading || failure?.hasNoStack);
  return isPossible ? "possible" : undefined;
}

/** Returns true if the program continued after a possible quotation, which a real crash would have prevented. */
export function isConfirmedQuotation(occurrence: FailureOccurrence, exitCode?: number): boolean {
  const { quotation, progressBefore, progressAfter, hasSampleAfter, trackedToLine, failure, lastLine } = occurrence;
  if (!quotation) return false;
  if (hasSampleAfter || progressAfter.length >= (exitCode ? MIN_PROGRESS_COUNT : 1)) return true;
  // Status 0 alone confirms nothing, since `| tee` hides a crash's status.
  const isWithinRun = progressBefore.length > 0 && trackedToLine > (failure?.lastLine ?? lastLine);
  return exitCode === 0 && (quotation === "introduced" || (quotation === "likely" && isWithinRun));
}

/** Returns true if `failure` is from generated code, and directly follows a sandbox's label. */
export function isSandboxOutput(failure: ParsedException | undefined): boolean {
  const label = failure?.precedingLine?.slice(0, MAX_SCANNED_LENGTH) ?? "";
  return failure !== undefined && SANDBOX_LABEL.test(label) && getExceptionChain(failure).some(isInGeneratedCode);
}

/** Returns true if `occurrence` may be a quotation in a run that exited with status 0. Only its files can tell. */
export function isUnverifiedTraceback({ failure, quotation, progressAfter, ranks }: FailureOccurrence): boolean {
  if (!failure || ranks.size > 0 || isInThread(failure) || isBootstrap(failure)) return false;
  return quotation !== undefined || progressAfter.length > 0;
}

function isInThread(failure: ParsedException | undefined): boolean {
  return failure?.frames[0]?.name?.startsWith("_bootstrap") === true;
}

/** Spawned workers and build backends start from `python -c`. */
function isBootstrap({ frames }: ParsedException): boolean {
  return frames.some(({ name, path }) => /spawn_main|setuptools|threading\.py/.test(`${name} ${path}`));
}

/** Returns true if `text` contains `label`, with no report of an error or progress bar up to its end. */
function startsWithLabel(text: string, label: RegExp): boolean {
  const match = label.exec(text);
  return match !== null && !ERROR_WORD.test(text.slice(0, match.index + match[0].length)) && !text.includes("%|");
}

/** `texts` are the parts of one log line, which is split at escaped line breaks. */
function findStringQuotation(texts: readonly string[]): Quotation | undefined {
  const start = texts[0]?.slice(0, MAX_SCANNED_LENGTH) ?? "";
  if (ERROR_FIELD.test(start)) return undefined;
  const isSplit = texts.length > 1;
  if (startsWithLabel(start, DATA_FIELD) && (isSplit || /["'][\])}.,]{0,4}$/.test(texts[0]?.slice(-10) ?? "")))
    return "certain";
  return isSplit && startsWithLabel(start, STRING_START) ? "likely" : undefined;
}

/** A configured pattern is a fragment of a message, without the sizes or ids of a real error. */
function findConfigQuotation(text: string, previousText: string): Quotation | undefined {
  const keyIndex = text.search(PATTERN_KEY);
  if (/\d/.test(text.slice(Math.max(0, keyIndex)))) return undefined;
  if (keyIndex >= 0 && !ERROR_WORD.test(text.slice(0, keyIndex))) return "certain";
  if (!LIST_ITEM.test(previousText) && !YAML_ENTRY.test(previousText)) return undefined;
  if (LIST_ITEM.test(text)) return "certain";
  return text.startsWith(" ") && YAML_ENTRY.test(text) ? "likely" : undefined;
}

/** The exception came from code that the program executed from a string or a temporary file. */
function isInGeneratedCode(failure: ParsedException): boolean {
  const { frames } = failure;
  // Libraries generate code too.
  const innermostIndex = frames.findLastIndex(({ path }) => GENERATED_PATH.test(path) || !isLibraryPath(path));
  const { path = "", name = "" } = frames[innermostIndex] ?? {};
  const isEntry = name === "<module>" || (path.startsWith("<") && !name.startsWith("__"));
  return GENERATED_PATH.test(path) && isEntry && !isBootstrap(failure);
}
