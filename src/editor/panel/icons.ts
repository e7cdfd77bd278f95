import { markup, type Html } from "./html.ts";

export type BannerSeverity = "error" | "warning" | "info" | "passed";

const RING = "M8 1.5a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13z";
const OUTLINES: Record<BannerSeverity, string> = {
  error: `${RING}M5.5 5.5l5 5m0-5l-5 5`,
  warning: "M8 2l6.5 12h-13zM8 6.5v3.5m0 1.9v.2",
  info: `${RING}M8 7.5v4M8 4.9v.2`,
  passed: `${RING}M5 8.3l2 2 4-4.5`,
};

export function renderIcon(severity: BannerSeverity): Html {
  return markup`<svg class="icon ${severity}" viewBox="0 0 16 16" role="img" aria-label="${severity}"><path d="${OUTLINES[severity]}"/></svg>`;
}

export function renderNote(severity: BannerSeverity, content: Html | string): Html {
  return markup`<div class="note">${renderIcon(severity)}<div>${content}</div></div>`;
}
