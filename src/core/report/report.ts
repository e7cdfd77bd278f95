import type { Cause } from "../rules/result.ts";
import type { Checkpoint, CheckpointSummary, RerunPlan } from "../checkpoints/checkpoint.ts";
import type { PrimaryLocation } from "../locate/locations.ts";
import type { Remedy, Rerun } from "../remedies/model/remedy.ts";
import type { LogExcerpt } from "../log/stream/line.ts";
import { getRelativePath, findRoot } from "../workspace/paths.ts";
import type { Edit, Position, SourceRange } from "../text/text.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { buildExplanation } from "./explanation.ts";

/** The output of `--json` and of the library. Fields may be added, never changed. */
export interface Report {
  version: 1;
  incidents: ReportedIncident[];
  /** One warning for each limit that was reached. */
  dropped: string[];
}

export interface ReportedIncident {
  kind: string;
  severity: "error" | "warning";
  title: string;
  count: number;
  location: (ReportedLocation & Pick<PrimaryLocation, "basis" | "drift">) | null;
  /** The range that the first safe repair changes, if it is not on the line of `location`. `remedy` is its id. */
  fixLocation?: ReportedLocation & { remedy: string };
  related: (ReportedLocation & { message: string })[];
  verdict: string;
  confidence: "certain" | "likely" | "possible";
  caveats: string[];
  error: LogExcerpt;
  causes: Cause[];
  advice: string[];
  remedies: ReportedRemedy[];
  symptoms: (LogExcerpt & { kind: string; count: number })[];
  ranks: number[];
  /** The run's latest complete checkpoint. */
  checkpoint?: ReportedCheckpoint & Pick<CheckpointSummary, "isFromFailedRun">;
  /** The paths of newer checkpoints that were skipped. */
  incompleteCheckpoints?: string[];
  /** The name of the input that contains it, if any. */
  log?: string;
}

/** `path` is relative to the program's working directory, unless it is outside that directory. */
export type ReportedCheckpoint = Omit<Checkpoint, "label">;

/** A path from its root. `root` is given where there are several, and `cell` (from 1) for a notebook. */
export interface ReportedFile {
  file: string;
  root?: string;
  cell?: number;
}

export interface ReportedLocation extends ReportedFile, Position {
  end: Position;
}

export interface ReportedRemedy extends Pick<
  Remedy,
  "id" | "title" | "detail" | "cost" | "provenance" | "applicability" | "unconfirmed" | "diagnostic"
> {
  edits: (ReportedFile & Omit<Edit, "file">)[];
  /** For one rerun with no edit: the variables to set, and the arguments to replace or append. */
  rerun?: { env: Record<string, string>; arguments: string[] } & Pick<Rerun, "command" | "commandSource">;
  rerunPlan?: Omit<RerunPlan, "checkpoint"> & { checkpoint: ReportedCheckpoint };
}

/** Determines how files are named. With no roots and no cells, their paths are unchanged. */
type ReportLayout = Pick<Workspace, "roots" | "cells">;

export function serializeIncident(diagnosis: Diagnosis, workspace: ReportLayout): ReportedIncident {
  const { incident, checkpoints } = diagnosis;
  const { location, fixLocation, related, verdict, caveats, error, causes, advice, fixes } =
    buildExplanation(diagnosis);
  const serializeRange = ({ file, start, end }: SourceRange): ReportedLocation => ({
    ...serializeFile(file, workspace),
    ...start,
    end,
  });
  return {
    kind: incident.kind,
    severity: incident.severity,
    title: incident.reading.title,
    count: incident.count,
    location: location ? { ...serializeRange(location), basis: location.basis, drift: location.drift } : null,
    fixLocation: fixLocation && { ...serializeRange(fixLocation), remedy: fixLocation.remedy.id },
    related: related.map((other) => ({ ...serializeRange(other), message: other.message })),
    verdict,
    confidence: incident.reading.confidence,
    caveats,
    error,
    causes,
    advice,
    remedies: fixes.map((remedy) => serializeRemedy(remedy, workspace)),
    symptoms: incident.symptoms.map(({ kind, count, text, logLine }) => ({ kind, count, text, logLine })),
    ranks: incident.ranks,
    checkpoint: checkpoints?.latest && {
      ...serializeCheckpoint(checkpoints.latest),
      isFromFailedRun: checkpoints.isFromFailedRun,
    },
    incompleteCheckpoints: checkpoints?.incomplete,
  };
}

function serializeCheckpoint({ label, step, epoch, verified }: Checkpoint): ReportedCheckpoint {
  return { path: label, step, epoch, verified };
}

function serializeRemedy(remedy: Remedy, workspace: ReportLayout): ReportedRemedy {
  const { id, title, detail, provenance, cost, applicability, unconfirmed, diagnostic, rerun, rerunPlan } = remedy;
  const description = { id, title, detail, provenance, cost, applicability, unconfirmed, diagnostic };
  return {
    ...description,
    edits: remedy.edits.map(({ file, start, end, text }) => ({ ...serializeFile(file, workspace), start, end, text })),
    rerun: rerun && {
      env: rerun.env ?? {},
      arguments: rerun.words?.flatMap(({ words }) => words) ?? [],
      command: rerun.command,
      commandSource: rerun.commandSource,
    },
    rerunPlan: rerunPlan && { ...rerunPlan, checkpoint: serializeCheckpoint(rerunPlan.checkpoint) },
  };
}

function serializeFile(path: string, { roots, cells }: ReportLayout): ReportedFile {
  const cell = cells.find((candidate) => candidate.path === path);
  const filePath = cell?.notebook ?? path;
  const root = roots.length > 1 ? findRoot(roots, filePath) : undefined;
  return { file: getRelativePath(roots, filePath), root, cell: cell && cell.index + 1 };
}
