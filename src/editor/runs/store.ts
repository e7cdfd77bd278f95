import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { CheckpointSummary } from "../../core/checkpoints/checkpoint.ts";
import type { Config } from "../../core/config/config.ts";
import type { Remedy } from "../../core/remedies/model/remedy.ts";
import type { Diagnosis } from "../../core/report/diagnosis.ts";
import type { RunContext } from "../../core/workspace/analysis-context.ts";
import { toUri } from "../common/documents.ts";
import { toRange } from "../common/locations.ts";
import { StorageRedactor } from "../storage/redaction.ts";
import type { StoredRun } from "../storage/schema.ts";
import type { StoredFile } from "../storage/stored-file.ts";
import type { ClassifierUpdate, LocatedIncident, LocationQuery } from "../worker/protocol.ts";
import { ClassifierClient, type ClassifierListener } from "./classifier-client.ts";
import { EditWatcher } from "./edit-watcher.ts";
import type { OutputSink, Run, RunStart, TrackedIncident } from "./model.ts";
import { addLimitWarning, createOutputSink } from "./output-sink.ts";
import { createRunRecord, isListed, pruneRuns, type IncidentRecord, type RunRecord } from "./records.ts";
import { RemedyCache, type CacheDependencies } from "./remedy-cache.ts";
import { deserializeRuns, serializeRuns } from "./serialization.ts";
import { createStallWatcher, withdrawCapturedIncidents } from "./stalls.ts";
import { deactivateSuperseded, linkDuplicate } from "./supersession.ts";
import { createEmptyLocations, updateIncidents } from "./update-incidents.ts";

type StoreDependencies = CacheDependencies & { storage: StoredFile<StoredRun[]> };
type PreviewOptions = { root?: string; context?: RunContext };

/** The only writer of run state. Other directories see it through the read-only `Run` and `TrackedIncident`. */
export class RunStore implements vscode.Disposable {
  private readonly dependencies: StoreDependencies;
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly started = new vscode.EventEmitter<Run>();
  private readonly ended = new vscode.EventEmitter<Run>();
  readonly onDidChange = this.changed.event;
  readonly onDidStart = this.started.event;
  /** Fires after the run's last incidents are published. */
  readonly onDidEnd = this.ended.event;

  /** In order of detection. */
  private runs: RunRecord[] = [];
  private readonly remedyCache: RemedyCache;
  private readonly edits: EditWatcher;
  private readonly redactor = new StorageRedactor();

  constructor(dependencies: StoreDependencies) {
    this.dependencies = dependencies;
    this.remedyCache = new RemedyCache(dependencies);
    this.edits = new EditWatcher(
      () => this.listRecords(),
      this.remedyCache,
      () => this.reconcileState(),
    );
    dependencies.settings.onDidChange(() => {
      this.remedyCache.invalidate(this.listRecords());
      this.reconcileState();
    });
  }

  async restore(): Promise<void> {
    this.runs = deserializeRuns((await this.dependencies.storage.load()) ?? [], toEditorLocation);
    await this.edits.verify(this.listRecords());
    if (this.runs.length > 0) this.reconcileState();
  }

  /** Recent runs that are training runs or have an incident, newest first. */
  listRuns(): Run[] {
    return this.runs.filter(isListed).reverse();
  }

  /** Active incidents, the latest failure first. */
  listActiveIncidents(): TrackedIncident[] {
    const getLatestTime = (run: RunRecord): number => Math.max(...run.allIncidents.map((tracked) => tracked.foundAt));
    const runs = this.runs.toReversed().filter((run) => run.allIncidents.length > 0);
    return runs
      .sort((a, b) => getLatestTime(b) - getLatestTime(a))
      .flatMap((run) => run.incidents.filter((tracked) => tracked.isActive));
  }

  findIncident(id: string): TrackedIncident | undefined {
    return this.listRecords().find((tracked) => tracked.id === id && !tracked.isDismissed);
  }

  /** Returns the incident to show first for `run`, which may be another run's incident for the same failure. */
  findFirstIncident(run: Run): TrackedIncident | undefined {
    const tracked = (run as RunRecord).allIncidents.find((candidate) => !candidate.isSuppressed);
    return tracked?.duplicateOf ?? tracked;
  }

  /** Returns the kinds of the failures that settings hide in `run`, which the user requested. */
  listMutedKinds(run: Run): string[] {
    return (run as RunRecord).allIncidents
      .filter(({ isSuppressed }) => isSuppressed)
      .map(({ diagnosis }) => diagnosis.incident.kind);
  }

  startRun(start: RunStart): OutputSink {
    const run = createLiveRun(start);
    this.runs.push(run);
    this.started.fire(run);
    if (isListed(run) || this.hasOpenIncidents()) this.reconcileState();
    return this.createSink(run, async () => {
      if (run.isInspected && !run.hasProbeRecords) await this.explainMissingProbe(run);
      run.isLive = false;
      this.runs = pruneRuns(this.runs);
      if (isListed(run) || this.hasOpenIncidents()) this.reconcileState();
      this.ended.fire(run);
      run.execution = undefined;
    });
  }

  /** Diagnoses `text` without recording a run or showing a diagnostic. `root` replaces the workspace roots. */
  async preview(text: string, { root, context = {} }: PreviewOptions = {}): Promise<TrackedIncident[]> {
    const run = { source: "text", label: "Text", context, isRequested: true } as const;
    const record = Object.assign(createLiveRun(run), { root });
    const sink = this.createSink(record, () => void (record.isLive = false));
    await sink.push(text);
    await sink.end(context.exitCode);
    return [...record.incidents];
  }

  /** Diagnoses the `text` of `captureStacks`, and replaces the incident of the previous capture. */
  async addCapturedStacks(run: Run, text: string): Promise<TrackedIncident | undefined> {
    const record = run as RunRecord;
    withdrawCapturedIncidents(record);
    const client = this.createClient(record);
    await client.push(text);
    await client.end();
    record.capturedIncidents = record.allIncidents.filter(({ stream }) => client.owns(stream));
    return record.capturedIncidents[0];
  }

  /** Reads the run's checkpoints from the disk again. */
  findCheckpoints(tracked: TrackedIncident): Promise<CheckpointSummary | undefined> {
    return this.remedyCache.findCheckpoints(tracked as IncidentRecord);
  }

  /** Computed against the current buffers, and cached until one changes. Also updates `tracked.diagnosis.remedies`. */
  async getRemedies(tracked: TrackedIncident): Promise<Remedy[]> {
    const existing = tracked.diagnosis.remedies;
    const remedies = await this.remedyCache.get(tracked as IncidentRecord);
    if (remedies !== existing && this.findIncident(tracked.id)) this.changed.fire();
    return remedies;
  }

  /** Returns an edit that removes each debugging flag in the document. Never rejects. */
  findDebugFlagRemovals(uri: vscode.Uri): Promise<Remedy[]> {
    return this.remedyCache.findDebugFlagRemovals(uri);
  }

  /** Lowers the rank of a remedy that did not fix this kind of failure in this script. */
  recordIneffectiveRemedy(tracked: TrackedIncident, attemptKey: string): void {
    this.remedyCache.recordIneffectiveRemedy(tracked as IncidentRecord, attemptKey);
    this.changed.fire();
  }

  /** Hides the diagnostic while a fix for `tracked` is in the files, and restores it when the fix is reverted. */
  setFixApplied(tracked: TrackedIncident, isApplied: boolean, { hasPassed = false } = {}): void {
    const record = tracked as IncidentRecord;
    if (isApplied === (record.suspensions.fixApplied ?? false)) return;
    record.suspensions.fixApplied = isApplied;
    // A rerun that passed with the fix is no evidence about the files without it.
    if (hasPassed && !isApplied) Object.assign(record, { isDeactivated: false, revertedAt: Date.now() });
    this.reconcileState();
  }

  setStatusMask(run: Run, statusMask: Run["statusMask"]): void {
    (run as RunRecord).statusMask = statusMask;
  }

  /** `run` takes the command of `original`, so that a later rerun does not load the probe. */
  markInspected(run: Run, { label, context: { command, cwd } }: Run): void {
    Object.assign(run, { isInspected: true, label, context: { ...run.context, command, cwd } });
  }

  /** Removes the incident permanently. */
  dismiss(tracked: TrackedIncident): void {
    Object.assign(tracked, { isDeactivated: true, isDismissed: true });
    this.reconcileState();
  }

  clear(): void {
    // A live run keeps its incidents, or its next snapshot would add them again.
    for (const tracked of this.listRecords()) Object.assign(tracked, { isDeactivated: true, isDismissed: true });
    this.runs = this.runs.filter((run) => run.isLive);
    this.reconcileState();
  }

  dispose(): void {
    for (const part of [this.edits, this.changed, this.started, this.ended]) part.dispose();
  }

  private listRecords(): IncidentRecord[] {
    return this.runs.flatMap((run) => run.allIncidents);
  }

  private hasOpenIncidents(): boolean {
    return this.listRecords().some((tracked) => !tracked.isDeactivated);
  }

  private createSink(run: RunRecord, finish: () => Promise<void> | void): OutputSink {
    const stallWatcher = createStallWatcher(run, () => this.reconcileState());
    const subscriptions: vscode.Disposable[] = [];
    const finishRun = (): Promise<void> | void => {
      for (const subscription of subscriptions) subscription.dispose();
      return finish();
    };
    return createOutputSink(run, () => this.createClient(run, subscriptions), finishRun, stallWatcher);
  }

  private createClient(run: RunRecord, subscriptions?: vscode.Disposable[]): ClassifierClient {
    const { worker, settings, log } = this.dependencies;
    const listener: ClassifierListener = {
      onUpdate: (stream, update) => this.publish(run, stream, update),
      onLimitWarning: (message) => addLimitWarning(run, message),
      onError: (error) => log.error(`Reading the ${run.source} failed.`, error),
    };
    // A requested run keeps its muted incidents, suppressed, so that the result can name them.
    const getConfig = (): Config => (run.isRequested ? { ...settings.config, mutedKinds: [] } : settings.config);
    const client = new ClassifierClient(worker, getConfig(), listener);
    subscriptions?.push(settings.onDidChange(() => client.setConfig(getConfig())));
    return client;
  }

  private async publish(run: RunRecord, stream: string, update: ClassifierUpdate): Promise<void> {
    run.hasProbeRecords ||= update.hasProbeRecords;
    const added = await updateIncidents(run, stream, update, (queries) => this.locate(run, queries), toEditorLocation);
    for (const message of update.dropped) addLimitWarning(run, message);
    if (!this.runs.includes(run)) return;
    // The user may have typed while the locations were being computed.
    this.edits.verifyOpen(added);
    this.reconcileState(added);
  }

  /** A submitted job or a background process prints its records later. */
  private async explainMissingProbe(run: RunRecord): Promise<void> {
    if (run.wasInterrupted || run.statusMask === "submitted" || run.statusMask === "background") return;
    const { worker, settings, log } = this.dependencies;
    try {
      run.missingProbeReason = await worker.call("findMissingProbeReason", run.context, settings.createSnapshot(run));
    } catch (error) {
      log.error("Explaining the missing probe failed.", error);
    }
  }

  /** A failure is still reported, with no location, if locating it fails. */
  private async locate(run: RunRecord, queries: LocationQuery[]): Promise<LocatedIncident[]> {
    const { worker, settings, log } = this.dependencies;
    try {
      const { results, limitWarnings } = await worker.call("locateIncidents", queries, settings.createSnapshot(run));
      for (const message of limitWarnings) addLimitWarning(run, message);
      return results;
    } catch (error) {
      log.error("Locating the failure failed.", error);
      return queries.map(createEmptyLocations);
    }
  }

  /** Applies suppression, supersession and de-duplication, then saves and notifies the views. */
  private reconcileState(added: IncidentRecord[] = []): void {
    const incidents = this.listRecords();
    for (const tracked of incidents) tracked.isSuppressed = !this.dependencies.settings.shouldReport(tracked);
    deactivateSuperseded(this.runs);
    for (const tracked of added) linkDuplicate(tracked, this.runs);
    this.edits.watchDisk(incidents.some((tracked) => !tracked.isDeactivated && !tracked.isSuppressed));
    this.dependencies.storage.save(() => this.redactor.redactRuns(serializeRuns(this.runs)));
    this.changed.fire();
  }
}

function createLiveRun(start: RunStart): RunRecord {
  const { startedAt = Date.now() } = start;
  return createRunRecord({ ...start, id: randomUUID(), startedAt, isLive: true, limitWarnings: [], allIncidents: [] });
}

function toEditorLocation({ placement: { location } }: Diagnosis): vscode.Location | undefined {
  const uri = location && toUri(location.file);
  return location && uri && new vscode.Location(uri, toRange(location));
}
