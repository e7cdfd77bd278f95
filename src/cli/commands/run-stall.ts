import { listDescendants } from "../../node/process-tree.ts";
import type { DiagnosisContext } from "../../service/context.ts";
import { diagnoseStream } from "../../service/diagnose.ts";
import { describeError } from "../../service/errors.ts";
import { captureStacks } from "../../service/stall/capture-stacks.ts";
import { StallTimeout } from "../../service/stall/stall-timeout.ts";
import { printAfterOutput, type ReportOptions } from "../output/report.ts";
import { printWarning } from "../output/style.ts";

/** Prints where the command's processes are after `timeoutSeconds` without output. The same result is printed once. */
export function watchForStalls(
  timeoutSeconds: number,
  context: DiagnosisContext,
  options: ReportOptions,
): StallTimeout {
  let lastSummary: string | undefined;
  return new StallTimeout(timeoutSeconds * 1000, async (silenceMs, isCurrent) => {
    const reportOnce = (summary: string, message: string): boolean => {
      if (!isCurrent() || summary === lastSummary) return false;
      lastSummary = summary;
      printWarning(`no output for ${silenceMs / 1000} s; the run continues. ${message}`);
      return true;
    };
    try {
      const processes = await listDescendants(process.pid);
      if (processes.length === 0) return;
      const result = await diagnoseStream([await captureStacks(processes)], context);
      const title = result.incidents[0]?.diagnosis.incident.reading.title;
      if (title === undefined) reportOnce("", "No process is in the program's code.");
      else if (reportOnce(title, "Its stacks show:")) await printAfterOutput(result, options);
    } catch (error) {
      reportOnce(describeError(error), `Cannot capture its stacks: ${describeError(error)}`);
    }
  });
}
