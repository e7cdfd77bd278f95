import { Command, InvalidArgumentError, Option } from "commander";

import { runDiagnoseCommand, type DiagnoseOptions } from "./commands/diagnose.ts";
import { runEnvCommand, type EnvOptions } from "./commands/env.ts";
import { runExplainCommand } from "./commands/explain.ts";
import { runFixCommand, type FixOptions } from "./commands/fix.ts";
import { runRunCommand, type RunCommandOptions } from "./commands/run.ts";
import { DEFAULT_MAX_FIXES } from "../service/fix-loop/model.ts";
import { printWarning } from "./output/style.ts";

/** Set by the build. */
declare const VERSION: string;

const FILES_DESCRIPTION = "log files, notebooks or directories of logs; - or none reads standard input";

export function buildProgram(setExitStatus: (status: number) => void): Command {
  const program = new Command("train-doctor")
    .description("Finds why a training run failed, and the parameter to change.")
    .version(VERSION)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: (text) => printWarning(text.replace(/^error: /, "").trim()) });

  addReportOptions(addRunOptions(program.command("diagnose")))
    .description("find the failures in a log")
    .option("--tee", "pass the input through, then print the diagnosis on standard error")
    .action(async (files: string[], options: DiagnoseOptions) =>
      setExitStatus(await runDiagnoseCommand(files, options)),
    );

  addReportOptions(addWorkspaceOption(program.command("run")))
    .description("run a command, pass its output through, and diagnose it")
    .argument("<command...>", "the program and its arguments, after --")
    .option("--inspect", "load a probe into Python that reports the tensors and values behind a failure")
    .option(
      "--stall-timeout <seconds>",
      "after this long without output, print where the run is stuck; it is never stopped",
      parsePositiveInteger,
    )
    .option("--fix", "while the command fails, apply the first safe fix and rerun it")
    .option(
      "--max-fixes <n>",
      `with --fix, the most fixes to try (default: ${DEFAULT_MAX_FIXES})`,
      parsePositiveInteger,
    )
    .passThroughOptions()
    .action(async (command: string[], options: RunCommandOptions) =>
      setExitStatus(await runRunCommand(command, options)),
    );

  addRunOptions(program.command("fix"))
    .description("show a fix as a unified diff, or apply it")
    .option("--remedy <id>", "the remedy to use (default: the best safe one that edits a file)")
    .option("--offer <n>", "which of the remedy's edits, where it offers several", parsePositiveInteger)
    .option("--incident <n>", "which incident of the report", parsePositiveInteger, 1)
    .option("--write", "apply the edit")
    .option("--force", "with --write, apply it even if the log is stale")
    .action(async (files: string[], options: FixOptions) => setExitStatus(await runFixCommand(files, options)));

  program
    .command("explain")
    .description("describe a kind of failure, or list them all")
    .argument("[kind]", "such as memory.gpu")
    .action((kind: string | undefined) => runExplainCommand(kind));

  program
    .command("env")
    .description("check the driver, the GPUs, PyTorch and /dev/shm")
    .option("--python <path>", "the Python interpreter to query (default: the one on the PATH)")
    .option("--json", "print JSON")
    .action((options: EnvOptions) => runEnvCommand(options));
  return program;
}

function addWorkspaceOption(command: Command): Command {
  const appendDirectory = (directory: string, previous: string[] = []): string[] => [...previous, directory];
  return command.option(
    "--workspace <dir>",
    "the project's root directory; repeat it for several (default: the current directory)",
    appendDirectory,
  );
}

function addRunOptions(command: Command): Command {
  return addWorkspaceOption(command)
    .argument("[files...]", FILES_DESCRIPTION)
    .addOption(new Option("--job <id>", "a SLURM job or array, in place of files").conflicts("tee"))
    .option("--cwd <dir>", "the run's working directory")
    .option("--command <line>", "the run's command line; it is parsed, never executed")
    .option("--exit-code <n>", "the run's exit status", parseInteger);
}

function addReportOptions(command: Command): Command {
  return command
    .addOption(new Option("--json", "print JSON").conflicts("markdown"))
    .option("--markdown", "print Markdown for a bug report, without names and tokens")
    .option("--check-env", "also query this machine's nvidia-smi and Python, as `env` does");
}

function parseInteger(value: string): number {
  if (!/^-?\d{1,12}$/.test(value)) throw new InvalidArgumentError("It must be an integer.");
  return Number(value);
}

function parsePositiveInteger(value: string): number {
  if (parseInteger(value) < 1) throw new InvalidArgumentError("It must be at least 1.");
  return Number(value);
}
