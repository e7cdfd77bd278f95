import * as vscode from "vscode";
import type { Config } from "../../core/config/config.ts";
import { readConfig } from "../../core/config/read-config.ts";
import { matchesKind } from "../../core/incidents/kind-pattern.ts";
import { truncateText } from "../../core/text/text.ts";
import { createWorkspaceSnapshot, type SnapshotScope } from "../common/documents.ts";
import { escapeLinks } from "../common/plain-text.ts";
import { getGlobs, getSetting, GLOB_SETTINGS } from "../common/settings.ts";
import type { WorkerClient } from "../worker/client.ts";
import type { WorkspaceSnapshot } from "../worker/protocol.ts";
import type { IncidentRecord } from "./records.ts";
import { isRelevant, type PythonExceptions } from "./relevance.ts";

const MAX_SHOWN_PROBLEMS = 5;

/** The validated settings, kept up to date. An invalid one is reported once. */
export class LiveConfig implements vscode.Disposable {
  private readonly log: vscode.LogOutputChannel;
  private readonly worker: Pick<WorkerClient, "call">;
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  config: Config;
  private pythonExceptions: PythonExceptions = "ml";
  private reported: string[] = [];
  private readonly listener = vscode.workspace.onDidChangeConfiguration((event) => {
    if (!event.affectsConfiguration("trainDoctor")) return;
    this.config = this.read();
    this.changed.fire();
  });

  constructor(log: vscode.LogOutputChannel, worker: Pick<WorkerClient, "call">) {
    this.worker = worker;
    this.log = log;
    this.config = this.read();
  }

  createSnapshot(run?: SnapshotScope): WorkspaceSnapshot {
    return createWorkspaceSnapshot(this.config, run);
  }

  shouldReport({ diagnosis: { incident, placement }, importsFramework, run }: IncidentRecord): boolean {
    if (matchesKind(incident.kind, this.config.mutedKinds)) return false;
    return isRelevant(incident, { placement, importsFramework }, run, this.pythonExceptions);
  }

  dispose(): void {
    this.listener.dispose();
    this.changed.dispose();
  }

  private read(): Config {
    const exceptions = getSetting("pythonExceptions");
    this.pythonExceptions = exceptions === "all" || exceptions === "off" ? exceptions : "ml";
    const { config, problems } = readConfig(getSetting);
    for (const name of GLOB_SETTINGS) getGlobs(name, problems);
    this.reportProblems(config, problems).catch((error: unknown) => this.log.error("Checking settings failed.", error));
    return config;
  }

  private async reportProblems(config: Config, problems: string[]): Promise<void> {
    // Only the worker loads the rules.
    const unknownKinds = config.mutedKinds.length > 0 ? await this.worker.call("findUnknownKinds", config) : [];
    for (const kind of unknownKinds)
      problems.push(`trainDoctor.mutedKinds: ${JSON.stringify(truncateText(kind, 60))} matches no kind of failure.`);
    const newProblems = problems.filter((problem) => !this.reported.includes(problem));
    this.reported = problems;
    for (const problem of newProblems) this.log.warn(problem);
    if (newProblems.length === 0) return;
    const omittedCount = newProblems.length - MAX_SHOWN_PROBLEMS;
    const more = omittedCount > 0 ? ` The Train Doctor output channel lists ${omittedCount} more.` : "";
    const shown = escapeLinks(newProblems.slice(0, MAX_SHOWN_PROBLEMS).join(" "));
    void vscode.window.showWarningMessage(`Train Doctor: ${shown}${more}`);
  }
}
