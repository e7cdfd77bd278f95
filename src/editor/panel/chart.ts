import { listMemoryTables, RANK_ROLE_LABELS } from "../../core/report/plain.ts";
import type {
  Chart,
  LossChart,
  MemoryBreakdown,
  MemoryChart,
  RanksChart,
  ShapesChart,
} from "../../core/rules/result.ts";
import { formatBytes } from "../../core/text/bytes.ts";
import { markup, renderProse, renderSection, type Html } from "./html.ts";

export function renderChart(chart: Chart): Html {
  switch (chart.type) {
    case "memory":
      return renderSection("memory", "GPU memory when it failed", [
        renderMemoryChart(chart),
        chart.breakdown && renderMemoryBreakdown(chart.breakdown),
      ]);
    case "shapes":
      return renderSection("shapes", "Tensor shapes", renderShapesChart(chart));
    case "ranks":
      return renderSection("ranks", "Which rank failed first", renderRanksChart(chart));
    case "loss":
      return renderSection("loss", "Loss up to the failure", renderLossChart(chart));
  }
}

/** A request is truncated at this fraction beyond the GPU's capacity, so that the other segments stay readable. */
const MAX_OVERFLOW_RATIO = 0.6;
const MIN_VISIBLE_PERCENT = 0.6;

/** The request starts at the free memory, so that the excess extends beyond the GPU's capacity. */
function renderMemoryChart({ total, allocated, reserved, others, free, requested }: MemoryChart): Html {
  const parts = [
    { style: "allocated", label: "Allocated by this run", bytes: allocated },
    { style: "reserved", label: "Reserved but unused", bytes: reserved },
    { style: "others", label: "Other processes and overhead", bytes: others },
    { style: "free", label: "Free", bytes: free },
  ];
  const used = allocated + reserved + others;
  const capacity = Math.max(total, used + free, 1);
  const requestEnd = Math.min(used + requested, capacity * (1 + MAX_OVERFLOW_RATIO));
  const toPercent = (bytes: number): number => (100 * bytes) / Math.max(capacity, requestEnd);
  const bars = parts.map(({ style, bytes }, index) => {
    const before = parts.slice(0, index).reduce((sum, part) => sum + part.bytes, 0);
    return renderBar(style, toPercent(before), toPercent(bytes));
  });
  const width = Math.max(MIN_VISIBLE_PERCENT, toPercent(requestEnd - used));
  const legend = [
    ...parts.filter(({ style, bytes }) => bytes > 0 || style === "free"),
    {
      style: "requested",
      label: used + requested > requestEnd ? "Requested (truncated)" : "Requested",
      bytes: requested,
    },
  ].map(
    ({ style, label, bytes }) =>
      markup`<div><dt><span class="swatch ${style}"></span>${label}</dt><dd>${formatBytes(bytes)}</dd></div>`,
  );
  return markup`<figure class="memory">
    <div class="bars" aria-hidden="true">
      <span>GPU, ${formatBytes(total)}</span><svg>${bars}${renderBar("capacity", 0, toPercent(capacity))}</svg>
      <span>Request</span><svg>${renderBar("requested", Math.min(toPercent(used), 100 - width), width)}
        <line x1="${toPercent(capacity)}%" x2="${toPercent(capacity)}%" y1="-40%" y2="130%"/></svg>
    </div>
    <dl class="legend">${legend}</dl>
  </figure>`;
}

function renderMemoryBreakdown(breakdown: MemoryBreakdown): Html[] {
  return listMemoryTables(breakdown).map(({ heading, rows }) => {
    const items = rows.map(
      ({ label, bytes, fraction }) =>
        markup`<tr><th scope="row">${label}</th><td><svg aria-hidden="true">${renderBar("allocated", 0, 100 * fraction)}</svg></td><td>${formatBytes(bytes)}</td></tr>`,
    );
    return markup`<figure class="breakdown"><table><caption>${heading}</caption>${items}</table></figure>`;
  });
}

function renderBar(style: string, left: number, width: number): Html {
  return markup`<rect class="${style}" x="${left.toFixed(2)}%" width="${width.toFixed(2)}%" height="100%"/>`;
}

function renderShapesChart({ sides }: ShapesChart): Html {
  const indents = computeIndents(sides);
  const rows = sides.map(({ label, dimensions, bad }, side) => {
    const padding = Array.from({ length: indents[side] ?? 0 }, () => markup`<td></td>`);
    const cells = dimensions.map((size, index) =>
      bad.includes(index)
        ? markup`<td class="bad" title="Mismatch"><mark>${size}</mark></td>`
        : markup`<td class="size">${size}</td>`,
    );
    return markup`<tr><th scope="row">${label}</th>${padding}${cells}</tr>`;
  });
  return markup`<figure class="shapes"><table>${rows}</table></figure>`;
}

/** Aligns the mismatched dimensions. If a side has none, the shapes are right-aligned, as in broadcasting. */
function computeIndents(sides: ShapesChart["sides"]): number[] {
  const alignsOnMismatch = sides.every(({ bad }) => bad.length > 0);
  const anchors = sides.map(({ dimensions, bad }) => (alignsOnMismatch ? Math.min(...bad) : dimensions.length));
  return anchors.map((anchor) => Math.max(...anchors) - anchor);
}

function renderRanksChart({ groups }: RanksChart): Html {
  const items = groups.map(
    ({ ranks, role, text }) =>
      markup`<li class="${role}"><b>${/^\d+$/.test(ranks) ? "Rank" : "Ranks"} ${ranks}</b> ${RANK_ROLE_LABELS[role]}<div class="quiet">${renderProse(text)}</div></li>`,
  );
  return markup`<figure><ol class="timeline">${items}</ol></figure>`;
}

/** A loss that explodes before it turns NaN would flatten everything before it on a linear axis. */
const LOG_SCALE_RATIO = 100;

function renderLossChart({ label, points }: LossChart): Html {
  const values = points.flatMap(({ value }) => value ?? []);
  const lastFinite = points.findLastIndex(({ value }) => value !== null);
  const failedAt = points[lastFinite + 1]?.step;
  const summary = failedAt === undefined ? label : `${label} is not finite from step ${failedAt}`;
  if (values.length === 0) return markup`<p>${summary}, its first report.</p>`;

  const [low, high] = [Math.min(...values), Math.max(...values)];
  const logarithmic = low > 0 && high / low > LOG_SCALE_RATIO;
  const scale = logarithmic ? Math.log : (value: number): number => value;
  // Steps restart with each epoch in many logs, so reports are spaced evenly instead.
  const x = (index: number): string => ((100 * index) / (points.length - 0.5)).toFixed(2);
  const y = (value: number): string =>
    (high === low ? 50 : 95 - (90 * (scale(value) - scale(low))) / (scale(high) - scale(low))).toFixed(2);
  const path = points.map(({ value }, index) => {
    if (value === null) return "";
    return `${typeof points[index - 1]?.value === "number" ? "L" : "M"}${x(index)} ${y(value)}h0`;
  });
  const gaps = points.map(
    ({ value }, index) => value === null && markup`<rect x="${x(index - 0.5)}" width="${x(1)}" height="100"/>`,
  );
  return markup`<figure class="loss">
    <div class="axis vertical" aria-hidden="true"><span>${formatValue(high)}</span><span>${formatValue(low)}</span></div>
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${summary}">${gaps}<path d="${path}"/></svg>
    <div class="axis" aria-hidden="true"><span>step ${points[0]?.step}</span><span>${points.at(-1)?.step}</span></div>
    <figcaption><span class="swatch gap"></span>${summary}${logarithmic && markup` <span class="quiet">(log scale)</span>`}</figcaption>
  </figure>`;
}

function formatValue(value: number): string {
  return Math.abs(value) >= 1e5 ? value.toExponential(1) : String(Number(value.toPrecision(3)));
}
