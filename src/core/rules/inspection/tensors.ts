import type { ProbeRecord } from "../../log/observations/probe-record.ts";
import type { Cause } from "../result.ts";
import { describeModule, describeTensor, quoteRecord } from "./describe.ts";

/** Returns what the probe saw of the failing statement and operation. */
export function describeTensors(record: ProbeRecord<"tensors">): Cause[] {
  const { frames, operation, operands = [], module } = record;
  const named = (frames[0]?.tensors ?? []).map((tensor) => `\`${tensor.name}\` is ${describeTensor(tensor)}`);
  const subject = `\`${operation}\`${module ? ` in ${describeModule(module)}` : ""}`;
  return [
    ...(named.length > 0 ? [named.join("; ")] : []),
    ...(operation && operands.length > 0 ? [`${subject} received ${operands.map(describeTensor).join("; ")}`] : []),
  ].map((text) => ({ text: `${text}.`, evidence: [quoteRecord(record, `the tensors in step ${record.step + 1}`)] }));
}

/** Returns one sentence on the loaders, precision and libraries in `records`, or none. */
export function describeRun(records: ProbeRecord<"run">[]): string[] {
  const facts = records.flatMap(({ loader, precision, versions = [] }) => [
    ...(loader?.batchSize ? [`batches of ${loader.batchSize} with ${loader.workerCount} workers`] : []),
    ...(precision ? [`${precision.parameters} weights`] : []),
    ...(precision?.autocast ? [`${precision.autocast} autocast`] : []),
    ...versions.map(({ name, version }) => `${name} ${version}`),
  ]);
  return facts.length > 0 ? [`The inspected run used ${[...new Set(facts)].slice(0, 16).join(", ")}.`] : [];
}
