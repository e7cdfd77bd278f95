import { formatBytes } from "../text/bytes.ts";
import type { LossChart, MemoryBreakdown, MemoryChart, Chart } from "../rules/result.ts";
import type { Symptom } from "../incidents/incident.ts";
import type { PrimaryLocation, LocatedFrame } from "../locate/locations.ts";
import type { Hunk, Rerun } from "../remedies/model/remedy.ts";

// The parts of an explanation that the terminal and the Markdown report both show as fixed-width text.

const BAR_WIDTH = 40;
const LOSS_POINT_COUNT = 8;

export function formatSourceLines({ source, start, end }: PrimaryLocation): { text: string; marked: boolean }[] {
  const width = String(source.firstLine + source.lines.length - 1).length;
  return source.lines.map((line, index) => {
    const number = source.firstLine + index;
    const marked = number >= start.line && number <= end.line;
    return { text: `${marked ? ">" : " "} ${String(number).padStart(width)} | ${line}`.trimEnd(), marked };
  });
}

export function formatDiffLines(hunks: readonly Hunk[]): string[] {
  return hunks.flatMap(({ label, firstLine, lines }) => [
    `@@ ${label}:${firstLine}`,
    ...lines.map(({ change, text }) => change + text),
  ]);
}

/** Returns the user's frames with their source, and a count for each sequence of library frames. */
export function formatStackLines(frames: readonly LocatedFrame[]): { text: string; own: boolean }[] {
  const lines: { text: string; own: boolean }[] = [];
  let foldedCount = 0;
  for (const [index, frame] of frames.entries()) {
    const isLast = index === frames.length - 1;
    if (!frame.local && !isLast) {
      foldedCount += 1;
      continue;
    }
    if (foldedCount > 0)
      lines.push({ text: `… ${foldedCount} other ${foldedCount === 1 ? "frame" : "frames"}`, own: false });
    foldedCount = 0;
    const location = frame.local ? `${frame.local.label}:${frame.local.line}` : `${frame.path}:${frame.line}`;
    lines.push({ text: location + (frame.name ? ` in ${frame.name}` : ""), own: frame.local !== undefined });
    if (frame.source) lines.push({ text: `    ${frame.source}`, own: false });
  }
  return lines;
}

export function formatSymptom({ text, logLine, count }: Symptom): string {
  return `log line ${logLine}: ${text.split("\n")[0]}${count > 1 ? ` (${count} times)` : ""}`;
}

export function describeRerun({ env = {}, words = [], command }: Rerun): string {
  if (command !== undefined) return `Run \`${command}\`.`;
  const changes = [...Object.entries(env).map((pair) => pair.join("=")), ...words.map((word) => word.words.join(" "))];
  return `Run the command again with \`${changes.filter(Boolean).join(" ")}\`.`;
}

export function formatChart(chart: Chart): string[] {
  switch (chart.type) {
    case "memory":
      return [...formatMemoryChart(chart), ...(chart.breakdown ? formatMemoryBreakdown(chart.breakdown) : [])];
    case "shapes":
      return formatTable(
        chart.sides.map(({ label, dimensions, bad }) => [
          label,
          dimensions.map((size, index) => (bad.includes(index) ? `[${size}]` : size)).join(" × "),
        ]),
      );
    case "ranks":
      return formatTable(
        chart.groups.map(({ ranks, role, text }) => [`rank ${ranks}`, `${RANK_ROLE_LABELS[role]}: ${text}`]),
      );
    case "loss":
      return [formatLossChart(chart)];
  }
}

export const RANK_ROLE_LABELS = { first: "failed first", same: "failed in the same way", followed: "followed" };

function formatMemoryChart({ total, allocated, reserved, others, free, requested }: MemoryChart): string[] {
  const parts = [
    { mark: "█", name: "allocated", bytes: allocated },
    { mark: "▓", name: "reserved", bytes: reserved },
    { mark: "▒", name: "other", bytes: others },
    { mark: "░", name: "free", bytes: free },
  ];
  const getCellCount = (bytes: number): number =>
    Math.max(0, Math.min(BAR_WIDTH, Math.round((bytes / total) * BAR_WIDTH) || 0));
  return formatTable([
    ["GPU", `${parts.map(({ mark, bytes }) => mark.repeat(getCellCount(bytes))).join("")} ${formatBytes(total)}`],
    ["request", `${"█".repeat(Math.max(1, getCellCount(requested)))} ${formatBytes(requested)}`],
    ["", parts.map(({ mark, name, bytes }) => `${mark} ${name} ${formatBytes(bytes)}`).join("  ")],
  ]);
}

const MEMORY_CATEGORY_LABELS = {
  parameters: "Parameters",
  gradients: "Gradients",
  optimizer: "Optimizer state",
  activations: "Activations",
  other: "Other tensors",
};
const GROWTH_ROW_COUNT = 5;

/** Returns the non-empty tables of `breakdown`. `fraction` is a row's share of the allocated memory. */
export function listMemoryTables({
  categories,
  lines,
  growth,
}: MemoryBreakdown): { heading: string; rows: { label: string; bytes: number; fraction: number }[] }[] {
  const byCategory = Object.entries(categories).map(([name, bytes]) => ({
    label: MEMORY_CATEGORY_LABELS[name as keyof typeof categories],
    bytes,
  }));
  const allocatedBytes = byCategory.reduce((sum, { bytes }) => sum + bytes, 0);
  const interval = Math.ceil((growth.length - 1) / (GROWTH_ROW_COUNT - 1));
  const byStep = growth
    .filter((_, index) => index % interval === 0 || index === growth.length - 1)
    .map(({ step, bytes }) => ({ label: `Step ${step}`, bytes }));
  const tables = { "By category": byCategory, "By allocating line": lines, "Retained after each step": byStep };
  return Object.entries(tables)
    .filter(([, rows]) => rows.length > 0)
    .map(([heading, rows]) => ({
      heading,
      rows: rows.map((row) => ({ ...row, fraction: Math.min(1, row.bytes / Math.max(1, allocatedBytes)) })),
    }));
}

function formatMemoryBreakdown(breakdown: MemoryBreakdown): string[] {
  return listMemoryTables(breakdown).flatMap(({ heading, rows }) => [
    "",
    heading,
    ...formatTable(
      rows.map(({ label, bytes, fraction }) => [
        label,
        `${formatBytes(bytes).padStart(9)} ${"█".repeat(Math.round((fraction * BAR_WIDTH) / 2))}`.trimEnd(),
      ]),
    ),
  ]);
}

function formatLossChart({ label, points }: LossChart): string {
  const firstNanIndex = points.findLastIndex((point) => point.value !== null) + 1;
  const shown = points.slice(Math.max(0, firstNanIndex + 1 - LOSS_POINT_COUNT), firstNanIndex + 1);
  return `${label}: ${shown.map(({ value }) => (value === null ? "NaN" : Number(value.toPrecision(3)))).join(" → ")}`;
}

export function formatTable(rows: readonly (readonly [string, string])[]): string[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, text]) => `${label.padEnd(width)}  ${text}`);
}
