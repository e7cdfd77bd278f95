import type { HangEvidence } from "../hangs/collector.ts";
import {
  capitalize,
  explainHang,
  MAX_GROUP_COUNT,
  nameGroup,
  TERMINATION_KINDS,
  WAITING_KINDS,
} from "../hangs/explain-hang.ts";
import { findHangInReports, findHangInStacks, type Hang } from "../hangs/find-hang.ts";
import { findPositions } from "../hangs/positions.ts";
import type { ProcessStack } from "../hangs/stack-dumps.ts";
import { buildExcerpt } from "./build-incident.ts";
import { compareSeverity, type Incident, type Snapshot } from "./incident.ts";
import { matchesKind } from "./kind-pattern.ts";

/** The process aborted by itself, so its dump shows a crash. */
const NATIVE_ERROR =
  /terminate called|what\(\):|Check failed|double free|corrupted |\(\): invalid|Assertion|OMP: Error/;

/** Returns `snapshot` with the hang of each run whose processes are at different positions. */
export function attachHangs(
  snapshot: Snapshot,
  evidence: readonly HangEvidence[],
  mutedKinds: readonly string[],
): Snapshot {
  let { incidents } = snapshot;
  const waitingRuns = incidents.filter(({ kind }) => WAITING_KINDS.includes(kind)).map(({ run }) => run);
  for (const run of new Set([...evidence.map(({ runIndex }) => runIndex), ...waitingRuns])) {
    const failure = incidents.find((incident) => incident.run === run && incident.severity === "error");
    if (failure && !mayResultFromHang(failure)) continue;
    const { stacks = [], reports = [] } = evidence.find(({ runIndex }) => runIndex === run) ?? {};
    const isCapture = stacks.some(({ source }) => source === "capture");
    const stackHang = findHangInStacks(findPositions([...listWaitingStacks(failure), ...stacks]));
    const hang = stackHang?.type === "unexplained" && !isCapture ? undefined : stackHang;
    const found = hang ?? findHangInReports(reports);
    if (!found) continue;
    // A program can dump its stacks and continue, and a captured run is still alive.
    const isFinal = failure !== undefined || !hang || stacks.some(({ source }) => source === "py-spy");
    const incident = buildHangIncident(found, run, isFinal ? "error" : "warning", failure);
    if (matchesKind(incident.kind, mutedKinds)) continue;
    incidents = [incident, ...incidents.filter((other) => other !== failure)].sort(
      (left, right) => compareSeverity(left, right) || right.run - left.run,
    );
  }
  return { ...snapshot, incidents };
}

function mayResultFromHang({ kind, excerpt }: Incident): boolean {
  if (WAITING_KINDS.includes(kind)) return true;
  return TERMINATION_KINDS.includes(kind) && !excerpt.some(({ text }) => NATIVE_ERROR.test(text));
}

/** Returns the tracebacks of the ranks that failed inside a collective, one for each rank. */
function listWaitingStacks(failure: Incident | undefined): ProcessStack[] {
  if (!failure || !WAITING_KINDS.includes(failure.kind)) return [];
  const others = failure.symptoms.filter(({ kind, frames }) => kind === failure.kind && frames.length > 0);
  const ranks = failure.ranks.filter((rank) => !others.some((other) => other.ranks.includes(rank)));
  const stacks = [{ ...failure.error, ranks, frames: failure.stacks[0]?.frames ?? [] }, ...others].flatMap(
    ({ text, logLine, frames, ranks: members }) =>
      members.map((rank): ProcessStack => ({ source: "traceback", key: `rank ${rank}`, rank, frames, text, logLine })),
  );
  return stacks.filter((stack) => findPositions([stack])[0]?.operation !== undefined);
}

function buildHangIncident(hang: Hang, run: number, severity: Incident["severity"], failure?: Incident): Incident {
  const { kind, reading } = explainHang(hang);
  const [[{ text, logLine }]] = hang.groups;
  const isWaiting = failure !== undefined && WAITING_KINDS.includes(failure.kind);
  // A longer timeout cannot cure a mismatch.
  const remedies = isWaiting
    ? failure.reading.remedies.filter(({ id }) => hang.type !== "mismatch" || id !== "longer-timeout")
    : reading.remedies;
  const stacks = hang.groups.slice(0, MAX_GROUP_COUNT).flatMap((group, index) => {
    const [{ frames }] = group;
    return frames ? [{ label: capitalize(nameGroup(group)), frames, ...(index > 0 && { isPeer: true }) }] : [];
  });
  const error = failure?.error ?? { text, logLine };
  return {
    ...(failure?.progress && { progress: failure.progress }),
    ...(severity === "warning" && { mayBeSlow: true }),
    id: failure?.id ?? `hang-${run}`,
    kind: isWaiting ? failure.kind : kind,
    severity,
    count: 1,
    reading: { ...reading, remedies },
    error,
    stacks: stacks.length > 0 ? stacks : (failure?.stacks ?? []),
    symptoms: failure?.symptoms.filter((symptom) => stacks.length === 0 || symptom.kind !== failure.kind) ?? [],
    ranks: hang.groups[0].flatMap(({ rank }) => rank ?? []),
    run,
    usesFramework: true,
    excerpt: buildExcerpt(failure?.excerpt ?? [], [error, ...reading.causes.flatMap((cause) => cause.evidence)]),
  };
}
