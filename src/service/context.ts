import { stat } from "node:fs/promises";
import path from "node:path";
import { normalize, findRoot } from "../core/workspace/paths.ts";
import { AnalysisContext, type RunContext } from "../core/workspace/analysis-context.ts";
import { createDiskWorkspace, type DiskWorkspaceOptions } from "../node/disk-workspace.ts";
import { loadWasm } from "../node/wasm.ts";
import { readWorkspaceSettings } from "../node/workspace-settings.ts";
import type { Config } from "../core/config/config.ts";
import { rethrowAs, UserError } from "./errors.ts";

export interface RunOptions {
  /** The root directories. The default is the current directory. */
  workspace?: string[];
  cwd?: string;
  command?: string;
  exitCode?: number;
}

export interface DiagnosisContext {
  project: AnalysisContext;
  run: RunContext;
  /** The command is started with the probe, so output without its records needs an explanation. */
  isInspected?: boolean;
  /** The remedy that the user asked for. */
  requestedRemedyId?: string;
  /** Computes `DiagnosedIncident.source`, which `planFix` needs. Hashing is slower than classifying healthy output. */
  hashesLogs?: boolean;
}

/** Opens the workspace with its settings. `onWarning` receives each invalid setting. */
export async function createContext(
  options: RunOptions,
  onWarning: (message: string) => void,
): Promise<DiagnosisContext> {
  const { workspace = ["."], command, exitCode } = options;
  const roots = await Promise.all(workspace.map(resolveRoot));
  const { config, problems } = await readWorkspaceSettings(roots[0] ?? ".");
  problems.forEach(onWarning);
  // A command ran in the current directory by default, or in the first root if that is outside the workspace.
  const defaultDirectory = findRoot(roots, toAbsolutePath(".")) === undefined ? roots[0] : ".";
  const directory = options.cwd ?? (command === undefined ? undefined : defaultDirectory);
  const cwd = directory === undefined ? undefined : toAbsolutePath(directory);
  return { project: createAnalysisContext({ roots, config }), run: { command, exitCode, cwd } };
}

/** Returns a view of the workspace that caches every read, so create one for each request. */
export function createAnalysisContext(
  options: DiskWorkspaceOptions & { config: Config; signal?: AbortSignal },
): AnalysisContext {
  return new AnalysisContext(createDiskWorkspace(options), options.config, loadWasm, options.signal);
}

export function toAbsolutePath(name: string): string {
  return normalize(path.resolve(name));
}

async function resolveRoot(directory: string): Promise<string> {
  const action = `use ${directory} as the workspace`;
  const stats = await stat(directory).catch(rethrowAs(action));
  if (!stats.isDirectory()) throw new UserError(`cannot ${action}: it is not a directory`);
  return toAbsolutePath(directory);
}
