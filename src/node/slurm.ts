import { isJobId, type SlurmJob } from "../core/scheduler/job.ts";
import { mergeJobs, parsePartitionLimits, parseSacct, parseScontrol } from "../core/scheduler/parse-output.ts";
import { runProbe } from "./environment.ts";

const TIMEOUT_SECONDS = 15;
const COMPLETION_FIELDS = "JobID,State,ExitCode,Partition,NodeList,Elapsed,Timelimit,JobName,WorkDir";
const ACCOUNTING_FIELDS = `JobIDRaw,User,MaxRSS,${COMPLETION_FIELDS}`;
const MAX_RECENT_JOB_COUNT = 200;

/** SLURM did not report a job. `isTransient` means that a later query may succeed. */
export class SlurmError extends Error {
  isTransient = false;
}

/** Returns the job `id`, or every task of the array `id`. Like every query here, it needs a trusted workspace. */
export async function queryJob(id: string): Promise<SlurmJob[]> {
  if (!isJobId(id)) throw new SlurmError(`"${id}" is not a job id, such as 4182 or 4182_3`);
  const [current, accounted] = await Promise.all([
    runProbe("scontrol", ["--oneliner", "show", "job", id], TIMEOUT_SECONDS),
    queryAccounting(["--duplicates", `--jobs=${id}`]),
  ]);
  const jobs = mergeJobs(accounted, typeof current === "string" ? parseScontrol(current) : []);
  if (jobs.length > 0) return jobs;
  if (typeof current === "string" || current.reason.includes("Invalid job id"))
    throw new SlurmError(`SLURM has no record of job ${id}; if it has expired, diagnose its log file`);
  if (current.missing) throw new SlurmError("scontrol is not on the PATH, so SLURM cannot be queried");
  throw Object.assign(new SlurmError(`scontrol failed: ${current.reason}`), { isTransient: true });
}

/** Returns the user's jobs of the last week, newest first. An array is listed once, with its tasks' states. */
export async function listRecentJobs(user: string): Promise<{ id: string; name: string; states: string[] }[]> {
  const [queue, accounted] = await Promise.all([
    runQuery("squeue", ["--noheader", `--user=${user}`, "--states=all", "--format=%i|%T|%j"]),
    queryAccounting(["--allocations", `--user=${user}`, "--starttime=now-7days"]),
  ]);
  const current = parseSacct(`JobID|State|JobName\n${queue}`);
  const jobs = new Map<string, { id: string; name: string; states: string[] }>();
  for (const { id: taskId, name, state } of new Map([...accounted, ...current].map((job) => [job.id, job])).values()) {
    const id = String(Number.parseInt(taskId, 10));
    jobs.set(id, { id, name, states: [...new Set([...(jobs.get(id)?.states ?? []), state])] });
  }
  return [...jobs.values()].sort((a, b) => Number(b.id) - Number(a.id)).slice(0, MAX_RECENT_JOB_COUNT);
}

/** Returns the batch script as it was submitted, if the controller or the database still has it. */
export async function queryBatchScript({ rawId }: SlurmJob): Promise<string | undefined> {
  const output =
    (await runQuery("scontrol", ["write", "batch_script", rawId, "-"])) ||
    (await runQuery("sacct", ["--batch-script", `--jobs=${rawId}`]));
  const offset = output.search(/^#!/m);
  return offset === -1 ? undefined : output.slice(offset);
}

export async function queryPartitionLimits({ partition }: SlurmJob): Promise<ReturnType<typeof parsePartitionLimits>> {
  if (partition === undefined) return {};
  return parsePartitionLimits(
    await runQuery("sinfo", ["--noheader", "--exact", `--partition=${partition}`, "--format=%l|%m"]),
  );
}

/** Queries the database, or on a cluster without one the job completion log. */
async function queryAccounting(filters: string[]): Promise<SlurmJob[]> {
  const variants = [
    [`--format=${ACCOUNTING_FIELDS},SubmitLine`],
    // SLURM before 21.08 has no SubmitLine.
    [`--format=${ACCOUNTING_FIELDS}`],
    ["--completion", `--format=${COMPLETION_FIELDS}`],
  ];
  for (const variant of variants) {
    const output = await runProbe("sacct", ["--parsable2", ...filters, ...variant], TIMEOUT_SECONDS);
    if (typeof output === "string") return parseSacct(output);
    if (!/Invalid field|storage is disabled/.test(output.reason)) break;
  }
  return [];
}

/** Returns the output of an optional query, which is empty if it fails. */
async function runQuery(program: string, args: string[]): Promise<string> {
  const output = await runProbe(program, args, TIMEOUT_SECONDS);
  return typeof output === "string" ? output : "";
}
