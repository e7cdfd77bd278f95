import type { ProbeRecord } from "../../log/observations/probe-record.ts";
import type { ObservedIndexRange, RemedyId } from "../remedy-request.ts";
import type { RuleResult } from "../result.ts";
import { describeModule, quoteRecord } from "./describe.ts";

const REMEDY_IDS: Record<ProbeRecord<"index">["role"], RemedyId[]> = {
  label: ["ignore-index", "class-count", "zero-based-labels"],
  embedding: ["position-limit", "resize-token-embeddings", "vocabulary-size"],
  index: ["clamp-gather-index"],
};
/** With this many random samples for each class, an unseen class of equal frequency has a probability below 1%. */
const MIN_SAMPLES_PER_CLASS = 5;

/** Returns `reading` with the range that the probe measured before the kernel ran. */
export function explainIndexRange(reading: RuleResult, record: ProbeRecord<"index">, isShuffled: boolean): RuleResult {
  const { role, minimum, maximum, limit, distinctCount, invalidCount, sampleCount, coversDataset, operation } = record;
  const isContiguous = distinctCount === maximum - minimum + 1;
  const isWellSampled = isShuffled && sampleCount >= MIN_SAMPLES_PER_CLASS * (distinctCount + 1);
  const isComplete = coversDataset || (role === "label" && isContiguous && isWellSampled);
  const indexRange: ObservedIndexRange = { minimum, maximum, limit, distinctCount, invalidCount, isComplete };
  const [subject, bound] = {
    label: ["Labels", operation === "one_hot" ? `num_classes is ${limit}` : `the model has ${limit} outputs`],
    embedding: ["Ids", `the embedding has ${limit} rows`],
    index: ["Indices", `the dimension has size ${limit}`],
  }[role];
  const label = minimum < 0 ? minimum : maximum;
  const isShifted = role === "label" && minimum === 1 && maximum === limit;
  const remedyIds = isShifted ? REMEDY_IDS.label.toReversed() : REMEDY_IDS[role];
  const scope = coversDataset ? "in the whole dataset" : role === "index" ? "of this call" : "in the batches so far";
  const module = record.module ? ` in ${describeModule(record.module)}` : "";
  const title = `${subject} run from ${minimum} to ${maximum}, and ${bound}`;
  const cause = `Inspection found ${distinctCount} distinct values ${scope}, ${invalidCount} of them out of range.`;
  return {
    ...reading,
    title,
    verdict: `\`${operation}\`${module} takes values from 0 to ${limit - 1}, and received another in step ${record.step + 1}.`,
    confidence: "certain",
    asynchronous: reading.asynchronous && false,
    causes: [{ text: cause, evidence: [quoteRecord(record, title)] }],
    advice: [],
    remedies: remedyIds.map((id) => ({
      ...reading.remedies.find((request) => request.id === id),
      ...{ id, indexRange },
      ...(role !== "embedding" && { label }),
    })),
  };
}
