import { selectRecords, type ProbeFrame, type ProbeRecord } from "../../log/observations/probe-record.ts";
import type { LogExcerpt } from "../../log/stream/line.ts";
import type { Frame } from "../../log/traceback/exception.ts";
import type { RuleResult } from "../result.ts";
import { explainIndexRange } from "./index-range.ts";
import { explainMemory } from "./memory.ts";
import { explainNonfinite } from "./nonfinite.ts";
import { describeRun, describeTensors } from "./tensors.ts";

export interface InspectedFailure {
  kind: string;
  reading: RuleResult;
  error: LogExcerpt;
  /** The frames of all its tracebacks. */
  frames: Frame[];
  /** The records of its run. */
  records: ProbeRecord[];
}

export interface Inspection {
  reading: RuleResult;
  /** `records` without the `tensors` and `index` records of other exceptions. */
  records: ProbeRecord[];
  /** The true location, outermost first, where the traceback does not show it. */
  frames?: Frame[];
  /** The line that allocates leaked memory. */
  leakFrame?: Frame;
}

const MESSAGE_PREFIX_LENGTH = 60;

/** Revises a rule's result with the probe's records. */
export function explainRecords(failure: InspectedFailure): Inspection {
  const { kind, reading, error, records } = failure;
  const isInTraceback = ({ frames: [frame] }: { frames: ProbeFrame[] }): boolean =>
    // A notebook's traceback names the cell, and the probe its temporary file.
    failure.frames.some(({ path, line, cell }) => line === frame?.line && (cell || haveSameName(path, frame.path)));
  const message = error.text.replace(/[\s`]/g, "");
  const tensors = selectRecords(records, "tensors").findLast(
    (record) =>
      isInTraceback(record) && message.includes(record.error.replace(/\s/g, "").slice(0, MESSAGE_PREFIX_LENGTH)),
  );
  const indexRecords = selectRecords(records, "index");
  // A device-side assert is reported later, and possibly by another library.
  const index = reading.sticky
    ? (indexRecords.find(isInTraceback) ?? indexRecords[0])
    : indexRecords.findLast((record) => kind === "tensor.index-range" && isInTraceback(record));
  const nonfinite = /^(?:numerics\.nan|cuda\.assert\.probability)$/.test(kind)
    ? findFirstNonfinite(records)
    : undefined;
  const facts = selectRecords(records, "run");
  const precision = facts.find((fact) => fact.precision)?.precision;

  const memory = explainMemory(reading, records);

  const getResult = (): RuleResult => {
    if (memory) return memory.reading;
    if (index)
      return explainIndexRange(
        reading,
        index,
        facts.some(({ loader }) => loader?.isShuffled),
      );
    if (nonfinite) return explainNonfinite(reading, nonfinite, precision?.autocast ?? precision?.parameters);
    // The statement at which an asynchronous error surfaces is unrelated to it.
    const showsTensors = tensors && !reading.asynchronous && /^(?:tensor|cublas|cudnn|precision)\./.test(kind);
    return showsTensors ? { ...reading, causes: [...describeTensors(tensors), ...reading.causes] } : reading;
  };
  const result = getResult();
  const source = index ?? nonfinite;
  const isMoved = source !== undefined && (source === nonfinite || !isInTraceback(source));
  return {
    reading: { ...result, advice: [...result.advice, ...describeRun(facts)] },
    records: records.filter((record) => {
      if (record.type === "tensors") return record === tensors && !isMoved;
      return record.type !== "index" || record === index;
    }),
    leakFrame: memory?.leakFrame,
    frames: isMoved
      ? source.frames.map(({ path, line, function: name }) => ({ path, line, name, logLine: source.logLine })).reverse()
      : undefined,
  };
}

/** Gradients are averaged across ranks, so the other ranks see the value one step later, or only in a gradient. */
function findFirstNonfinite(records: ProbeRecord[]): ProbeRecord<"nonfinite"> | undefined {
  const getOrder = ({ step, source }: ProbeRecord<"nonfinite">): number => 2 * step + Number(source === "gradient");
  return selectRecords(records, "nonfinite").sort((left, right) => getOrder(left) - getOrder(right))[0];
}

/** Tools such as Rich print a shortened path. */
function haveSameName(left: string, right: string): boolean {
  return left.split(/[\\/]/).at(-1) === right.split(/[\\/]/).at(-1);
}
