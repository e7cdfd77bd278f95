import type * as vscode from "vscode";
import { addLimitWarning } from "./output-sink.ts";
import type { CheckpointSummary } from "../../core/checkpoints/checkpoint.ts";
import type { RemedyQuery } from "../../core/remedies/find-remedies.ts";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import { toPath } from "../common/documents.ts";
import type { WorkerClient } from "../worker/client.ts";
import type { LiveConfig } from "./live-config.ts";
import { getRunContext, type IncidentRecord } from "./records.ts";

const MAX_TRIED = 200;

export type CacheDependencies = { worker: WorkerClient; settings: LiveConfig; log: vscode.LogOutputChannel };

/** Computes an incident's remedies on demand, and again after a file has changed. */
export class RemedyCache {
  private readonly dependencies: CacheDependencies;
  private tried: { subject: string; key: string }[] = [];
  /** Counts file changes, so that incidents outside the store, as in a preview, are invalidated too. */
  private revision = 0;
  private readonly revisions = new WeakMap<IncidentRecord, number>();

  constructor(dependencies: CacheDependencies) {
    this.dependencies = dependencies;
  }

  async get(tracked: IncidentRecord): Promise<Remedy[]> {
    for (;;) {
      if (!tracked.remedies || this.revisions.get(tracked) !== this.revision) {
        this.revisions.set(tracked, this.revision);
        tracked.remedies = this.compute(tracked);
      }
      const pending = tracked.remedies;
      const remedies = await pending;
      // An edit that was computed for other text would damage the file.
      if (tracked.remedies !== pending || this.revisions.get(tracked) !== this.revision) continue;
      if (tracked.diagnosis.remedies !== remedies) tracked.diagnosis = { ...tracked.diagnosis, remedies };
      return remedies;
    }
  }

  async findDebugFlagRemovals(uri: vscode.Uri): Promise<Remedy[]> {
    const path = toPath(uri);
    if (path === undefined) return [];
    const snapshot = this.dependencies.settings.createSnapshot({ outputTargets: [path] });
    return this.dependencies.worker.call("findFlagRemovals", path, snapshot).catch((error) => this.logError(error));
  }

  /** Returns whether a view may be showing the invalidated remedies. */
  invalidate(incidents: readonly IncidentRecord[]): boolean {
    this.revision += 1;
    const shown = incidents.filter((tracked) => tracked.diagnosis.remedies);
    for (const tracked of shown) tracked.diagnosis = { ...tracked.diagnosis, remedies: undefined };
    return shown.length > 0;
  }

  recordIneffectiveRemedy(tracked: IncidentRecord, key: string): void {
    this.tried = [...this.tried, { subject: getFailureKey(tracked), key }].slice(-MAX_TRIED);
    this.invalidate([tracked]);
  }

  findCheckpoints(tracked: IncidentRecord): Promise<CheckpointSummary | undefined> {
    const { worker, settings } = this.dependencies;
    return worker.call("findCheckpoints", this.createQuery(tracked), settings.createSnapshot(tracked.run));
  }

  private async compute(tracked: IncidentRecord): Promise<Remedy[]> {
    const { worker, settings } = this.dependencies;
    try {
      const snapshot = settings.createSnapshot(tracked.run);
      const { remedies, checkpoints, limitWarnings } = await worker.call(
        "computeRemedies",
        this.createQuery(tracked),
        snapshot,
      );
      tracked.diagnosis = { ...tracked.diagnosis, checkpoints };
      for (const message of limitWarnings) addLimitWarning(tracked.run, message);
      return remedies;
    } catch (error) {
      return this.logError(error);
    }
  }

  private createQuery(tracked: IncidentRecord): RemedyQuery {
    const { incident, placement } = tracked.diagnosis;
    const tried = this.tried.filter(({ subject }) => subject === getFailureKey(tracked)).map(({ key }) => key);
    // Output that is replayed or read from a file is older than its run record.
    const startedAt = tracked.run.rerunTerminal && !tracked.run.isReplay ? tracked.run.startedAt : undefined;
    return { incident, placement, run: { ...getRunContext(tracked.run, tracked.loggedCommand), startedAt }, tried };
  }

  private logError(error: unknown): Remedy[] {
    this.dependencies.log.error("Finding fixes failed.", error);
    return [];
  }
}

function getFailureKey({ run, diagnosis }: IncidentRecord): string {
  return `${diagnosis.incident.kind} ${run.script ?? diagnosis.placement.script ?? run.label}`;
}
