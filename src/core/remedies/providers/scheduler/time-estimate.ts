import { parseDuration } from "../../../scheduler/job.ts";
import type { RemedyCandidate, RemedyContext } from "../../model/provider.ts";

/** SLURM checks time limits at this interval, so a job runs for up to this much longer. */
const ENFORCEMENT_DELAY_SECONDS = 30;
const MARGIN = 1.25;
/** With less progress than this, a hang is more likely than a limit that is too low. */
const MIN_COMPLETED_FRACTION = 0.01;
const MIN_HANG_SECONDS = 600;
const TIMESTAMP = /(20\d\d-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)/;

/** Returns the limit that the run needs in place of `limitSeconds`, or advice if no limit would let it finish. */
export function estimateTimeLimit(
  limitSeconds: number,
  context: RemedyContext,
): { seconds: number; detail: string } | RemedyCandidate {
  const { elapsedSeconds = limitSeconds + ENFORCEMENT_DELAY_SECONDS, maxSeconds = Infinity } =
    context.query.run.job ?? {};
  const fraction = context.incident.progress?.completedFraction;
  const progress = `The log shows ${Number(((fraction ?? 0) * 100).toPrecision(2))}% of the run`;
  const idleSeconds = measureIdleSeconds(context);
  const isIdle = idleSeconds > Math.max(MIN_HANG_SECONDS, elapsedSeconds / 2) && idleSeconds <= elapsedSeconds;
  if (isIdle || (fraction ?? 1) < MIN_COMPLETED_FRACTION) {
    const evidence = isIdle ? `The log is silent for the last ${formatDuration(idleSeconds)}` : progress;
    return {
      action: "Check whether the run hung",
      detail: `${evidence}, so it hung or is far too slow, and a longer limit is unlikely to help. \`py-spy dump\` shows where a running process waits.`,
    };
  }
  const requiredSeconds = fraction === undefined ? limitSeconds : elapsedSeconds / fraction;
  const estimate =
    fraction === undefined ? "" : `${progress}, so all of it takes about ${formatDuration(requiredSeconds)}. `;
  const maximum = maxSeconds === Infinity ? "" : `The partition allows at most ${formatDuration(maxSeconds)}. `;
  if (Math.max(requiredSeconds, limitSeconds) >= maxSeconds) {
    return {
      action: "Resume from a checkpoint in further jobs",
      detail: `${estimate}${maximum}Chain jobs with \`--dependency=afterany\`, or use another partition.`,
    };
  }
  const factor = Math.max(2, Math.ceil((requiredSeconds * MARGIN) / limitSeconds));
  const detail = (estimate || "The log does not show how much of the run remains, so the limit is doubled. ") + maximum;
  return { seconds: Math.min(limitSeconds * factor, maxSeconds), detail: detail.trim() };
}

/** Formats `seconds` in the notation of `template`, a SLURM duration. It rounds up to that notation's last field. */
export function formatDuration(seconds: number, template = "0:00:00"): string {
  const fields = template.split(/[-:]/);
  const getUnit = (index: number): number => {
    let position = 0;
    return parseDuration(template.replace(/\d+/g, () => (position++ === index ? "1" : "0"))) ?? 1;
  };
  const resolution = getUnit(fields.length - 1);
  let remainder = Math.ceil(seconds / resolution) * resolution;
  let index = 0;
  return template.replace(/\d+/g, (field) => {
    const unit = getUnit(index++);
    const count = Math.floor(remainder / unit);
    remainder -= count * unit;
    return String(count).padStart(field.startsWith("0") || index > 1 ? field.length : 1, "0");
  });
}

/** Returns the time between the last line of output and the cancellation. NaN unless both have a timestamp. */
function measureIdleSeconds({ incident: { error, excerpt } }: RemedyContext): number {
  const parseTime = (text = ""): number => Date.parse(`${TIMESTAMP.exec(text)?.slice(1).join("T")}Z`) / 1000;
  const lastOutput = excerpt.findLast(
    ({ logLine, text }) => logLine < error.logLine && !/slurmstepd|^srun: /.test(text),
  );
  return parseTime(error.text) - parseTime(lastOutput?.text);
}
