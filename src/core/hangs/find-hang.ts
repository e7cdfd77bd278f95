import type { LogExcerpt } from "../log/stream/line.ts";
import type { Frame } from "../log/traceback/exception.ts";
import type { CollectiveReport } from "./collective-reports.ts";
import type { ProcessPosition } from "./positions.ts";

/** A process, as a stack or a report of its collectives shows it. */
export interface HangMember extends LogExcerpt {
  rank?: number;
  pid?: number;
  source?: ProcessPosition["source"];
  activity?: ProcessPosition["activity"];
  operation?: string;
  sequence?: number;
  isPending?: boolean;
  frames?: Frame[];
  userFrame?: Frame;
}

/** Processes at the same position. */
export type HangGroup = [HangMember, ...HangMember[]];

export interface Hang {
  type: "mismatch" | "stuckRank" | "loader" | "unexplained";
  confidence: "likely" | "possible";
  /** The first is the group at fault. */
  groups: [HangGroup, ...HangGroup[]];
}

/** Compares the stacks of a run's processes. */
export function findHangInStacks(positions: readonly ProcessPosition[]): Hang | undefined {
  const select = (...activities: ProcessPosition["activity"][]): ProcessPosition[] =>
    positions.filter(({ activity }) => activities.includes(activity));
  const [consumers, waiting, outside] = [select("batch"), select("collective", "synchronization"), select("other")];
  const workers = select("worker").filter((worker) => consumers.some(({ rank }) => rank === worker.rank));
  if (workers.length > 0) return createHang("loader", "likely", workers, consumers, waiting, outside);
  if (consumers.length > 0 && waiting.length > 0) return createHang("loader", "possible", consumers, waiting, outside);
  if (waiting.length > 0 && outside.length > 0) {
    // NCCL's collectives are asynchronous, so a majority on one line may be waiting for a result there.
    return outside.length > waiting.length && groupMembers(outside).length === 1
      ? createHang("mismatch", "possible", waiting, outside)
      : createHang("stuckRank", "likely", outside, waiting);
  }
  if (select("collective").length > 0 && new Set(waiting.map(({ operation }) => operation)).size > 1)
    return createHang("mismatch", "likely", waiting);
  const [smaller, larger, ...rest] = groupMembers(outside.filter(({ rank }) => rank !== undefined));
  if (smaller && larger && rest.length === 0 && smaller.length < larger.length)
    return createHang("stuckRank", "possible", outside);
  return createHang("unexplained", "possible", outside, consumers, waiting);
}

/** Compares the sequence numbers and operations of the ranks in each process group. */
export function findHangInReports(reports: readonly CollectiveReport[]): Hang | undefined {
  const hangs = [...new Set(reports.map(({ group }) => group))].flatMap((name) => {
    const members = reports.filter(({ group }) => group === name);
    const pending = members.filter(({ isPending }) => isPending);
    if (pending.length === 0) return [];
    const sequence = Math.min(...pending.map((report) => report.sequence));
    const behind = members.filter((report) => !report.isPending && report.sequence < sequence);
    if (behind.length > 0) return createHang("stuckRank", "likely", behind, pending) ?? [];
    if (groupMembers(pending).length === 1) return [];
    const isSameSequence = pending.every((report) => report.sequence === sequence);
    return createHang("mismatch", isSameSequence ? "likely" : "possible", pending) ?? [];
  });
  return hangs.find(({ confidence }) => confidence === "likely") ?? hangs[0];
}

function createHang(type: Hang["type"], confidence: Hang["confidence"], ...parts: HangMember[][]): Hang | undefined {
  const [first, ...others] = parts.flatMap(groupMembers);
  return first && { type, confidence, groups: [first, ...others] };
}

/** Groups `members` by position, smallest group first. In a tie, a barrier is more often the conditional call. */
function groupMembers(members: readonly HangMember[]): HangGroup[] {
  const groups = new Map<string, HangGroup>();
  for (const member of members) {
    const { operation, sequence, userFrame } = member;
    const key = `${operation} ${sequence} ${userFrame?.path}:${userFrame?.line}`;
    if (!groups.get(key)?.push(member)) groups.set(key, [member]);
  }
  const getPriority = ([{ operation = "", activity }]: HangGroup): number =>
    Number(/barrier/i.test(operation)) + Number(activity === "collective");
  return [...groups.values()].sort(
    (left, right) => left.length - right.length || getPriority(right) - getPriority(left),
  );
}
