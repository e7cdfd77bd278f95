import { diagnoseStream, type DiagnosisResult } from "../../service/diagnose.ts";
import { UserError } from "../../service/errors.ts";
import { diagnoseListing, listInputs } from "../../service/diagnose-files.ts";
import { createContext, type RunOptions } from "../../service/context.ts";
import { printAfterOutput, printReport, type ReportOptions } from "../output/report.ts";
import { printWarning } from "../output/style.ts";
import { writeOutput } from "../output/write.ts";
import { readJob } from "./job.ts";

const UNREAD_INPUT_STATUS = 2;

export interface DiagnoseOptions extends RunOptions, ReportOptions {
  tee?: boolean;
  job?: string;
}

export async function runDiagnoseCommand(files: string[], options: DiagnoseOptions): Promise<number> {
  if (options.job !== undefined) {
    const result = await readJob(
      options.job,
      files,
      options,
      options.json || options.markdown ? undefined : process.stdout,
    );
    await printReport(process.stdout, result, options, { job: result.job });
    return getExitStatus(result);
  }
  if (options.tee && files.some((file) => file !== "-")) throw new UserError("--tee reads standard input, not files");
  const context = await createContext(options, printWarning);
  const result = options.tee
    ? await diagnoseStream(echoInput(), context)
    : await diagnoseListing(await listInputs(files), context);
  await (options.tee ? printAfterOutput(result, options) : printReport(process.stdout, result, options));
  return getExitStatus(result);
}

function getExitStatus(result: DiagnosisResult): number {
  if (result.incidents.some(({ diagnosis }) => diagnosis.incident.severity === "error")) return 1;
  return result.hasUnreadInput ? UNREAD_INPUT_STATUS : 0;
}

/** Yields each chunk of standard input after writing it to standard output. */
async function* echoInput(): AsyncGenerator<Uint8Array> {
  // Ctrl+C signals the whole pipeline, and the run may still print output and save a checkpoint.
  process.once("SIGINT", () => undefined);
  for await (const chunk of process.stdin as AsyncIterable<Uint8Array>) {
    await writeOutput(process.stdout, chunk);
    yield chunk;
  }
}
