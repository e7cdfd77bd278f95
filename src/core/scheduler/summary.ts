import { hasJobFailed, isJobActive, type SlurmJob } from "./job.ts";

const MAX_LISTED_LOCATIONS = 4;

/** Returns one sentence on a job or an array. `locations` has the `file:line` at which a task failed, by its id. */
export function summarizeJob(id: string, tasks: SlurmJob[], locations: ReadonlyMap<string, string>): string {
  const [first] = tasks;
  if (first?.id === id) {
    const reason = first.state === "PENDING" && first.reason ? ` (${first.reason})` : "";
    return `Job ${id} (${first.name}): ${first.state}${reason}${first.wasRequeued ? ", after a requeue" : ""}.`;
  }
  const failed = tasks.filter(hasJobFailed);
  const groups = new Map<string, SlurmJob[]>();
  for (const task of failed) {
    const key = locations.has(task.id) ? `at ${locations.get(task.id)}` : `with state ${task.state}`;
    groups.set(key, [...(groups.get(key) ?? []), task]);
  }
  const parts = [...groups]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, MAX_LISTED_LOCATIONS)
    .map(([key, members]) => `${countTasks(members)} ${key}`);
  const detail = groups.size > 1 ? `: ${parts.join(", ")}` : [...groups.keys()].map((key) => ` ${key}`).join("");
  const activeCount = countTasks(tasks.filter(isJobActive));
  const cancelledCount = countTasks(tasks.filter(({ state }) => state === "CANCELLED"));
  return [
    `Array ${id} (${first?.name}): ${countTasks(failed)} of ${countTasks(tasks)} failed${detail}.`,
    ...(cancelledCount > 0 ? [`Cancelled: ${cancelledCount}.`] : []),
    ...(activeCount > 0 ? [`Not finished: ${activeCount}.`] : []),
  ].join(" ");
}

/** Returns the index of an array's task, or the ranges of its pending tasks, in the syntax of `--array`. */
export function getTaskIndexes({ id }: SlurmJob): string {
  return /_\[?([\d,:-]+)/.exec(id)?.[1] ?? "";
}

function countTasks(tasks: SlurmJob[]): number {
  const ranges = tasks.flatMap((task) => getTaskIndexes(task).split(","));
  return ranges.reduce((count, range) => {
    const [start = 0, end = start, step = 1] = range.split(/[-:]/).map(Number);
    return count + Math.floor((end - start) / step) + 1;
  }, 0);
}
