import type { RanksChart } from "../rules/result.ts";
import type { Incident } from "./incident.ts";

const MAX_RANGE_COUNT = 8;

/** Returns the first rank to fail, its duplicates and the secondary failures. Undefined for fewer than two ranks. */
export function buildRanksChart(
  { ranks, symptoms, reading }: Incident,
  describeKind: (kind: string) => string,
): RanksChart | undefined {
  const listedRanks = new Set<number>();
  const createGroup = (members: number[], role: "first" | "same" | "followed", text: string): RanksChart["groups"] => {
    const newRanks = members.filter((rank) => !listedRanks.has(rank));
    for (const rank of newRanks) listedRanks.add(rank);
    return newRanks.length > 0 ? [{ ranks: formatRanks(newRanks), role, text }] : [];
  };
  const groups = [
    ...createGroup(ranks.slice(0, 1), "first", reading.title),
    ...createGroup(ranks, "same", "The same failure"),
    ...symptoms.flatMap((symptom) => createGroup(symptom.ranks, "followed", describeKind(symptom.kind))),
  ];
  return listedRanks.size > 1 && ranks.length > 0 ? { type: "ranks", groups } : undefined;
}

function formatRanks(ranks: readonly number[]): string {
  const ranges: [from: number, to: number][] = [];
  for (const rank of ranks.toSorted((a, b) => a - b)) {
    const last = ranges.at(-1);
    if (last?.[1] === rank - 1) last[1] = rank;
    else ranges.push([rank, rank]);
  }
  const labels = ranges.slice(0, MAX_RANGE_COUNT).map(([from, to]) => (from === to ? `${from}` : `${from}–${to}`));
  return labels.join(", ") + (ranges.length > MAX_RANGE_COUNT ? `, … (${ranks.length} ranks)` : "");
}
