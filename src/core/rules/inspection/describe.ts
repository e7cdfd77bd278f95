import type { ProbeRecord, ProbeTensor } from "../../log/observations/probe-record.ts";
import type { LogExcerpt } from "../../log/stream/line.ts";

export function describeModule({ name, className }: { name: string; className: string }): string {
  return name ? `\`${name}\` (${className})` : `\`${className}\``;
}

export function describeTensor({ shape, dtype, device }: ProbeTensor): string {
  return `${dtype} [${shape.join(", ")}] on ${device}`;
}

/** Returns evidence that links to the line of `record`, and shows `summary` instead of its JSON. */
export function quoteRecord({ logLine }: ProbeRecord, summary: string): LogExcerpt {
  return { text: `Inspection: ${summary.replaceAll("`", "")}`, logLine };
}
