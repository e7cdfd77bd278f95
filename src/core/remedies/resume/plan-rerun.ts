import { isLearningKind } from "../../rules/learning/loss-trend.ts";
import { readInvocations } from "../../invocation/read-invocation.ts";
import { validateCandidate } from "../validate/validate-candidate.ts";
import type { Change } from "../model/provider.ts";
import type { Remedy } from "../model/remedy.ts";
import type { InvocationContext } from "../../resolve/model/invocation-context.ts";
import { isInside } from "../../workspace/paths.ts";
import { describeCheckpoint, type RerunPlan } from "../../checkpoints/checkpoint.ts";
import type { CheckpointContext, ResumeTarget } from "../../checkpoints/checkpointing.ts";
import { toCheckpoint } from "../../checkpoints/find-checkpoints.ts";
import { searchCheckpoints, type RunCheckpoints } from "../../checkpoints/search-checkpoints.ts";
import type { Resumption } from "./resume-flag.ts";
import { resumeProgram } from "./resume-framework.ts";

/** Characters that need no escape in a Python string, a shell script's single quotes or a Hydra override. */
const PLAIN_PATH = /^[\p{L}\p{N}_./][\p{L}\p{N}_ ./:=@+,-]*$/u;

/**
 * Returns `remedy` with its `rerunPlan`. If the program can resume, the edits and command-line words that make it
 * resume are added to the remedy's own. Returns `remedy` unchanged if it is advice or the run has no checkpoint.
 */
export async function planRerun(remedy: Remedy, context: CheckpointContext): Promise<Remedy> {
  if (remedy.applicability === "advice") return remedy;
  const checkpoints = await searchCheckpoints(context);
  const { latest, isPerRun, unreadableDirectory } = checkpoints.search;
  if (!latest) {
    if (!unreadableDirectory) return remedy;
    const message = `The rerun may overwrite or delete checkpoints in \`${unreadableDirectory.label}\`, which is outside the workspace and was not read.`;
    return { ...remedy, rerunPlan: { status: "at-risk", checkpoint: unreadableDirectory, message } };
  }
  const checkpoint = toCheckpoint(latest);
  const name = describeCheckpoint(checkpoint);
  const resumption = await findResumption(remedy, latest, checkpoints, context);
  const resumed = "change" in resumption ? await addChange(remedy, resumption.change, context) : undefined;
  if (resumed && "change" in resumption) {
    const message = `The rerun resumes from ${name}.${describeChange(resumption.change)}`;
    return { ...resumed, rerunPlan: { status: "resume", checkpoint, message } };
  }
  const obstacle = "obstacle" in resumption ? resumption.obstacle : "The edit that resumes cannot be made.";
  const rerunPlan: RerunPlan = isPerRun
    ? { status: "no-risk", checkpoint, message: `${obstacle} The rerun writes to a new directory, so ${name} is kept.` }
    : { status: "at-risk", checkpoint, message: `${obstacle} The rerun may overwrite or delete ${name}.` };
  return { ...remedy, rerunPlan };
}

async function findResumption(
  remedy: Remedy,
  target: ResumeTarget,
  { checkpointing, search }: RunCheckpoints,
  { incident, run }: CheckpointContext,
): Promise<Resumption> {
  if (remedy.changesParameterShapes) {
    return { obstacle: "This fix changes the shapes of the model's parameters, which makes the checkpoint unusable." };
  }
  if (isLearningKind(incident.kind)) return { obstacle: "The checkpoint is from a run that did not learn." };
  if (incident.kind === "numerics.nan") return { obstacle: "The checkpoint may already contain NaN weights." };
  // The log is untrusted, so it alone must not make the program load a file from an arbitrary directory.
  const isExpected =
    target.label !== target.path || checkpointing.locations.some(({ directory }) => isInside(directory, target.path));
  const isSaved = incident.progress?.saves.some(({ path, isFinished }) => isFinished && path.includes(target.label));
  if (!target.verified && !(isExpected && isSaved)) return { obstacle: "The checkpoint could not be inspected." };
  if (!PLAIN_PATH.test(target.label)) return { obstacle: "The checkpoint's path contains special characters." };
  const resumption = await resumeProgram(checkpointing, target, remedy, run);
  const needsChange =
    "change" in resumption && Boolean(resumption.change.edits?.length || resumption.change.words?.length);
  if (!needsChange) return resumption;
  if (await isSweep(run))
    return { obstacle: "The command starts the program several times, and only one run should resume." };
  return search.isFromFailedRun
    ? resumption
    : { obstacle: "An earlier run may have saved the checkpoint, so the rerun does not resume from it." };
}

async function isSweep({ query, project, script, invocation }: InvocationContext): Promise<boolean> {
  if (invocation.args.some(({ text }) => text === "--multirun" || text === "-m")) return true;
  if (invocation.sbatch.some(({ text }) => /^(?:--array|-a)/.test(text))) return true;
  return (await readInvocations(query.run, project, script)).length > 1;
}

/** Returns undefined if the edits of `change` overlap those of `remedy`, or their file cannot be edited. */
async function addChange(remedy: Remedy, change: Change, { run }: CheckpointContext): Promise<Remedy | undefined> {
  const { edits = [], words = [] } = change;
  const rerun =
    words.length > 0 ? { ...remedy.rerun, words: [...(remedy.rerun?.words ?? []), ...words] } : remedy.rerun;
  if (edits.length === 0) return { ...remedy, rerun };
  const candidate = { action: remedy.title, detail: remedy.detail, edits: [...remedy.edits, ...edits] };
  const checked = await validateCandidate(remedy, candidate, run.project);
  return checked?.edits.length ? { ...remedy, rerun, edits: checked.edits, diff: checked.diff } : undefined;
}

function describeChange({ edits = [], words = [] }: Change): string {
  if (edits.length > 0) return " The fix adds an argument for this, which later runs use too until it is removed.";
  return words.length > 0 ? ` The command needs \`${words.flatMap((word) => word.words).join(" ")}\` for this.` : "";
}
