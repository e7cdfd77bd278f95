import { isCustomRule } from "../rules/custom-rule.ts";
import type { Line, ReadLineHistory } from "../log/stream/line.ts";
import type { ParsedException } from "../log/traceback/exception.ts";
import { removeProbeFrames } from "../log/traceback/probe-frames.ts";
import { endsCommand } from "./error-confidence.ts";
import { classifyLine } from "./classified-failure.ts";
import { computeExceptionFingerprint, getFirstMessageLine, computeLineFingerprint } from "./fingerprint.ts";
import { RecoveryTracker } from "./recovery-tracker.ts";
import { isFileHeader, parseRankFromPath } from "./log-groups.ts";
import { NanDetector } from "./nan-detector.ts";
import { parsePromptCommand } from "./prompt.ts";
import { isQuoted, parseReportedError } from "./reported-error.ts";
import { RestartDetector } from "./restart-detector.ts";
import type { LogSegment } from "./segment.ts";
import { SegmentFailures, type SegmentStart } from "./segment-failures.ts";
import { formatException, type FailureOccurrence } from "./occurrence.ts";
import { CTRL_C } from "./progress-markers.ts";
import type { CompiledRuleSet } from "./rule-set.ts";

export const MAX_RUN_COUNT = 20;
export const MAX_MEMBER_COUNT = 8;
const MAX_HARMLESS_COUNT = 500;
const MAX_SCANNED_MESSAGE_LINES = 50;

/** Splits a stream into runs, and adds each line and exception to its run's segment. */
export class RunSplitter {
  ruleSet: CompiledRuleSet;
  private readonly readLineHistory: ReadLineHistory;
  earlier: LogSegment[] = [];
  current: LogSegment;
  hasDroppedRuns = false;
  hasDroppedMembers = false;
  recoveryTracker = new RecoveryTracker();
  private restartDetector = new RestartDetector(1);
  /** Fingerprints of lines that contain a trigger but no failure, such as `Test Error: 0.12` on every step. */
  private harmlessFingerprints = new Set<string>();

  constructor(ruleSet: CompiledRuleSet, readLineHistory: ReadLineHistory) {
    this.ruleSet = ruleSet;
    this.readLineHistory = readLineHistory;
    this.current = this.createSegment({ index: 0, logLine: 1 });
  }

  get needsEveryLine(): boolean {
    return (
      this.recoveryTracker.needsEveryLine ||
      this.current.nanDetector.needsEveryLine ||
      this.restartDetector.needsEveryLine
    );
  }

  setRuleSet(ruleSet: CompiledRuleSet): void {
    this.ruleSet = ruleSet;
    this.harmlessFingerprints.clear();
  }

  /** Receives each line that passed the prefilter, before the traceback parser does. */
  observeLine(line: Line): void {
    this.recoveryTracker.observeLine(line);
    this.restartDetector.observeLine(line);
  }

  pushLine(line: Line): void {
    if (this.ruleSet.boundary.test(line.text)) {
      const command = parsePromptCommand(line);
      if (command !== undefined) return this.startRun(line.number, command);
      if (isFileHeader(line.text)) return this.startFile(line);
    }
    if (!this.current.failures.spansFiles && this.restartDetector.startsRun(line)) {
      this.startRun(line.number, undefined);
      this.restartDetector.startsRun(line);
    }
    const hasNan = this.ruleSet.nan.test(line.text);
    if (hasNan || this.current.nanDetector.needsEveryLine) this.current.nanDetector.readLine(line, hasNan);
    this.addStandaloneLine(line);
  }

  pushException(exception: ParsedException): void {
    const failure = removeProbeFrames(exception);
    this.hasDroppedMembers ||= (failure.members?.length ?? 0) > MAX_MEMBER_COUNT;
    // The members of a group failed independently of each other.
    const parts =
      failure.members?.slice(0, MAX_MEMBER_COUNT).map((member) => ({ ...failure, members: [member] })) ?? [];
    for (const part of parts.length > 1 ? parts : [failure]) {
      const { hasNoStack, messageLine: number, processKey, rank } = part;
      // An exception line without a traceback may be the program's own output, so it is classified as a line.
      const line = hasNoStack ? { text: getFirstMessageLine(part), number, processKey, rank } : undefined;
      const key = line ? computeLineFingerprint(line.text) : computeExceptionFingerprint(part.members?.[0] ?? part);
      const { failures } = this.current;
      if (!failures.occurrences.has(key)) this.collectContextLines(part);
      const occurrence = failures.addOccurrence(key, { line, failure: part }, this.mayBeQuoted(formatException(part)));
      // A dump has its message first, and a bar that is redrawn among its stacks is no progress.
      this.recoveryTracker.trackOccurrence(occurrence, part.ending === "dump" ? part.lastLine : number);
      if (endsCommand(part) && !occurrence.quotation) this.restartDetector.commandFailure = occurrence;
      // Ctrl-C has no message. LSF sends it too, and then says why.
      if (part.type === "KeyboardInterrupt")
        this.addStandaloneLine({ text: part.message.trim(), number: part.lastLine, processKey });
    }
  }

  /** An exit `code` that encodes a signal is evidence, like a launcher's report of that signal. */
  addExitCode(code: number): void {
    const [last] = this.readLineHistory(Infinity, 1);
    if (last && code === 130 && CTRL_C.test(last.text))
      this.current.failures.addOccurrence("^C", { line: last }).isInterrupt = true;
    const text = `The process ended with exit code ${code}`;
    this.addStandaloneLine({ text, number: last?.number ?? 1, processKey: "" });
  }

  /** Returns a copy to which pending text can be added. Earlier segments no longer change, so they are shared. */
  clone(): RunSplitter {
    const clone = Object.assign(new RunSplitter(this.ruleSet, this.readLineHistory), this);
    const clones = new Map<FailureOccurrence, FailureOccurrence>();
    clone.earlier = [...this.earlier];
    clone.current = { failures: this.current.failures.clone(clones), nanDetector: this.current.nanDetector.clone() };
    clone.harmlessFingerprints = new Set();
    clone.recoveryTracker = this.recoveryTracker.clone(clones);
    clone.restartDetector = this.restartDetector.clone(clones);
    return clone;
  }

  private addStandaloneLine(line: Line): void {
    const { rules, failure, interrupt, contextLine } = this.ruleSet;
    const triggerMatch = failure.exec(line.text);
    if (!triggerMatch) return;
    const { failures } = this.current;
    const key = computeLineFingerprint(line.text);
    if (this.harmlessFingerprints.has(key)) return;
    if (interrupt.test(line.text)) {
      failures.addOccurrence(key, { line }).isInterrupt = true;
      return;
    }
    if (failures.occurrences.has(key) && !failures.occurrences.get(key)?.quotation)
      return this.recoveryTracker.trackOccurrence(failures.addOccurrence(key, { line }), line.number);
    const isQuotedText = isQuoted(line.text, triggerMatch.index);
    if (!isQuotedText && contextLine.test(line.text)) failures.addContextLine(key, line);
    const reported = isQuotedText ? undefined : parseReportedError(line);
    if (classifyLine(line, reported, failures.contextLines, isQuotedText ? rules.filter(isCustomRule) : rules)) {
      const occurrence = failures.addOccurrence(key, { line, failure: reported }, this.mayBeQuoted(line.text));
      return this.recoveryTracker.trackOccurrence(occurrence, line.number);
    }
    if (this.harmlessFingerprints.size >= MAX_HARMLESS_COUNT) this.harmlessFingerprints.clear();
    this.harmlessFingerprints.add(key);
  }

  /** A custom rule also applies to quoted text. */
  private mayBeQuoted(text: string): boolean {
    return !this.ruleSet.rules.some(
      (rule) => isCustomRule(rule) && rule.match({ text, logLine: 0, outer: [], contextLines: [] }),
    );
  }

  /** Native output directly after an exception is parsed as part of its message. */
  private collectContextLines({ message, messageLine, processKey }: ParsedException): void {
    for (const [offset, text] of message.split("\n", MAX_SCANNED_MESSAGE_LINES).entries()) {
      if (offset === 0 || !this.ruleSet.contextLine.test(text)) continue;
      const line = { text, number: messageLine + offset, processKey };
      this.current.failures.addContextLine(computeLineFingerprint(text), line);
    }
  }

  private startFile({ text, number }: Line): void {
    const { failures } = this.current;
    this.recoveryTracker.stopTracking(number, failures.occurrences.values());
    failures.spansFiles ||= failures.occurrences.size > 0;
    failures.fileRank = parseRankFromPath(text);
  }

  private startRun(logLine: number, command: string | undefined): void {
    const { start, occurrences } = this.current.failures;
    this.recoveryTracker.stopTracking(logLine, occurrences.values());
    // The output before the first prompt is a separate run only if it failed.
    const isPreamble = start.index === 0 && start.command === undefined && isEmptySegment(this.current);
    if (!isPreamble && this.earlier.push(this.current) >= MAX_RUN_COUNT) {
      const emptyIndex = this.earlier.findIndex(isEmptySegment);
      this.earlier.splice(Math.max(0, emptyIndex), 1);
      this.hasDroppedRuns ||= emptyIndex === -1;
    }
    const index = isPreamble ? 0 : start.index + 1;
    this.current = this.createSegment(command === undefined ? { index, logLine } : { index, logLine, command });
    this.restartDetector = new RestartDetector(logLine);
    this.harmlessFingerprints.clear();
  }

  private createSegment(start: SegmentStart): LogSegment {
    return {
      failures: new SegmentFailures(start, this.readLineHistory),
      nanDetector: new NanDetector(this.readLineHistory, start.logLine),
    };
  }
}

function isEmptySegment({ failures, nanDetector }: LogSegment): boolean {
  return failures.occurrences.size === 0 && !nanDetector.needsEveryLine;
}
