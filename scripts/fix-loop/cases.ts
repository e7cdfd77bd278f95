import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { applyEdits } from "../../src/core/text/text.ts";
import type { ReportedRemedy } from "../../src/index.ts";

/** The content of `case.json`, beside a `workspace` directory and the recorded `output.log`. */
export interface CaseSpec {
  command: string;
  /** The cause of the failure. */
  why: string;
  /** The id of the first remedy that changes something. After it, the program must pass. */
  remedy?: string;
  /** That remedy's applicability, `safe` by default. */
  applicability?: "safe" | "unsafe";
  /** Ids of remedies that must change nothing here: the program only resembles one that they repair. */
  avoid?: string[];
  /** The program passes unchanged. */
  healthy?: boolean;
  /** The kind of the warning for a program that exits with status 0 but does not learn. */
  warning?: string;
  /** The highest last printed loss at which the program has learned. Any finite loss passes by default. */
  maxFinalLoss?: number;
  requiresGpu?: boolean;
  /** PyTorch's memory limit, 12 by default. 0 is the whole GPU. */
  gpuMemoryGiB?: number;
  timeoutSeconds?: number;
  /** The status of the recorded run, 1 by default. */
  exitCode?: number;
  /** `output.log` was written from the libraries' sources and not recorded from a run. */
  isLogWritten?: boolean;
}

export interface ProgramCase extends CaseSpec {
  name: string;
  directory: string;
}

export const CASES_DIRECTORY = path.join(import.meta.dirname, "../../test/fixtures/programs");

/** Returns the cases at or below `directory`. */
export function findCases(directory = CASES_DIRECTORY): ProgramCase[] {
  const specPath = path.join(directory, "case.json");
  if (existsSync(specPath)) {
    const spec = JSON.parse(readFileSync(specPath, "utf8")) as CaseSpec;
    return [{ ...spec, name: `${path.basename(path.dirname(directory))}/${path.basename(directory)}`, directory }];
  }
  const entries = readdirSync(directory, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return entries.flatMap(({ name }) => findCases(path.join(directory, name)));
}

export function hasChange({ edits, rerun }: ReportedRemedy): boolean {
  return edits.length > 0 || rerun !== undefined;
}

/** Returns each file that `remedy` edits, with its text before and after. */
export function getEditedFiles(
  { edits }: ReportedRemedy,
  workspace: string,
): { file: string; before: string; after: string }[] {
  return [...Map.groupBy(edits, ({ file }) => file)].map(([file, fileEdits]) => {
    const before = readFileSync(path.join(workspace, file), "utf8");
    return { file, before, after: applyEdits(before, fileEdits) };
  });
}

export function writeEdits(remedy: ReportedRemedy, workspace: string): void {
  for (const { file, after } of getEditedFiles(remedy, workspace)) writeFileSync(path.join(workspace, file), after);
}
