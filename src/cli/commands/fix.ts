import { buildExplanation } from "../../core/report/explanation.ts";
import { applyFix, NO_EDIT_STATUS, planFix, type FixSelection } from "../../service/fix.ts";
import { UserError } from "../../service/errors.ts";
import { createContext, type RunOptions } from "../../service/context.ts";
import { diagnoseListing, listInputs } from "../../service/diagnose-files.ts";
import { formatUnifiedDiff, printDiff } from "../output/diff.ts";
import { TextFormatter, printWarning } from "../output/style.ts";
import { formatRerun, formatRerunPlan } from "../output/text.ts";
import { writeLines } from "../output/write.ts";
import { readJob } from "./job.ts";

export interface FixOptions extends RunOptions, FixSelection {
  incident: number;
  write?: boolean;
  force?: boolean;
  job?: string;
}

export async function runFixCommand(files: string[], options: FixOptions): Promise<number> {
  const request = { requestedRemedyId: options.remedy, hashesLogs: true };
  const listing = options.job === undefined ? await listInputs(files) : { paths: [], unreadNotes: [] };
  const { incidents, limitWarnings, hasUnreadInput } =
    options.job === undefined
      ? await diagnoseListing(listing, { ...(await createContext(options, printWarning)), ...request })
      : await readJob(options.job, files, { ...options, ...request }, process.stderr);
  const diagnosed = incidents[options.incident - 1];
  if (incidents.length === 0 && hasUnreadInput) throw new UserError(limitWarnings.join(" "));
  if (incidents.length === 0) throw new UserError("no failure found", NO_EDIT_STATUS);
  if (!diagnosed) throw new UserError(`the last incident is number ${incidents.length}`, NO_EDIT_STATUS);
  const { caveats, fixes } = buildExplanation(diagnosed.diagnosis);
  const formatter = new TextFormatter(process.stderr);
  const formatNotes = (notes: string[], label = ""): string[] =>
    notes.flatMap((note) => formatter.wrap("", label + note, "yellow"));
  await writeLines(process.stderr, formatNotes(caveats));

  const best = fixes.find(({ id }) => options.remedy === undefined || id === options.remedy);
  if (best?.rerun && best.edits.length === 0) {
    await writeLines(process.stderr, [
      formatter.format(`The best fix changes only the command: ${best.title}`, "bold"),
      ...formatNotes(best.unconfirmed, "Unconfirmed: "),
      ...formatRerunPlan(best.rerunPlan, "", formatter),
      ...formatRerun(best.rerun, "", formatter),
    ]);
  }

  const plan = await planFix(diagnosed, { ...options, inputPaths: listing.paths });
  const { id, title, cost, unconfirmed, rerun, rerunPlan } = plan.remedy;
  const refusal = [
    plan.staleReason && !options.force && `${plan.staleReason.message} (use a new run's log, or add --force)`,
    plan.needsChoice && `no edit is safe to apply by default (to choose "${title}", add --remedy ${id})`,
  ]
    .filter(Boolean)
    .join("; and ");
  await writeLines(process.stderr, formatNotes(unconfirmed, "Unconfirmed: "));
  if (options.write && refusal) throw new UserError(`nothing was changed: ${refusal}`, NO_EDIT_STATUS);
  if (options.write) await applyFix(plan, printWarning);
  await printDiff(process.stdout, formatUnifiedDiff(plan.changes, diagnosed.project.workspace.roots));
  const nextStep = refusal ? `--write would refuse: ${refusal}.` : "Add --write to apply it.";
  await writeLines(process.stderr, [
    formatter.format(`${options.write ? "Applied: " : ""}${title}`, "bold"),
    ...(cost ? formatter.wrap("", `Cost: ${cost}`) : []),
    ...formatRerunPlan(rerunPlan, "", formatter),
    ...(rerun && (rerun.words?.length || rerunPlan?.status === "resume") ? formatRerun(rerun, "", formatter) : []),
    ...(options.write ? [] : formatter.wrap("", `Nothing was changed. ${nextStep}`)),
  ]);
  return 0;
}
