import * as vscode from "vscode";
import { convertProseToMarkdown, formatCodeSpan } from "../../core/report/markdown-text.ts";
import type { Cause } from "../../core/rules/result.ts";
import { truncateText } from "../../core/text/text.ts";
import { isSameUri, SOURCE_DOCUMENTS } from "../common/locations.ts";
import { stripInstallDirectory } from "../common/plain-text.ts";
import { getExplanation } from "../panel/full-diagnosis.ts";
import { APPLICABILITY_LABELS } from "../panel/remedies.ts";
import type { AttemptTracker } from "../rerun/attempts.ts";
import { getRemedyCommand, getRemedyViews, needsKernelRestart, type RemedyViewModel } from "../rerun/remedy-views.ts";
import type { TrackedIncident } from "../runs/model.ts";
import type { RunStore } from "../runs/store.ts";

const MAX_CAUSES = 3;
const MAX_TIPS = 3;
const MAX_EVIDENCE_LENGTH = 110;

const LINKED_COMMANDS = ["explain", "applyFix", "applyAndRerun", "restartKernel"].map((name) => `trainDoctor.${name}`);

export function registerHovers(runs: RunStore, attempts: AttemptTracker): vscode.Disposable {
  return vscode.languages.registerHoverProvider(SOURCE_DOCUMENTS, {
    async provideHover({ uri }, position) {
      const tracked = runs
        .listActiveIncidents()
        .find(({ location }) => isSameUri(location?.uri, uri) && location?.range.contains(position));
      if (!tracked) return undefined;
      const text = new vscode.MarkdownString(formatHover(tracked, await getRemedyViews(tracked, attempts)));
      text.isTrusted = { enabledCommands: LINKED_COMMANDS };
      return new vscode.Hover(text, tracked.location?.range);
    },
  });
}

/** The links come before the lists, because a hover is cut off at a few lines. */
function formatHover(tracked: TrackedIncident, remedyViews: RemedyViewModel[]): string {
  const remedies = remedyViews.map(({ remedy }) => remedy);
  const { verdict, checkpoint, caveats, causes, advice, error } = getExplanation(tracked, remedies);
  const usable = remedyViews.filter((remedyView) => getRemedyCommand(remedyView, tracked));
  const best = usable.find(({ isPreferred }) => isPreferred) ?? usable[0];
  const restart = needsKernelRestart(tracked);
  const links = [
    best && getRemedyCommand(best, tracked),
    restart && { command: "trainDoctor.restartKernel", title: "Restart the kernel", arguments: [tracked.id] },
    { command: "trainDoctor.explain", title: "Full explanation", arguments: [tracked.id] },
  ].flatMap((command) => (command ? formatLink(command) : []));
  const notes = restart ? [...caveats, "CUDA stays broken until the kernel restarts."] : caveats;
  const tips = [...remedyViews.filter((remedyView) => remedyView !== best).map(formatTip), ...advice];
  const shown = causes.slice(0, MAX_CAUSES);
  return [
    convertProseToMarkdown([verdict, ...notes, checkpoint].filter(Boolean).join(" ")),
    links.join(" &nbsp;|&nbsp; "),
    best ? formatApplicability(best) : "",
    formatList(
      "Likely causes",
      shown.map((cause, index) => `${index + 1}. ${formatCause(cause)}`),
    ),
    shown.some(({ evidence }) => evidence.length > 0) ? "" : `**From the log:** ${formatExcerpt(error.text)}`,
    formatList(
      best ? "Also try" : "What to try",
      tips.slice(0, MAX_TIPS).map((tip) => `- ${convertProseToMarkdown(tip)}`),
    ),
  ]
    .filter((block) => block !== "")
    .join("\n\n");
}

function formatApplicability({ remedy: { applicability, unconfirmed } }: RemedyViewModel): string {
  const label = `**${APPLICABILITY_LABELS[applicability]} fix.**`;
  return unconfirmed.length > 0 ? `${label} Not confirmed: ${convertProseToMarkdown(unconfirmed.join(" "))}` : label;
}

function formatTip({ remedy: { title, applicability } }: RemedyViewModel): string {
  return applicability === "unsafe" ? `${title} (unsafe)` : title;
}

function formatCause({ text, evidence: [first] }: Cause): string {
  return convertProseToMarkdown(text) + (first ? `  \n   ${formatExcerpt(first.text)}` : "");
}

function formatExcerpt(text: string): string {
  return formatCodeSpan(truncateText(stripInstallDirectory(text.trim()).replace(/\s+/g, " "), MAX_EVIDENCE_LENGTH));
}

function formatList(heading: string, items: string[]): string {
  return items.length === 0 ? "" : [`**${heading}**`, ...items].join("\n");
}

function formatLink({ command, title, arguments: values }: vscode.Command): string {
  // VS Code decodes a command's arguments twice, and Markdown ends a link at a bracket.
  const json = JSON.stringify(values).replace(/[%()]/g, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);
  return `[${convertProseToMarkdown(title)}](command:${command}?${encodeURIComponent(json)})`;
}
