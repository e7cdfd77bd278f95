import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempDisposableSync, realpathSync } from "node:fs";
import os from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { isLearningKind } from "../../src/core/rules/learning/loss-trend.ts";
import type { Report, ReportedIncident, ReportedRemedy } from "../../src/index.ts";
import { hasChange, writeEdits, type ProgramCase } from "./cases.ts";

export interface ProgramRun {
  /** The output, with neutral names for the workspace, the Python environment and the host. */
  output: string;
  exitCode: number;
  /** The program exited with status 0, and its last printed loss shows that it learned. */
  hasPassed: boolean;
  incidents: ReportedIncident[];
}

export interface CaseResult {
  first: ProgramRun;
  remedy?: ReportedRemedy;
  rerun?: ProgramRun;
}

export const DEFAULT_GPU_MEMORY_GIB = 12;
const DEFAULT_TIMEOUT_SECONDS = 240;
const CLI = path.join(import.meta.dirname, "../../dist/cli.js");
const LOSS = /loss['"]?[ :=]+['"]?(-?[\d.]+(?:e[-+]?\d+)?|nan|inf)/gi;

/** Runs a copy of the program with `python`, applies the first remedy that changes something, and runs it again. */
export async function runCase(testCase: ProgramCase, python: string): Promise<CaseResult> {
  using scratch = mkdtempDisposableSync(path.join(os.tmpdir(), "fix-loop-"));
  const workspace = scratch.path;
  cpSync(path.join(testCase.directory, "workspace"), workspace, { recursive: true });
  const first = await runProgram(testCase, workspace, python);
  const remedy = first.hasPassed ? undefined : first.incidents[0]?.remedies.find(hasChange);
  if (!remedy || (testCase.avoid && !testCase.remedy)) return { first };
  writeEdits(remedy, workspace);
  const command = remedy.rerun?.command ?? testCase.command;
  return { first, remedy, rerun: await runProgram({ ...testCase, command }, workspace, python) };
}

async function runProgram(testCase: ProgramCase, workspace: string, python: string): Promise<ProgramRun> {
  const { command, healthy, maxFinalLoss = Number.MAX_VALUE, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = testCase;
  const env = {
    ...process.env,
    PATH: path.dirname(python) + path.delimiter + process.env.PATH,
    PYTHONUNBUFFERED: "1",
    PYTHONDONTWRITEBYTECODE: "1",
    HF_HUB_OFFLINE: "1",
    OMP_NUM_THREADS: "1",
    GLOO_SOCKET_IFNAME: process.platform === "darwin" ? "lo0" : "lo",
    ...(testCase.requiresGpu && {
      PYTHONPATH: import.meta.dirname,
      FIX_LOOP_MEMORY_GIB: String(testCase.gpuMemoryGiB ?? DEFAULT_GPU_MEMORY_GIB),
    }),
  };
  const child = spawn("bash", ["-c", `exec 2>&1; ${command}`], {
    cwd: workspace,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const timer = setTimeout(() => process.kill(-Number(child.pid), "SIGKILL"), timeoutSeconds * 1000);
  const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
  clearTimeout(timer);
  const exitCode = child.exitCode ?? 128 + os.constants.signals[child.signalCode ?? "SIGKILL"];
  const incidents = await diagnoseOutput(output, workspace, command, exitCode);
  const hasLearningWarning = incidents.some(({ kind }) => isLearningKind(kind));
  const finalLoss = Number([...output.matchAll(LOSS)].at(-1)?.[1]);
  return {
    output: output
      .replaceAll(workspace, "/home/user/project")
      .replaceAll(path.resolve(python, "../.."), "/opt/conda")
      .replaceAll(path.resolve(realpathSync(python), "../.."), "/opt/conda")
      .replace(/(host +: )\S+/g, "$1node1"),
    exitCode,
    hasPassed: exitCode === 0 && !hasLearningWarning && (healthy === true || finalLoss <= maxFinalLoss),
    incidents,
  };
}

function diagnoseOutput(
  output: string,
  workspace: string,
  command: string,
  exitCode: number,
): Promise<ReportedIncident[]> {
  const args = [
    CLI,
    "diagnose",
    "--json",
    `--cwd=${workspace}`,
    `--command=${command}`,
    `--exit-code=${exitCode}`,
    "-",
  ];
  const { promise, resolve } = Promise.withResolvers<string>();
  execFile(process.execPath, args, { cwd: workspace, maxBuffer: 2 ** 26 }, (_error, stdout) =>
    resolve(stdout),
  ).stdin?.end(output);
  return promise.then((stdout) => (JSON.parse(stdout) as Report).incidents);
}
