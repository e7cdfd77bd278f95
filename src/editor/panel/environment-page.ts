import type { EnvironmentReport } from "../../core/environment/describe.ts";
import { markup, renderButton, renderProse, renderSection, type Html } from "./html.ts";
import { renderNote } from "./icons.ts";

export function renderEnvironmentPage({ findings, sections }: EnvironmentReport): Html[] {
  const summary =
    findings.length > 0
      ? findings.map((text) => renderNote("warning", renderProse(text)))
      : renderNote("passed", "No mismatch was found.");
  const tables = sections.map(({ title, rows }, index) => {
    const facts = rows.map(([label, value]) => markup`<dt>${label}</dt><dd>${value}</dd>`);
    return renderSection(`facts-${index}`, title, markup`<dl class="facts">${facts}</dl>`);
  });
  return [
    markup`<header><h1>GPU environment</h1>${summary}</header>`,
    ...tables,
    markup`<footer>${renderButton({ type: "checkEnvironment" }, "secondary", "Check again")}</footer>`,
  ];
}
