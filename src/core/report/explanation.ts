import type { Cause, Chart } from "../rules/result.ts";
import { describeSummary } from "../checkpoints/checkpoint.ts";
import type { Symptom } from "../incidents/incident.ts";
import type { PrimaryLocation, IncidentLocations, RelatedLocation } from "../locate/locations.ts";
import type { Remedy } from "../remedies/model/remedy.ts";
import type { LogExcerpt } from "../log/stream/line.ts";
import type { Diagnosis } from "./diagnosis.ts";
import { findFixLocation, type FixLocation } from "./fix-location.ts";

/** The structure that the hover, the panel, the CLI, and the Markdown and JSON reports render. Backticks mark code. */
export interface Explanation {
  kind: string;
  severity: "error" | "warning";
  /** The diagnostic's one-line message. */
  title: string;
  verdict: string;
  confidence: { label: string; reason: string };
  location?: PrimaryLocation;
  /** The line to change, if it is not the failing line. */
  fixLocation?: FixLocation;
  /** Limitations of the location or of a fix. */
  caveats: string[];
  /** Names the run's latest checkpoint and its step. */
  checkpoint?: string;
  error: LogExcerpt;
  fixes: Remedy[];
  causes: Cause[];
  advice: string[];
  pictures: Chart[];
  stacks: IncidentLocations["stacks"];
  related: RelatedLocation[];
  symptoms: Symptom[];
  link?: string;
}

const CONFIDENCE = {
  certain: { label: "Certain", reason: "the log states the cause" },
  likely: { label: "Likely", reason: "the evidence points to this cause" },
  possible: { label: "Uncertain", reason: "the log shows the symptom, not its cause" },
};

export function buildExplanation(diagnosis: Diagnosis): Explanation {
  const { incident, placement, remedies = [] } = diagnosis;
  const { reading } = incident;
  return {
    kind: incident.kind,
    severity: incident.severity,
    title: incident.count > 1 ? `${reading.title} (${incident.count} times)` : reading.title,
    verdict: reading.verdict,
    confidence: CONFIDENCE[reading.confidence],
    location: placement.location,
    fixLocation: findFixLocation(diagnosis),
    caveats: getCaveats(diagnosis),
    checkpoint: describeSummary(diagnosis.checkpoints),
    error: incident.error,
    fixes: remedies,
    causes: reading.causes,
    advice: reading.advice,
    pictures: [reading.picture, incident.ranksPicture].filter((chart) => chart !== undefined),
    stacks: placement.stacks,
    related: placement.related,
    symptoms: incident.symptoms,
    link: reading.link,
  };
}

function getCaveats({ incident, placement, remedies = [] }: Diagnosis): string[] {
  const { location } = placement;
  const isInferred = location?.basis === "inferred";
  const caveats: [boolean | undefined, string][] = [
    [isInferred, "The log has no frame in your code. This location is inferred."],
    [
      location && !isInferred && incident.reading.asynchronous && !placement.synchronous,
      "CUDA errors are asynchronous, so an earlier kernel may have caused this one.",
    ],
    [location?.drift === "moved", "The file has changed since the run. The failing statement is now on this line."],
    [
      location?.drift === "changed",
      "The file has changed since the run, and the failing statement is no longer in it.",
    ],
    [incident.mayBeSlow, "The run has not failed. It may be slow rather than hung."],
    [
      incident.severity === "warning" && !incident.mayBeSlow && incident.kind !== "system.signal",
      "The run continued after this error.",
    ],
    [
      placement.elsewhere && remedies.some((remedy) => remedy.edits.length > 0),
      "The run used another copy of these files, such as on another machine. An edit changes only this copy.",
    ],
  ];
  return caveats.filter(([applies]) => applies).map(([, text]) => text);
}
