import { isUserFile } from "../../workspace/library-paths.ts";
import { hasNoNewSyntaxErrors } from "../../syntax/syntax-errors.ts";
import { isCell, isInside, getRelativePath } from "../../workspace/paths.ts";
import type { AnalysisContext } from "../../workspace/analysis-context.ts";
import { applyEdits, getOffset, type Edit } from "../../text/text.ts";
import { createHunks } from "./hunks.ts";
import type { RemedyProvider, RemedyCandidate } from "../model/provider.ts";
import type { Hunk, Remedy } from "../model/remedy.ts";

/** Returns `candidate` as a remedy with a title and a diff, or undefined if an edit is invalid or changes nothing. */
export async function validateCandidate(
  provider: Pick<RemedyProvider, "id" | "cost" | "diagnostic">,
  candidate: RemedyCandidate,
  project: AnalysisContext,
  cwd?: string,
): Promise<Remedy | undefined> {
  const edits = deduplicateEdits(candidate.edits ?? []);
  const { env, words, inspect } = candidate;
  const rerun = inspect ? { inspect } : env || words?.length ? { env, words } : undefined;
  const first = edits[0];
  const hasChange = first !== undefined || rerun !== undefined;
  const unconfirmed = hasChange ? (candidate.unconfirmed ?? []) : [];
  const target = first ? project.formatPath(first.file) : rerun ? "rerun" : "advice";
  const key = [provider.id, candidate.subject ?? "", target].join(":");
  const writtenValues = [edits.map(({ text }) => text), candidate.words?.map(({ words }) => words), candidate.env];
  const remedy: Remedy = {
    id: provider.id,
    key,
    attemptKey: `${key} ${JSON.stringify(writtenValues)}`,
    title: [candidate.action, formatEditTargets(candidate, project, cwd)].join(" ").trimEnd(),
    detail: candidate.detail,
    provenance: candidate.provenance,
    cost: candidate.cost ?? provider.cost,
    applicability: !hasChange ? "advice" : unconfirmed.length > 0 ? "unsafe" : "safe",
    unconfirmed,
    diagnostic: provider.diagnostic ?? false,
    edits,
    diff: [],
    setting: candidate.setting ?? (first && { file: first.file, start: first.start, end: first.end }),
    rerun,
    changesParameterShapes: candidate.changesParameterShapes,
  };
  let isEditable = true;
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const fileEdits = edits.filter((edit) => edit.file === file);
    const hunks = await validateEdits(file, fileEdits, project);
    if (!hunks) return undefined;
    remedy.diff.push(...hunks);
    isEditable &&= (await project.read(file))?.editable ?? false;
  }
  return isEditable ? remedy : toManualRemedy(remedy);
}

/** Names the first edited file and the command line. The one that has the primary definition comes first. */
function formatEditTargets({ edits, words, setting }: RemedyCandidate, project: AnalysisContext, cwd?: string): string {
  const file = edits?.[0] ? [`in ${getDisplayPath(edits[0].file, project, cwd)}`] : [];
  const command = words?.length ? ["on the command line"] : [];
  return (setting ? [...file, ...command] : [...command, ...file]).join(" and ");
}

async function validateEdits(file: string, edits: Edit[], project: AnalysisContext): Promise<Hunk[] | undefined> {
  const before = (await project.read(file))?.text;
  if (before === undefined || hasOverlap(before, edits) || !isUserFile(file, project)) return undefined;
  const after = applyEdits(before, edits);
  if (after === before || !(await hasNoNewSyntaxErrors(file, after, project))) return undefined;
  return createHunks(file, project.formatPath(file), before, after);
}

function toManualRemedy(remedy: Remedy): Remedy {
  const detail = `${remedy.detail} Make this change by hand: saving the file from here could damage its encoding.`;
  return {
    ...remedy,
    detail,
    applicability: "advice",
    unconfirmed: [],
    edits: [],
    rerun: undefined,
    setting: undefined,
  };
}

/** Two uses of one definition ask for the same edit. */
function deduplicateEdits(edits: Edit[]): Edit[] {
  const getEditKey = ({ file, start, end, text }: Edit): string => JSON.stringify([file, start, end, text]);
  return [...new Map(edits.map((edit) => [getEditKey(edit), edit])).values()];
}

function hasOverlap(text: string, edits: Edit[]): boolean {
  const ranges = edits.map(({ start, end }) => ({ start: getOffset(text, start), end: getOffset(text, end) }));
  return ranges.sort((a, b) => a.start - b.start).some(({ start }, index) => start < (ranges[index - 1]?.end ?? 0));
}

/** Returns the path of `file` relative to `cwd` if it is inside it, or else its workspace label. */
function getDisplayPath(file: string, project: AnalysisContext, cwd: string | undefined): string {
  const { roots } = project.workspace;
  const isInSubdirectory = cwd !== undefined && roots.some((root) => root !== cwd && isInside(root, cwd));
  return isInSubdirectory && !isCell(file) && isInside(cwd, file)
    ? getRelativePath([cwd], file)
    : project.formatPath(file);
}
