import { getBaseName, getDirectoryName } from "../workspace/paths.ts";

const STREAM_SUFFIX = /(?:[._-](?:std)?(?:out|err)(?:put|or)?)?(?:\.(?:log|txt|out|err))?(?:\.(?:gz|zst|xz|bz2))?$/i;
const RANK = /((?:rank|worker|node|proc|gpu)(?:log)?[._-]?)\d{1,6}/gi;
const JOB_ID = /(?<!\d)\d{4,12}(?:_\d{1,6})?(?!\d)/;

/** Groups `paths` by run, in reading order. A run's files share a job id, or differ only in rank or stream. */
export function groupLogs(paths: readonly string[]): string[][] {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const key = getRunKey(path);
    groups.set(key, [...(groups.get(key) ?? []), path]);
  }
  // Standard output comes first, so that its progress does not seem to follow the failure in standard error.
  const comparePaths = (a: string, b: string): number =>
    Number(isErrorStream(a)) - Number(isErrorStream(b)) || a.localeCompare(b, "en", { numeric: true });
  return [...groups.values()].map((group) => group.sort(comparePaths));
}

/** Reads the files of one run as one stream, with the header that `tail` puts between files. */
export async function* readLogGroup(
  paths: readonly string[],
  read: (path: string) => AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array | string> {
  for (const [index, path] of paths.entries()) {
    const header = `==> ${path.split("/").slice(-3).join("/")} <==\n`;
    if (index > 0) yield `\n${header}`;
    else if (paths.length > 1 && parseRankFromPath(path) !== undefined) yield header;
    yield* read(path);
  }
}

/** A file of a group, and the number that its first line has in the stream of `readLogGroup`. */
export interface LogFileStart {
  path: string;
  firstLine: number;
}

/** Returns the file that contains the stream's line `logLine`, and the line's number in that file. */
export function findFileLine(
  files: readonly LogFileStart[],
  logLine: number,
): { path: string; line: number } | undefined {
  const file = files.findLast(({ firstLine }) => firstLine <= logLine);
  return file && { path: file.path, line: logLine - file.firstLine + 1 };
}

export const FILE_HEADER_TRIGGER = " <==";

export function isFileHeader(text: string): boolean {
  return /^==> .{1,500} <==$/.test(text);
}

export function parseRankFromPath(path: string): number | undefined {
  const rank = /(?:rank[._-]?|attempt_\d{1,6}\/)(\d{1,6})(?!\d)[^/]{0,200}(?:\/[^/]{0,200})?$/i.exec(path)?.[1];
  return rank === undefined ? undefined : Number(rank);
}

function getRunKey(path: string): string {
  const name = getBaseName(path)
    .replace(/\.[oe](\d{3,12})$/, ".$1")
    .replace(/^(?:std)?(?:out|err)(?=\.|$)/, "");
  // torchrun keeps each rank's streams in `attempt_0/<rank>/`, and other tools in `rank_0/` or `out/` and `err/`.
  const directory = getDirectoryName(path)
    .replace(/(\/attempt_\d+)\/\d+$/, "$1")
    .replace(/\/(?:(?:rank|worker|node)[._-]?\d+|(?:std)?(?:out|err))$/, "");
  const stem = name
    .replace(STREAM_SUFFIX, "")
    .replace(RANK, "$1#")
    // submitit writes `<job>_<task>_log`.
    .replace(/_\d{1,6}_log$/, "_#_log");
  const job = JOB_ID.exec(stem)?.[0];
  const isScheduledJob = job !== undefined && /\.(?:out|err)(?:\.(?:gz|zst|xz|bz2))?$/.test(path) && isJobId(job);
  return `${directory}/${isScheduledJob ? job : stem}`;
}

/** File names also contain years, dates, sizes and step counts. */
function isJobId(digits: string): boolean {
  const isDate = /^(?:19|20)\d\d(?:[01]\d[0-3]\d)?(?:_|$)/.test(digits);
  const number = Number.parseInt(digits, 10);
  return !isDate && number % 1000 !== 0 && !Number.isInteger(Math.log2(number));
}

function isErrorStream(path: string): boolean {
  return /(?:^|[._/-])(?:std)?err(?:or)?(?:[./]|$)|\.e\d{3,12}$/i.test(
    path.slice(getDirectoryName(getDirectoryName(path)).length),
  );
}
