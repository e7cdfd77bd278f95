import { parseRecord } from "../../text/json.ts";
import { boolean, count, integer, list, object, oneOf, SchemaError, text } from "./schema.ts";

export { RECORD_MARKER } from "../stream/line.ts";

const MAX_RECORD_LENGTH = 4096;

/** A frame of the user's code. `path` is as Python has it, and `line` is one-based. */
export const probeFrame = object({ path: text, line: count, function: text });

/** `name` is the source text of a variable, attribute or subscript, or the name of an operation's argument. */
const probeTensor = object(
  { name: text, shape: list(count, 16), dtype: text, device: text },
  { hasWholeValues: boolean },
);

/** A module that was running: its path in the model (`encoder.fc`, empty for the root) and its class. */
const probeModule = object({ name: text, className: text });

/** A line of the user's code, with the live memory that it allocated. */
const allocatingLine = object({ path: text, line: count, function: text, bytes: count });

/** The fields of each record type. Lists of frames are innermost first, and `step` counts completed optimizer steps. */
const SCHEMAS = {
  /** The program imported PyTorch with the probe loaded. */
  start: object({ python: text, torch: text }),
  /** A part of the probe raised an exception and stopped. */
  disabled: object({ part: text, reason: text }),
  /** What the run really uses. Each record has some of the fields. */
  run: object(
    {},
    {
      loader: object({ workerCount: count, isShuffled: boolean }, { batchSize: count, frame: probeFrame }),
      precision: object({ parameters: text }, { autocast: text }),
      versions: list(object({ name: text, version: text }), 16),
    },
  ),
  /** An exception, with the `tensors` that each frame's statement names, and the `operands` of the operation. */
  tensors: object(
    {
      error: text,
      step: count,
      frames: list(object({ path: text, line: count, function: text, tensors: list(probeTensor, 12) }), 6),
    },
    { operation: text, operands: list(probeTensor, 8), module: probeModule },
  ),
  /**
   * Indices outside [0, `limit`), found before the operation ran. The range and the counts of distinct values cover its
   * earlier calls too, or with `coversDataset` the whole dataset.
   */
  index: object(
    {
      operation: text,
      role: oneOf("label", "embedding", "index"),
      minimum: integer,
      maximum: integer,
      limit: count,
      distinctCount: count,
      invalidCount: count,
      sampleCount: count,
      coversDataset: boolean,
      step: count,
      frames: list(probeFrame, 6),
    },
    { module: probeModule },
  ),
  /** The allocated GPU memory when an allocation failed. `capacityBytes` is the most that PyTorch could reserve. */
  memory: object({
    step: count,
    requestedBytes: count,
    capacityBytes: count,
    peakBytes: count,
    categories: object({ parameters: count, gradients: count, optimizer: count, activations: count, other: count }),
    trainableBytes: count,
    optimizers: list(text, 4),
    lines: list(allocatingLine, 8),
    /** `bytes` is the increase since the first step. */
    growingLines: list(allocatingLine, 3),
    /** The allocated memory after a step. */
    samples: list(object({ step: count, bytes: count }), 32),
  }),
  /** The first value that is not finite. */
  nonfinite: object(
    {
      source: oneOf("input", "parameter", "output", "gradient"),
      operation: text,
      step: count,
      frames: list(probeFrame, 6),
    },
    { module: probeModule },
  ),
};

type RecordType = keyof typeof SCHEMAS;

/** One validated record of the probe in `src/probe`. Plain data from an untrusted log. */
export type ProbeRecord<Type extends RecordType = RecordType> = {
  [Name in Type]: { type: Name; pid: number; rank?: number; logLine: number } & ReturnType<(typeof SCHEMAS)[Name]>;
}[Type];
export type ProbeFrame = ReturnType<typeof probeFrame>;
export type ProbeTensor = ReturnType<typeof probeTensor>;

const parseHeader = object({ type: oneOf(...(Object.keys(SCHEMAS) as RecordType[])), pid: count }, { rank: count });

/** Parses the text after `RECORD_MARKER`. Returns undefined if it is not a valid record. */
export function parseProbeRecord(json: string, logLine: number): ProbeRecord | undefined {
  const fields = json.length <= MAX_RECORD_LENGTH ? parseRecord(json) : undefined;
  try {
    const header = parseHeader(fields);
    return { ...header, ...SCHEMAS[header.type](fields), logLine } as ProbeRecord;
  } catch (error) {
    if (error instanceof SchemaError) return undefined;
    throw error;
  }
}

/** Returns the `records` of one `type`, in log order. */
export function selectRecords<Type extends RecordType>(
  records: readonly ProbeRecord[] | undefined,
  type: Type,
): ProbeRecord<Type>[] {
  return (records ?? []).filter((record) => record.type === type) as ProbeRecord<Type>[];
}
