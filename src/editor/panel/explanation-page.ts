import type { LogFileStart } from "../../core/incidents/log-groups.ts";
import type { Explanation } from "../../core/report/explanation.ts";
import type { Cause } from "../../core/rules/result.ts";
import type { RemedyViewModel } from "../rerun/remedy-views.ts";
import { renderChart } from "./chart.ts";
import { renderLogExcerpt, renderSourceExcerpt } from "./code.ts";
import { renderChatButton, renderFixLoop, renderFixLoopButton, type FixLoopView } from "./fix-loop.ts";
import { markup, renderButton, renderProse, renderSection, type Html } from "./html.ts";
import { renderIcon, renderNote, type BannerSeverity } from "./icons.ts";
import { renderRemedies } from "./remedies.ts";
import { renderTraceback } from "./traceback.ts";

export interface ExplanationPage {
  explanation: Explanation;
  /** Undefined while the remedies are being computed. */
  remedyViews: RemedyViewModel[] | undefined;
  /** The command, channel or file that the output came from. */
  origin: string;
  /** The files that the log lines are in, if there are several. */
  logFiles?: readonly LogFileStart[];
  /** What has happened since, such as the result of a rerun. */
  banner?: { severity: BannerSeverity; text: string; command?: string };
  fixLoop?: FixLoopView;
  canStartFixLoop: boolean;
  offersChat: boolean;
  needsKernelRestart: boolean;
  canDismiss: boolean;
  canCheckEnvironment: boolean;
  limitWarnings: readonly string[];
}

/** Returns the page's parts in order. The panel redraws only those that change. */
export function renderExplanationPage(page: ExplanationPage): Html[] {
  const { explanation } = page;
  const offers = [page.canStartFixLoop && renderFixLoopButton(), page.offersChat && renderChatButton()];
  return [
    renderBanner(page.banner),
    page.fixLoop && renderFixLoop(page.fixLoop),
    renderSummary(page),
    renderRemedies(
      page.remedyViews,
      explanation.advice,
      offers.filter((offer) => offer !== false),
    ),
    renderCauses(explanation.causes, page.logFiles),
    ...explanation.pictures.map(renderChart),
    renderTraceback(explanation, page.logFiles),
    renderFooter(page),
  ].filter((part) => part !== undefined);
}

function renderBanner(banner: ExplanationPage["banner"]): Html | undefined {
  if (!banner) return undefined;
  const { severity, text, command } = banner;
  const copy =
    command !== undefined &&
    markup`<div class="code command">${command}</div>${renderButton({ type: "copy", text: command }, "secondary", "Copy command")}`;
  return markup`<div id="status" class="banner ${severity}" role="status">${renderNote(severity, markup`${text}${copy}`)}</div>`;
}

function renderSummary({ explanation, needsKernelRestart }: ExplanationPage): Html {
  const { severity, title, confidence, location, caveats, link } = explanation;
  const restart = renderButton({ type: "restartKernel" }, "link", "Restart kernel");
  return markup`<header id="summary" class="${severity}">
    <h1>${renderIcon(severity)}<span>${title}</span></h1>
    <p class="summary">${renderProse(explanation.verdict)}</p>
    <p class="quiet"><span class="tag strong">${confidence.label}</span> ${confidence.reason}</p>
    ${location && renderSourceExcerpt(location)}
    ${caveats.map((caveat) => renderNote("info", renderProse(caveat)))}
    ${explanation.checkpoint !== undefined && renderNote("info", renderProse(explanation.checkpoint))}
    ${needsKernelRestart && renderNote("warning", markup`CUDA stays broken until the kernel restarts. ${restart}`)}
    ${link !== undefined && markup`<p>${renderButton({ type: "openLink", url: link }, "link", link)}</p>`}
  </header>`;
}

function renderCauses(causes: Cause[], logFiles?: readonly LogFileStart[]): Html | undefined {
  if (causes.length === 0) return undefined;
  const items = causes.map(
    ({ text, evidence }) =>
      markup`<li><p>${renderProse(text)}</p>${evidence.map((excerpt) => renderLogExcerpt(excerpt, logFiles))}</li>`,
  );
  return causes.length === 1
    ? renderSection("causes", "Likely cause", markup`<ul class="causes single">${items}</ul>`)
    : renderSection("causes", "Likely causes", markup`<ol class="causes">${items}</ol>`);
}

function renderFooter({ explanation, origin, limitWarnings, canDismiss, canCheckEnvironment }: ExplanationPage): Html {
  return markup`<footer id="about">
    ${limitWarnings.map((message) => renderNote("info", message))}
    <div class="buttons">
      ${renderButton({ type: "copyReport" }, "secondary", "Copy report")}
      ${canCheckEnvironment && renderButton({ type: "checkEnvironment" }, "secondary", "Check GPU environment")}
      ${canDismiss && renderButton({ type: "dismiss" }, "secondary", "Dismiss")}
    </div>
    <p class="quiet">${explanation.kind} · ${origin}</p>
  </footer>`;
}
