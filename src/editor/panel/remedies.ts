import type { Applicability, Remedy } from "../../core/remedies/model/remedy.ts";
import { describeRerun } from "../../core/report/plain.ts";
import type { RemedyViewModel } from "../rerun/remedy-views.ts";
import { renderDiff } from "./code.ts";
import { markup, renderButton, renderDetails, renderProse, renderSection, type Html } from "./html.ts";
import { renderNote } from "./icons.ts";

/** The diffs of later remedies are collapsed, so that the causes stay visible. */
const EXPANDED_REMEDY_COUNT = 2;

export const APPLICABILITY_LABELS: Record<Applicability, string> = { safe: "Safe", unsafe: "Unsafe", advice: "Advice" };

export function renderRemedies(
  remedyViews: RemedyViewModel[] | undefined,
  advice: string[],
  offers: Html[],
): Html | undefined {
  if (!remedyViews)
    return renderSection("fixes", "Fixes", markup`<p class="quiet" role="status">Looking for fixes…</p>`);
  const fixes = remedyViews.filter(({ remedy }) => remedy.edits.length > 0 || remedy.rerun);
  const tips = [
    ...remedyViews.filter((remedyView) => !fixes.includes(remedyView)).map(({ remedy }) => renderAdvice(remedy)),
    ...advice.map((text) => markup`<li>${renderProse(text)}</li>`),
  ];
  if (fixes.length === 0) {
    const content = [...(tips.length > 0 ? [markup`<ul class="advice">${tips}</ul>`] : []), ...offers];
    return content.length > 0 ? renderSection("fixes", "What to try", content) : undefined;
  }
  return renderSection("fixes", "Fixes", [
    offers,
    markup`<ol class="fixes">${fixes.map(renderRemedy)}</ol>`,
    tips.length > 0 && markup`<h3 class="also">Also worth trying</h3><ul class="advice">${tips}</ul>`,
  ]);
}

function renderRemedy(remedyView: RemedyViewModel, index: number): Html {
  const { remedy, command } = remedyView;
  const tags = [
    APPLICABILITY_LABELS[remedy.applicability],
    remedyView.isApplied && "Applied",
    remedyView.wasIneffective && "Did not help last time",
    remedy.diagnostic && "Helps to find the fault",
  ].map((tag) => tag && markup` <span class="tag">${tag}</span>`);
  const change = [
    markup`<p>${renderProse(remedy.detail)}</p>`,
    remedy.provenance !== undefined && markup`<p class="quiet provenance">${remedy.provenance}</p>`,
    remedy.diff.map(renderDiff),
    command === undefined
      ? remedy.rerun &&
        !(remedy.rerun.inspect && remedyView.canRerun) &&
        markup`<p>${renderProse(describeRerun(remedy.rerun))}</p>`
      : markup`<div class="code command">${command}</div>`,
  ];
  return markup`<li class="fix" tabindex="-1" data-key="${remedy.key}">
    <div class="lead"><h3>${remedy.title}${tags}</h3><div class="buttons">${renderButtons(remedyView)}</div></div>
    ${remedy.unconfirmed.map((message) => renderNote("warning", markup`<b>Not confirmed:</b> ${renderProse(message)}`))}
    ${index < EXPANDED_REMEDY_COUNT ? change : renderDetails(`fix-${index}`, "Show the change", change)}
    ${remedy.rerunPlan && renderNote(remedy.rerunPlan.status === "at-risk" ? "warning" : "info", renderProse(remedy.rerunPlan.message))}
    ${remedy.cost !== "" && markup`<p class="quiet"><b>Cost:</b> ${renderProse(remedy.cost)}</p>`}
  </li>`;
}

function renderButtons({ remedy, canApply, canRerun, command, isPreferred }: RemedyViewModel): Html[] {
  const { key, title } = remedy;
  const getStyle = (first: boolean): string => (isPreferred && first ? "primary" : "secondary");
  return [
    canApply && renderButton({ type: "applyFix", key }, getStyle(true), "Apply", title),
    canRerun &&
      renderButton({ type: "applyAndRerun", key }, getStyle(!canApply), canApply ? "Apply and rerun" : "Rerun", title),
    command !== undefined && renderButton({ type: "copy", text: command }, getStyle(!canRerun), "Copy command"),
  ].filter((item) => item !== false);
}

function renderAdvice({ title, detail, cost }: Remedy): Html {
  return markup`<li><b>${title}.</b> ${renderProse(detail)} <span class="quiet">${renderProse(cost)}</span></li>`;
}
