import { escapeRegExp } from "../../core/text/text.ts";
import { getBaseName, getDirectoryName } from "../../core/workspace/paths.ts";
import type { Job } from "./offset-store.ts";

/** Slurm's placeholders, which may give a width to pad to, as in `%4a`. */
const PLACEHOLDER = /(%\d{0,2}[a-z%])/i;

/** The id that `sbatch` prints, also with `--parsable`. */
export function parseJobId(output: string): string | undefined {
  return /(?:^|\x07)(?:Submitted batch job )?(\d{1,12})(?:;[\w-]{1,64}| on cluster \S{1,64})?\r?\n/m.exec(output)?.[1];
}

/** The directories that a job's logs appear in. One that is named after the job is known once its id is. */
export function listJobDirectories({ patterns, id }: Job): string[] {
  const directories = patterns.map((pattern) => getDirectoryName(pattern).replace(/%[jA]/g, (text) => id ?? text));
  return [...new Set(directories.filter((directory) => !PLACEHOLDER.test(directory)))];
}

/** With `anyId`, the logs of other jobs that are named in the same way match too, such as an array's tasks under `%j`. */
export function isJobLog(job: Job, path: string, { anyId = false } = {}): boolean {
  if (!listJobDirectories(job).includes(getDirectoryName(path))) return false;
  return job.patterns.some((pattern) =>
    compileNamePattern(getBaseName(pattern), anyId ? undefined : job.id).test(getBaseName(path)),
  );
}

function compileNamePattern(name: string, id: string | undefined): RegExp {
  const parts = name.split(PLACEHOLDER).map((part, index) => {
    if (index % 2 === 0) return escapeRegExp(part);
    const letter = part.slice(-1);
    if (letter === "%") return "%";
    if (letter === "j" || letter === "A") return id === undefined ? "\\d{1,12}" : `0{0,10}${id}`;
    return letter === "a" ? "\\d{1,12}" : "[\\w.-]{1,64}";
  });
  return new RegExp(`^${parts.join("")}$`);
}
