import { describeCommand, type CommandInfo } from "../core/invocation/command.ts";
import { getJobLogPatterns } from "../core/invocation/job-logs.ts";
import { findOutputPatterns, type OutputPattern } from "../core/invocation/output-patterns.ts";
import { readInvocation } from "../core/invocation/read-invocation.ts";
import type { StatusMask } from "../core/invocation/status-mask.ts";
import type { AnalysisContext, RunContext } from "../core/workspace/analysis-context.ts";
import { resolveStatusMask } from "./completion.ts";
import { importsFramework } from "./imports-framework.ts";

export interface Inspection extends CommandInfo {
  /** The entry script imports a machine-learning framework. */
  isTraining: boolean;
  /** Where a submitted job will write, with Slurm's placeholders. */
  jobLogs: string[];
  /** The redirection targets that are computed, or are in a shell script. */
  outputPatterns: OutputPattern[];
  statusMask?: StatusMask;
}

/** Returns the kind of `run.command`, the script that it runs, and the files that receive its output. */
export async function inspectCommand(run: RunContext, project: AnalysisContext): Promise<Inspection> {
  const info = describeCommand(run.command ?? "", run.cwd);
  if (info.kind !== "run" && info.kind !== "submission")
    return { ...info, isTraining: false, jobLogs: [], outputPatterns: [] };
  const script = (await readInvocation(run, project)).script ?? info.script;
  return {
    ...info,
    script,
    isTraining: await importsFramework([script], project),
    statusMask: info.kind === "submission" ? "submitted" : await resolveStatusMask(run, project),
    outputPatterns: info.kind === "run" ? await findOutputPatterns(run, project) : [],
    jobLogs: info.kind === "submission" ? await getJobLogPatterns(run, project) : [],
  };
}
