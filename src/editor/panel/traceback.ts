import type { LogFileStart } from "../../core/incidents/log-groups.ts";
import type { Symptom } from "../../core/incidents/incident.ts";
import type { LocatedFrame, RelatedLocation } from "../../core/locate/locations.ts";
import type { Explanation } from "../../core/report/explanation.ts";
import { renderLocationLink, renderLogExcerpt } from "./code.ts";
import { markup, renderDetails, renderSection, type Html } from "./html.ts";

const MAX_LABEL_LENGTH = 36;

export function renderTraceback(
  { stacks, error, symptoms, related, causes }: Explanation,
  logFiles?: readonly LogFileStart[],
): Html | undefined {
  const shown = stacks.filter(({ frames }) => frames.length > 0);
  const [first, ...others] = shown;
  const extraLocations = related.filter(
    (location) => !shown.some(({ frames }) => frames.some((frame) => isWithinLocation(frame, location))),
  );
  const locationList =
    extraLocations.length > 0 && markup`<ul class="frames">${extraLocations.map(renderRelated)}</ul>`;
  const symptomLabel = `${formatCount(symptoms.length, "error")} that followed from this`;
  const isQuoted = causes.some(({ evidence }) => evidence.some(({ text }) => text === error.text));
  if (isQuoted && !first && !locationList && symptoms.length === 0) return undefined;
  return renderSection("traceback", first ? "Traceback" : "From the log", [
    first && others.length > 0 && first.label !== "Traceback" && markup`<h3>${first.label}</h3>`,
    first && renderFrames(first.frames, "stack-0"),
    renderLogExcerpt(error, logFiles),
    others.map(({ label, frames }, index) =>
      frames.some(({ local }) => local)
        ? markup`<h3>${label}</h3>${renderFrames(frames, `stack-${index + 1}`)}`
        : renderLibraryFrames(`stack-${index + 1}`, frames, `${label}: `),
    ),
    symptoms.length > 0
      ? renderDetails("symptoms", symptomLabel, [
          symptoms.map((symptom) => renderSymptom(symptom, logFiles)),
          locationList,
        ])
      : locationList,
  ]);
}

function renderFrames(frames: LocatedFrame[], id: string): Html {
  const groups: LocatedFrame[][] = [];
  for (const frame of frames) {
    const last = groups.at(-1);
    if (last && !frame.local && !last[0]?.local) last.push(frame);
    else groups.push([frame]);
  }
  const items = groups.map((group, index) =>
    group[0]?.local ? group.map(renderFrame) : markup`<li>${renderLibraryFrames(`${id}-${index}`, group)}</li>`,
  );
  return markup`<ul class="frames">${items}</ul>`;
}

function renderLibraryFrames(id: string, frames: LocatedFrame[], prefix = ""): Html {
  return renderDetails(id, prefix + describeFrames(frames), markup`<ul class="frames">${frames.map(renderFrame)}</ul>`);
}

function renderFrame({ local, path, line, name, source }: LocatedFrame): Html {
  const location = local
    ? renderLocationLink({ ...local, label: shortenLabel(local.label) })
    : `${getPackagePath(path) ?? path}:${line}`;
  return markup`<li class="frame ${local ? "own" : "library"}">
    <div>${location}${name && markup` <span class="quiet">in ${name}</span>`}</div>
    ${source && markup`<samp>${source}</samp>`}
  </li>`;
}

function renderRelated({ file, start, label, message }: RelatedLocation): Html {
  const link = renderLocationLink({ file, label, ...start });
  return markup`<li class="frame own"><div>${link} <span class="quiet">${message}</span></div></li>`;
}

function renderSymptom(symptom: Symptom, logFiles?: readonly LogFileStart[]): Html {
  const { kind, count, ranks } = symptom;
  const facts = [
    kind,
    count > 1 && `${count} times`,
    ranks.length > 0 && (ranks.length === 1 ? `rank ${ranks.join()}` : `${ranks.length} ranks`),
  ];
  return markup`<p class="quiet">${facts.filter(Boolean).join(" · ")}</p>${renderLogExcerpt(symptom, logFiles)}`;
}

function describeFrames(frames: LocatedFrame[]): string {
  const packages = new Set(frames.flatMap(({ path }) => getPackagePath(path)?.split(/[\\/]/, 1) ?? []));
  if (packages.size === 0) return `${formatCount(frames.length, "frame")} outside this workspace`;
  return `${formatCount(frames.length, "library frame")} in ${[...packages].slice(0, 3).join(", ")}`;
}

function shortenLabel(label: string): string {
  const parts = label.split("/");
  return label.length > MAX_LABEL_LENGTH && parts.length > 2 ? `…/${parts.slice(-2).join("/")}` : label;
}

function getPackagePath(path: string): string | undefined {
  const parts = path.split(/(?:site|dist)-packages[\\/]/);
  return parts.length > 1 ? parts.at(-1) : undefined;
}

function isWithinLocation({ local }: LocatedFrame, { file, start, end }: RelatedLocation): boolean {
  return local?.file === file && local.line >= start.line && local.line <= end.line;
}

function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
