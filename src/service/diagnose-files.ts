import { fstatSync, type Stats } from "node:fs";
import { stat } from "node:fs/promises";
import { groupLogs, readLogGroup } from "../core/incidents/log-groups.ts";
import { getExtension, getRelativePath } from "../core/workspace/paths.ts";
import { diagnoseStream, type DiagnosisResult } from "./diagnose.ts";
import { getDiskPath, isArchiveName } from "../node/containers/archive.ts";
import { formatUnreadNote, listLogs, type LogListing } from "../node/list-logs.ts";
import { LogSourceBuilder } from "./log-source.ts";
import { readLog } from "../node/read-log.ts";
import { describeError, rethrowAs, UserError } from "./errors.ts";
import { diagnoseNotebook } from "./diagnose-notebook.ts";
import { toAbsolutePath, type DiagnosisContext } from "./context.ts";

const STANDARD_INPUT = "-";

/** Returns the logs that `names` denote, with each directory or archive expanded. `-` or no name is standard input. */
export async function listInputs(names: readonly string[]): Promise<LogListing> {
  if (names.length === 0 && process.stdin.isTTY) throw new UserError("name a log file, or pipe a run's output in");
  const listings = await Promise.all((names.length > 0 ? names : [STANDARD_INPUT]).map(expandInput));
  return {
    paths: [...new Set(listings.flatMap(({ paths }) => paths))],
    skippedNote: listings.flatMap(({ skippedNote }) => skippedNote ?? []).join(" ") || undefined,
    unreadNotes: listings.flatMap(({ unreadNotes }) => unreadNotes),
  };
}

/** Diagnoses the logs of `listing`, and adds its notes to the result. */
export async function diagnoseListing(listing: LogListing, context: DiagnosisContext): Promise<DiagnosisResult> {
  const { incidents, limitWarnings, hasUnreadInput } = await diagnoseFiles(listing.paths, context);
  return {
    incidents,
    limitWarnings: [...listing.unreadNotes, ...limitWarnings, ...(listing.skippedNote ? [listing.skippedNote] : [])],
    hasUnreadInput: hasUnreadInput === true || listing.unreadNotes.length > 0,
  };
}

/** Diagnoses the logs and notebooks at `paths`. The last input's incidents come first, and errors before warnings. */
export async function diagnoseFiles(paths: readonly string[], context: DiagnosisContext): Promise<DiagnosisResult> {
  const unreadNotes: string[] = [];
  async function* readInput(file: string): AsyncGenerator<Uint8Array> {
    const name = file === STANDARD_INPUT ? "standard input" : file;
    const onUnread = (reason: string): unknown => unreadNotes.push(formatUnreadNote(name, reason));
    try {
      yield* readLog(file === STANDARD_INPUT ? process.stdin : file, onUnread);
    } catch (error) {
      // One unreadable file must not hide the failures in the others.
      if (paths.length === 1) rethrowAs(`read ${name}`)(error);
      onUnread(describeError(error));
    }
  }
  const isNotebook = (file: string): boolean => getExtension(file) === ".ipynb";
  const results: DiagnosisResult[] = [];
  for (const group of groupLogs(paths.filter((file) => !isNotebook(file))))
    results.push(await diagnoseLogs(group, readInput, context));
  for (const notebook of paths.filter(isNotebook)) results.push(...(await diagnoseNotebook(notebook, context)));
  const incidents = results.toReversed().flatMap((result) => result.incidents);
  const errors = results.length > 1 ? incidents.filter(({ diagnosis }) => diagnosis.incident.severity === "error") : [];
  const limitWarnings = [...new Set([...unreadNotes, ...results.flatMap((result) => result.limitWarnings)])];
  return {
    incidents: [...new Set([...errors, ...incidents])],
    limitWarnings,
    hasUnreadInput: unreadNotes.length > 0 || results.some((result) => result.hasUnreadInput),
  };
}

async function diagnoseLogs(
  group: string[],
  readInput: (file: string) => AsyncIterable<Uint8Array>,
  context: DiagnosisContext,
): Promise<DiagnosisResult> {
  const paths = group.filter((file) => file !== STANDARD_INPUT);
  const sourceBuilder = context.hashesLogs
    ? new LogSourceBuilder(paths, await Promise.all(group.map(statInput)))
    : undefined;
  async function* readAndHash(file: string): AsyncGenerator<Uint8Array> {
    for await (const chunk of readInput(file)) {
      sourceBuilder?.addChunk(chunk);
      yield chunk;
    }
  }
  const logFile = group[0] === STANDARD_INPUT ? undefined : group[0];
  const result = await diagnoseStream(readLogGroup(group, readAndHash), {
    ...context,
    run: { ...context.run, logFile },
  });
  const suffix = group.length > 1 ? ` and ${group.length - 1} more` : "";
  const log = logFile && getRelativePath(context.project.workspace.roots, logFile) + suffix;
  const source = sourceBuilder?.build();
  return { ...result, incidents: result.incidents.map((incident) => ({ ...incident, log, source })) };
}

async function statInput(file: string): Promise<Stats> {
  return file === STANDARD_INPUT ? fstatSync(0) : stat(getDiskPath(file)).catch(rethrowAs(`read ${file}`));
}

async function expandInput(name: string): Promise<LogListing> {
  if (name === STANDARD_INPUT) return { paths: [name], unreadNotes: [] };
  const path = toAbsolutePath(name);
  if (!(await statInput(name)).isDirectory() && !isArchiveName(name)) return { paths: [path], unreadNotes: [] };
  const listing = await listLogs(path).catch(rethrowAs(`read ${name}`));
  if (listing.paths.length > 0) return listing;
  throw new UserError(
    [`${name} contains no log files.`, ...listing.unreadNotes, listing.skippedNote ?? ""].join(" ").trim(),
  );
}
