import { isComputedPath, LOG_NAME } from "../../core/invocation/output-patterns.ts";
import { truncateText } from "../../core/text/text.ts";
import { getBaseName } from "../../core/workspace/paths.ts";
import { InterruptDetector } from "../../service/completion.ts";
import type { Inspection } from "../../service/inspect-command.ts";
import { isSourceEnabled } from "../common/settings.ts";
import type { DiscoveredLog } from "../logs/discovery.ts";
import { parseJobId } from "../logs/job-names.ts";
import type { LogFiles } from "../logs/log-files.ts";
import { createLogWriter, type Job } from "../logs/offset-store.ts";
import type { OutputSink, RunStart } from "../runs/model.ts";
import { logRejection, type Host } from "./host.ts";
import { expandHome, findCompleteLog, findNamedLogs, readNamedLogs } from "./named-logs.ts";
import { OutputFiles } from "./output-files.ts";
import { containsOutput, drainOutput } from "./output.ts";

const MAX_LABEL_LENGTH = 200;
/** `sbatch` prints the job id within this many characters. */
const SUBMISSION_CHARACTERS = 4096;

/** bash and zsh report a signal to an earlier background job when the next command returns. */
const JOB_NOTICE =
  /\[\d{1,4}\](?: {0,2}[+-] | {3}) ?(?:killed|terminated|segmentation fault|abort|bus error)[^\r\n]*/gi;

export interface Command {
  start: RunStart & { startedAt: number };
  info: Inspection;
  sink: OutputSink;
  /** The editor may lose the output of an instant command such as `cat`, so its files are read instead. */
  namedLogs: DiscoveredLog[];
  /** Reads the rest of the files that a command in the foreground writes. */
  finishLogs?: () => Promise<void>;
  job?: Job;
}

/** Reads one command from start to end, and returns whether the terminal delivered any output. */
export async function readCommand(
  host: Host,
  identified: Promise<Command["start"] | undefined>,
  output: AsyncIterable<string>,
  exit: Promise<number | undefined>,
): Promise<boolean> {
  const logs = await host.getLogFiles();
  const starting = identified.then((start) => start && startCommand(host, start, logs));
  logs.pauseUntil(starting);
  const command = await starting;
  if (!command) return true;
  const { start, info, sink, namedLogs, job } = command;
  let delivered = "";
  const interrupts = new InterruptDetector();
  try {
    await readNamedLogs(sink, namedLogs);
    const skip = info.kind === "mention" || namedLogs.length > 0;
    await drainOutput(output, exit, async (chunk) => {
      interrupts.push(chunk);
      if (delivered.length < SUBMISSION_CHARACTERS) {
        delivered += chunk.slice(0, SUBMISSION_CHARACTERS);
        if (job && job.id === undefined && (job.id = parseJobId(delivered))) logs.watchJob(job);
      }
      if (skip || !isSourceEnabled(start.source === "task" ? "tasks" : "terminal")) return;
      await sink.push(info.kind === "run" ? chunk.replace(JOB_NOTICE, "") : chunk);
    });
  } catch (error) {
    host.log.error("Reading a terminal failed.", error);
  }
  const exitCode = await exit;
  await command.finishLogs?.();
  await sink.end(exitCode, interrupts.wasInterrupted);
  const jobId = job?.id;
  if (jobId !== undefined)
    logRejection(
      host,
      "a SLURM job",
      import("./slurm-jobs.ts").then(({ followSlurmJob }) => followSlurmJob(host, jobId, start)),
    );
  return containsOutput(delivered);
}

async function startCommand(host: Host, initial: Command["start"], logs: LogFiles): Promise<Command> {
  const services = await host.getServices();
  const info = await services.inspect(initial.context);
  // Another program may be writing gigabytes of something that is no log.
  const isLog = (path: string): boolean => info.script !== undefined || LOG_NAME.test(getBaseName(path));
  const writes = info.writes.filter((path) => isLog(path) && !isComputedPath(path));
  const patterns = info.outputPatterns.filter(({ glob }) => isLog(glob));
  const isBackground = info.background || info.statusMask === "background";
  const files = { writes: writes.map(expandHome), appends: info.appends.map(expandHome) };
  const namedLogs = info.kind === "viewer" && !info.follows ? await findNamedLogs(info.reads) : [];
  // The debugger's launcher connects to a port that is gone afterwards.
  const repeatable = /^(?:run|submission)$/.test(info.kind) && !/debugpy[\\/]launcher/.test(initial.label);
  const start: Command["start"] = {
    ...initial,
    ...getRunTraits(info),
    label: truncateText(initial.label, MAX_LABEL_LENGTH),
    rerunTerminal: repeatable ? initial.rerunTerminal : undefined,
    outputTargets:
      namedLogs.length > 0
        ? namedLogs.map(({ path }) => path)
        : files.writes.filter((path) => !files.appends.includes(path)),
    isLauncher: isBackground && writes.length + patterns.length > 0 && logs.isEnabled,
    logPath: findCompleteLog(namedLogs),
  };
  const sink = services.runs.startRun(start);
  const { rerunTerminal } = start;
  const writer = createLogWriter(start);
  const command: Command = { start, info, sink, namedLogs };
  if (info.jobLogs.length > 0) {
    const fixed = info.jobLogs.filter((pattern) => !pattern.includes("%"));
    await logs.tailCommandOutput({ writes: fixed, appends: [] }, writer, { rerunTerminal, isQueued: true });
    logs.watchJob((command.job = { patterns: info.jobLogs, writer }));
  } else {
    const outputFiles = new OutputFiles(logs, {
      writer,
      tail: isBackground ? { rerunTerminal } : { fork: () => sink.fork() },
      patterns,
      shellProcessId: start.shellProcessId,
      onError: (error) => host.log.error("Finding a command's output files failed.", error),
    });
    await outputFiles.start(files);
    command.finishLogs = () => outputFiles.handleReturn();
  }
  return command;
}

/** Returns the run flags that the command's kind implies. */
export function getRunTraits(info: Inspection): Partial<RunStart> {
  if (info.kind === "viewer" || info.kind === "mention") return { isReplay: true, hasUnknownEnd: info.follows };
  return info.kind === "connection" ? { hasUnknownEnd: true } : getProgramTraits(info);
}

export function getProgramTraits({ script, isTraining, tooling, statusMask }: Inspection): Partial<RunStart> {
  return { script, isTraining, isPackageManager: tooling, statusMask };
}
