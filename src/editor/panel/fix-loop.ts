import { createHunks } from "../../core/remedies/validate/hunks.ts";
import { getRelativePath } from "../../core/workspace/paths.ts";
import { DEFAULT_MAX_FIXES, describeStep, type FixLoopResult } from "../../service/fix-loop/model.ts";
import { renderDiff } from "./code.ts";
import { markup, renderButton, renderProse, renderSection, type Html } from "./html.ts";
import { renderNote } from "./icons.ts";

export interface FixLoopView {
  titles: readonly string[];
  result?: FixLoopResult;
  roots: readonly string[];
}

/** Returns the progress of a running loop, or the result of a finished one with all of its changes. */
export function renderFixLoop({ titles, result, roots }: FixLoopView): Html {
  const renderList = (items: readonly string[]): Html | false =>
    items.length > 0 && markup`<ol class="advice">${items.map((item) => markup`<li>${item}</li>`)}</ol>`;
  if (!result) {
    return renderSection("fix-loop", "Fix until it runs", [
      markup`<p role="status">Applying safe fixes and rerunning, up to ${DEFAULT_MAX_FIXES} times.</p>`,
      renderList(titles),
      markup`<div class="buttons">${renderButton({ type: "stopFixing" }, "secondary", "Stop fixing")}</div>`,
    ]);
  }
  const { reason, message, steps, changes, command } = result;
  const hunks = changes.flatMap(({ path, before, after }) =>
    createHunks(path, getRelativePath(roots, path), before, after),
  );
  return renderSection("fix-loop", "Fix until it runs", [
    reason === "passed"
      ? renderNote("passed", renderProse(message))
      : renderNote("warning", renderProse(`Stopped. ${message}`)),
    renderList(steps.map(describeStep)),
    hunks.length > 0 ? hunks.map(renderDiff) : markup`<p class="quiet">No file was changed.</p>`,
    command !== undefined && markup`<p>The command is now:</p><div class="code command">${command}</div>`,
  ]);
}

export function renderFixLoopButton(): Html {
  const note = `Applies the first safe fix, saves and reruns, up to ${DEFAULT_MAX_FIXES} times.`;
  return markup`<p class="offer">${renderButton({ type: "fixUntilItRuns" }, "secondary", "Fix until it runs")}<span class="quiet">${note}</span></p>`;
}

export function renderChatButton(): Html {
  const note = "There is no safe fix. This opens your chat with the redacted diagnosis, unsent.";
  return markup`<p class="offer">${renderButton({ type: "fixWithChat" }, "secondary", "Fix with chat")}<span class="quiet">${note}</span></p>`;
}
