import type { Config } from "../config/config.ts";
import { getBaseName, getRelativePath, findRoot } from "./paths.ts";
import type { SourceFile, Workspace } from "./workspace.ts";

/** Returns the bytes of a WebAssembly module that the source parsers need. */
export type LoadWasm = (name: "tree-sitter" | "tree-sitter-python") => Promise<Uint8Array>;

/** What is known of a run from outside its output. None of it comes from log text. */
export interface RunContext {
  command?: string;
  /** An absolute, normalized path. */
  cwd?: string;
  /** Variables that a task or launch configuration sets. */
  env?: Record<string, string>;
  exitCode?: number;
  /** The absolute path of the log, beside which the run may have stored its metadata. */
  logFile?: string;
  /** When the command started, in milliseconds since the Unix epoch. */
  startedAt?: number;
  job?: JobUsage;
}

/** What a scheduler reports about the run's job. `maxSeconds` and `maxMemoryBytes` are the partition's limits. */
export interface JobUsage {
  elapsedSeconds?: number;
  timeLimitSeconds?: number;
  memoryLimitBytes?: number;
  peakMemoryBytes?: number;
  maxSeconds?: number;
  maxMemoryBytes?: number;
}

/** Caches file reads and parse results for one diagnosis. Create a new one after edits. */
export class AnalysisContext {
  readonly workspace: Workspace;
  readonly config: Config;
  readonly loadWasm: LoadWasm;
  readonly signal?: AbortSignal;
  private readonly cache = new Map<string, unknown>();

  constructor(workspace: Workspace, config: Config, loadWasm: LoadWasm, signal?: AbortSignal) {
    this.workspace = workspace;
    this.config = config;
    this.loadWasm = loadWasm;
    this.signal = signal;
  }

  /** Calls `compute` once per `key`. Callers must prefix `key` uniquely, because the value's type is unchecked. */
  memoize<T>(key: string, compute: () => T): T {
    this.signal?.throwIfAborted();
    if (!this.cache.has(key)) this.cache.set(key, compute());
    return this.cache.get(key) as T;
  }

  /** Throws if `signal` is aborted. It first yields to the event loop, since cached reads and parsing never do. */
  async checkCancellation(): Promise<void> {
    if (!this.signal) return;
    await new Promise((resolve) => setTimeout(resolve));
    this.signal.throwIfAborted();
  }

  read(path: string): Promise<SourceFile | undefined> {
    return this.memoize(`read ${path}`, () => this.workspace.read(path));
  }

  exists(path: string): Promise<boolean> {
    return this.memoize(`exists ${path}`, () => this.workspace.exists(path));
  }

  listFiles(): Promise<readonly string[]> {
    return this.memoize("files", () => this.workspace.listFiles());
  }

  /** Formats `path` for display: relative to its root, with the root's name if there are several roots. */
  formatPath(path: string): string {
    const { roots, cells } = this.workspace;
    const cell = cells.find((candidate) => candidate.path === path);
    if (cell) return `${this.formatPath(cell.notebook)}, cell ${cell.index + 1}`;
    const root = roots.length > 1 ? findRoot(roots, path) : undefined;
    return (root === undefined ? "" : `${getBaseName(root)}/`) + getRelativePath(roots, path);
  }
}
