import { constants } from "node:os";
import type { ExitStatus } from "../../node/command/types.ts";
import type { DiagnosisContext } from "../../service/context.ts";
import type { DiagnosisResult } from "../../service/diagnose.ts";
import { describeError } from "../../service/errors.ts";
import { runFixLoop } from "../../service/fix-loop/fix-loop.ts";
import { DEFAULT_MAX_FIXES, describeStep, type FixLoopResult } from "../../service/fix-loop/model.ts";
import { ProcessHost, type ProcessRun } from "../../service/fix-loop/process-host.ts";
import { formatUnifiedDiff, printDiff } from "../output/diff.ts";
import { printAfterOutput, type ReportOptions } from "../output/report.ts";
import { printWarning, TextFormatter } from "../output/style.ts";
import { writeLines } from "../output/write.ts";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGQUIT"] as const;

/** Runs `argv`, and fixes and reruns it while it fails. Returns the status of the last run. */
export async function runUntilFixed(
  argv: string[],
  context: DiagnosisContext,
  options: ReportOptions & { maxFixes?: number; onOutput: () => void },
): Promise<ExitStatus> {
  const { maxFixes = DEFAULT_MAX_FIXES } = options;
  let fixCount = 0;
  const host = new ProcessHost(argv, context, {
    onWarning: printWarning,
    onOutput: options.onOutput,
    onFix: ({ title }) => printWarning(`fix ${++fixCount} of at most ${maxFixes}: ${title}`),
  });
  const controller = new AbortController();
  let ownStatus: ExitStatus | undefined;
  const handleSignal = (name: (typeof STOP_SIGNALS)[number]): void => {
    controller.abort();
    // No command receives a signal between two runs, so it terminates this process after the summary.
    const signal = constants.signals[name];
    if (!host.isRunning)
      ownStatus = { exitCode: 128 + signal, signal: process.platform === "win32" ? undefined : signal };
  };
  for (const name of STOP_SIGNALS) process.on(name, handleSignal);
  try {
    const first = await host.runCommand({ line: context.run.command ?? "", env: {} });
    const loop = first.failure && (await runFixLoop(first, host, { maxFixes, signal: controller.signal }));
    await (loop ? printLoopResult(loop, context, options) : printAfterOutput(first.result, options)).catch(
      (error: unknown) => printWarning(`no diagnosis: ${describeError(error)}`),
    );
    return ownStatus ?? host.lastStatus;
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, handleSignal);
  }
}

async function printLoopResult(
  { reason, message, steps, changes, command, run }: FixLoopResult<ProcessRun>,
  { project }: DiagnosisContext,
  options: ReportOptions,
): Promise<void> {
  // Reverting an edit can move the failing line.
  const isCurrent = steps.every(({ state }) => state === "kept");
  const result: DiagnosisResult = isCurrent ? run.result : await run.diagnoseAgain();
  const diff = formatUnifiedDiff(changes, project.workspace.roots);
  if (options.json) {
    const fixes = steps.map(({ remedy: { id, title }, state }) => ({ id, title, state }));
    return printAfterOutput(result, options, { fixLoop: { reason, message, fixes, command, diff } });
  }
  await printAfterOutput(result, options);
  const formatter = new TextFormatter(process.stderr);
  const isPassed = reason === "passed";
  await writeLines(process.stderr, [
    "",
    ...formatter.wrap("", isPassed ? message : `Stopped. ${message}`, isPassed ? "green" : "yellow"),
    ...steps.flatMap((step, index) => formatter.wrap(`  ${index + 1}. `, describeStep(step))),
    ...(command === undefined ? [] : ["The command is now:", `  ${formatter.format(command, "cyan")}`]),
    diff === "" ? "No file was changed." : "",
  ]);
  await printDiff(process.stderr, diff);
}
