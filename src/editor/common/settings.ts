import * as vscode from "vscode";
import { readGlobs } from "../../core/config/globs.ts";

export type SourceName = "terminal" | "tasks" | "debugger" | "notebooks" | "outputChannels" | "logFiles";

/** Is not cached, so that no setting needs a reload. */
export function getSetting(name: string): unknown {
  return vscode.workspace.getConfiguration("trainDoctor").get(name);
}

export function isSourceEnabled(source: SourceName): boolean {
  return getSetting(`sources.${source}`) !== false;
}

export const GLOB_SETTINGS = ["outputChannels.include", "outputChannels.exclude", "logFiles.patterns"] as const;

export function getGlobs(name: (typeof GLOB_SETTINGS)[number], problems: string[] = []): string[] {
  const value = getSetting(name);
  const values: unknown[] = Array.isArray(value) ? value : [];
  const globs = values.filter((glob): glob is string => typeof glob === "string" && glob !== "");
  return readGlobs(name, globs, problems);
}

/** Calls `listener` when the source `name` is turned on or off, or one of its settings changes. */
export function onDidChangeSource(name: SourceName, listener: () => void): vscode.Disposable {
  const sections = [`trainDoctor.sources.${name}`, `trainDoctor.${name}`];
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (sections.some((section) => event.affectsConfiguration(section))) listener();
  });
}
