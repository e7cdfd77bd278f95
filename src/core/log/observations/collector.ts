import { escapeRegExp } from "../../text/text.ts";
import type { Line } from "../stream/line.ts";
import { COMMAND_EXTRACTOR, EXTRACTORS } from "./extractors.ts";
import type { Observation } from "./observation.ts";

const MAX_OBSERVATION_COUNT = 400;
const MAX_VALUE_LENGTH = 4096;
const MAX_LINE_LENGTH = 32 * 1024;
/** Matching lines that are read per run. A run that prints a trigger on every step is not decoded beyond this count. */
const MAX_LINE_COUNT = 500;
const TRACEBACK_HEADER = "Traceback (most recent call last)";

const ALL_TRIGGERS = [TRACEBACK_HEADER, ...EXTRACTORS.flatMap(({ triggers }) => triggers)];
const RESET_TRIGGERS = [TRACEBACK_HEADER, ...COMMAND_EXTRACTOR.triggers];
const TRIGGER_PATTERN = new RegExp(ALL_TRIGGERS.map(escapeRegExp).join("|"));

export const OBSERVATION_LIMIT_WARNING =
  "The run printed too many parameter values to read them all, so a fix may be based on an outdated value.";

/** Collects the observations of one stream. An echoed command or a traceback resets its line limit. */
export class ObservationCollector {
  private readonly observations: Observation[] = [];
  private readonly seenKeys = new Set<string>();
  private lineCount = 0;
  /** The latest log lines at which a limit was reached, or whose observation was evicted. */
  private readonly truncatedLines: number[] = [];

  /** Only a line that contains one of these can change the result. The array's identity changes with its content. */
  get triggers(): readonly string[] {
    return this.lineCount < MAX_LINE_COUNT ? ALL_TRIGGERS : RESET_TRIGGERS;
  }

  push(line: Line): void {
    const text = line.text.slice(0, MAX_LINE_LENGTH);
    const isTriggered = (triggers: readonly string[]): boolean => triggers.some((trigger) => text.includes(trigger));
    if (!TRIGGER_PATTERN.test(text) || !isTriggered(this.triggers)) return;
    const isCommand = isTriggered(COMMAND_EXTRACTOR.triggers) && COMMAND_EXTRACTOR.extract(text).length > 0;
    if (isCommand || text.includes(TRACEBACK_HEADER)) {
      this.lineCount = 0;
      this.seenKeys.clear();
    }
    if ((this.lineCount += 1) > MAX_LINE_COUNT) return;
    if (this.lineCount === MAX_LINE_COUNT) this.markTruncated(line.number);
    for (const extractor of EXTRACTORS.filter(({ triggers }) => isTriggered(triggers))) {
      for (const { name = "", value } of extractor.extract(text).slice(0, MAX_OBSERVATION_COUNT)) {
        this.add({ kind: extractor.kind, name, value, logLine: line.number });
      }
    }
  }

  /** Returns the observations from `firstLine` to `lastLine`, starting at the last echoed command in that range. */
  select(firstLine: number, lastLine: number): { observations: Observation[]; isTruncated: boolean } {
    const command = this.observations.findLast(({ kind, logLine }) => kind === "command" && logLine <= lastLine);
    const isInRange = (logLine: number): boolean =>
      Math.max(firstLine, command?.logLine ?? 0) <= logLine && logLine <= lastLine;
    const observations = this.observations.filter(({ logLine }) => isInRange(logLine));
    return { observations, isTruncated: this.truncatedLines.some(isInRange) };
  }

  private add(observation: Observation): void {
    const key = `${observation.kind} ${observation.name} ${observation.value}`;
    if (this.seenKeys.has(key) || key.length > MAX_VALUE_LENGTH) return;
    if (this.seenKeys.size >= MAX_OBSERVATION_COUNT) return this.markTruncated(observation.logLine);
    this.seenKeys.add(key);
    const evicted = this.observations.push(observation) > MAX_OBSERVATION_COUNT && this.observations.shift();
    if (evicted) this.markTruncated(evicted.logLine);
  }

  private markTruncated(logLine: number): void {
    if (this.truncatedLines.push(logLine) > MAX_OBSERVATION_COUNT) this.truncatedLines.shift();
  }
}
