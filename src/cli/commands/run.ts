import { quoteWord } from "../../core/invocation/quote.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import { raiseSignal } from "../../node/command/libc.ts";
import type { ExitStatus } from "../../node/command/types.ts";
import { diagnoseCommand } from "../../service/diagnose-command.ts";
import { describeError, UserError } from "../../service/errors.ts";
import { createContext, type DiagnosisContext, type RunOptions } from "../../service/context.ts";
import { getProbeEnvironment } from "../../service/probe.ts";
import { printAfterOutput, type ReportOptions } from "../output/report.ts";
import { printWarning } from "../output/style.ts";
import { runUntilFixed } from "./run-fix.ts";
import { watchForStalls } from "./run-stall.ts";

export interface RunCommandOptions extends RunOptions, ReportOptions {
  inspect?: boolean;
  fix?: boolean;
  maxFixes?: number;
  stallTimeout?: number;
}

export async function runRunCommand(argv: string[], options: RunCommandOptions): Promise<number> {
  if (options.maxFixes !== undefined && !options.fix) throw new UserError("--max-fixes requires --fix");
  const context = await createContext({ ...options, command: argv.map(quoteWord).join(" "), cwd: "." }, printWarning);
  if (options.inspect) Object.assign(process.env, await getProbeEnvironment());
  else if (options.stallTimeout && process.platform === "linux")
    Object.assign(process.env, await getProbeEnvironment(), { TRAIN_DOCTOR_PROBE: "stacks" });
  const stallTimeout = options.stallTimeout ? watchForStalls(options.stallTimeout, context, options) : undefined;
  const onOutput = (): void => stallTimeout?.reset();
  const { exitCode, signal } = await (options.fix ? runUntilFixed : runOnce)(
    argv,
    { ...context, isInspected: options.inspect },
    {
      ...options,
      onOutput,
    },
  ).finally(() => stallTimeout?.stop());
  if (signal !== undefined) raiseSignal(signal);
  return exitCode;
}

async function runOnce(
  argv: string[],
  context: DiagnosisContext,
  options: ReportOptions & { onOutput: () => void },
): Promise<ExitStatus> {
  const finished = await diagnoseCommand(argv, context, {
    onOutput: options.onOutput,
    onLearningWarning: options.json ? undefined : printLearningWarning,
  });
  await finished
    .diagnose()
    .then((result) => printAfterOutput(result, options))
    .catch((error: unknown) => printWarning(`no diagnosis: ${describeError(error)}`));
  return finished;
}

function printLearningWarning({ incident, placement: { location } }: Diagnosis): void {
  const position = location ? `, at ${location.label}:${location.start.line}` : "";
  printWarning(`warning[${incident.kind}]: ${incident.reading.title}${position}`);
}
