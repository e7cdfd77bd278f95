import { dataloaderDeadlockRule, DEADLOCK_EXPLANATION } from "../rules/dataloader/deadlock.ts";
import { distributedCollectiveMismatchRule, MISMATCH_EXPLANATION } from "../rules/distributed/collective-mismatch.ts";
import { distributedStuckRankRule, STUCK_RANK_EXPLANATION } from "../rules/distributed/stuck-rank.ts";
import { distributedTimeoutRule } from "../rules/distributed/timeout.ts";
import { toRuleResult } from "../rules/explanation.ts";
import type { RuleResult } from "../rules/result.ts";
import { systemCrashRule } from "../rules/system/crash.ts";
import { systemSignalRule } from "../rules/system/signal.ts";
import { STALL_EXPLANATION, systemStalledRule } from "../rules/system/stalled.ts";
import { systemTimeLimitRule } from "../rules/system/time-limit.ts";
import { truncateText } from "../text/text.ts";
import type { Hang, HangGroup } from "./find-hang.ts";

const DESCRIPTIONS = {
  mismatch: [distributedCollectiveMismatchRule, MISMATCH_EXPLANATION],
  stuckRank: [distributedStuckRankRule, STUCK_RANK_EXPLANATION],
  loader: [dataloaderDeadlockRule, DEADLOCK_EXPLANATION],
  unexplained: [systemStalledRule, STALL_EXPLANATION],
} as const;

/** A rank reports these from inside a collective. A hang revises their explanation, and they keep their kind. */
export const WAITING_KINDS = [distributedTimeoutRule.kind, distributedCollectiveMismatchRule.kind];
/** The ways in which a user or a scheduler ends a hung run. A hang replaces them. */
export const TERMINATION_KINDS = [systemCrashRule.kind, systemSignalRule.kind, systemTimeLimitRule.kind];

export const MAX_GROUP_COUNT = 6;
const MAX_LISTED_COUNT = 3;
const MAX_TITLE_LENGTH = 120;

export function explainHang({ type, confidence, groups }: Hang): { kind: string; reading: RuleResult } {
  const [{ kind }, explanation] = DESCRIPTIONS[type];
  const [first, ...others] = groups;
  // The waiting ranks are the largest group. A worker is compared with the process that needs its batch.
  const second = first[0].activity === "worker" ? others[0] : others.at(-1);
  const summary = capitalize(describeGroup(first, true) + (second ? `, while ${describeGroup(second, false)}` : ""));
  const positions = groups.slice(0, MAX_GROUP_COUNT).map((group) => `${capitalize(describeGroup(group, true))}.`);
  const evidence = groups.slice(0, MAX_GROUP_COUNT).map(([{ text, logLine }]) => ({ text, logLine }));
  const [cause = "", ...otherCauses] = explanation.causes;
  const reading = toRuleResult(
    {
      ...explanation,
      title: truncateText(summary.replaceAll("`", ""), MAX_TITLE_LENGTH),
      verdict: [explanation.verdict, ...(others.length > 1 ? positions : [])].join(" "),
      confidence,
      causes: [[cause, ...evidence], ...otherCauses],
    },
    first[0],
  );
  // A capture is not in the run's log, so it has no log line to quote.
  if (first[0].source === "capture") for (const entry of reading.causes) entry.evidence = [];
  return { kind, reading };
}

/** Returns a phrase such as "rank 1", "ranks 0, 2", "7 ranks" or "a DataLoader worker". */
export function nameGroup(group: HangGroup): string {
  const [{ rank, pid, activity }] = group;
  if (activity === "worker") return group.length > 1 ? `${group.length} DataLoader workers` : "a DataLoader worker";
  if (group.length === 1 && rank !== undefined) return `rank ${rank}`;
  if (group.length === 1) return pid === undefined ? "one process" : `process ${pid}`;
  const ranks = group.flatMap((member) => member.rank ?? []);
  if (ranks.length < group.length) return `${group.length} processes`;
  return ranks.length > MAX_LISTED_COUNT ? `${ranks.length} ranks` : `ranks ${ranks.join(", ")}`;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function describeGroup(group: HangGroup, includesLocation: boolean): string {
  const [{ activity, operation, sequence, isPending, userFrame, frames }] = group;
  const [subject, is, waits] = [nameGroup(group), ...(group.length > 1 ? ["are", "wait"] : ["is", "waits"])];
  const frame = userFrame ?? frames?.at(-1);
  const location = frame ? ` at ${sanitizeName(frame.path.split(/[\\/]/).at(-1))}:${frame.line}` : "";
  const suffix = includesLocation ? location : "";
  if (isPending === false) return `${subject} entered no collective after number ${sequence}`;
  if (activity === "batch") return `${subject} ${waits} for a batch${suffix}`;
  if (operation === undefined) return `${subject} ${is} in \`${sanitizeName(frame?.name)}\`${location}`;
  return `${subject} ${waits} in \`${sanitizeName(operation)}\`${sequence === undefined ? suffix : ` number ${sequence}`}`;
}

function sanitizeName(name = "?"): string {
  return truncateText(name.replace(/[\p{Cc}\p{Cf}`]/gu, " "), 60);
}
