import { diagnoseJob, type JobResult } from "../../service/diagnose-job.ts";
import { UserError } from "../../service/errors.ts";
import { printWarning, TextFormatter } from "../output/style.ts";
import { writeLines } from "../output/write.ts";

/** Diagnoses the job `id`, and prints its summary to `stream`, if there is one. */
export async function readJob(
  id: string,
  files: string[],
  options: Parameters<typeof diagnoseJob>[1],
  stream?: NodeJS.WriteStream,
): Promise<JobResult> {
  if (files.length > 0) throw new UserError("--job finds the job's logs itself, so it takes no files");
  const result = await diagnoseJob(id, options, printWarning);
  if (!stream) return result;
  const { summary, resubmitCommand } = result.job;
  const formatter = new TextFormatter(stream);
  const resubmission = resubmitCommand
    ? [
        "To resubmit only the failed tasks, run this in the job's directory:",
        `  ${formatter.format(resubmitCommand, "cyan")}`,
      ]
    : [];
  await writeLines(stream, [formatter.format(summary, "bold"), ...resubmission, ""]);
  return result;
}
