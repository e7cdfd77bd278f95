import type { LogExcerpt } from "../../log/stream/line.ts";
import { findErrorMessage } from "../evidence.ts";
import type { MatchContext } from "../rule.ts";

export const CUDNN_TRIGGERS = ["CUDNN_STATUS_"];

/** Returns a `match` function for the status `name`, including cuDNN 9's suffixed variants. */
export function createStatusMatcher(name: string): (context: MatchContext) => LogExcerpt | undefined {
  const pattern = new RegExp(`CUDNN_STATUS_${name}`);
  return (context) => findErrorMessage(context, pattern);
}

/** Returns cuDNN 9's status suffix in lowercase, such as "shape mismatch". */
export function parseStatusDetail(status: LogExcerpt): string | undefined {
  const suffix = /_(?:BAD_PARAM|NOT_SUPPORTED|INTERNAL_ERROR|EXECUTION_FAILED)_([A-Z_]{1,60})/.exec(status.text)?.[1];
  return suffix?.toLowerCase().replaceAll("_", " ");
}
