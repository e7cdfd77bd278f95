import type { IncidentLocations, LocatedFrame, PrimaryLocation } from "../../core/locate/locations.ts";
import { fromStored, toStored, type KeyMap } from "./keys.ts";
import type { StoredFrame, StoredLocation, StoredPlacement } from "./schema.ts";

const RANGE_KEYS = { file: "file", start: "start", end: "end", label: "label" } as const;
const RELATED_KEYS = { ...RANGE_KEYS, message: "message" } as const;
const PRIMARY_KEYS = { ...RANGE_KEYS, basis: "basis", source: "source", drift: "drift" } as const satisfies KeyMap<
  PrimaryLocation,
  StoredLocation
>;
const LOCATIONS_KEYS = {
  script: "script",
  elsewhere: "elsewhere",
  synchronous: "synchronous",
} as const satisfies KeyMap<IncidentLocations, StoredPlacement>;

export function serializeLocations(locations: IncidentLocations): StoredPlacement {
  return {
    ...toStored(locations, LOCATIONS_KEYS),
    location: locations.location && toStored(locations.location, PRIMARY_KEYS),
    related: locations.related.map((related) => toStored(related, RELATED_KEYS)),
    stacks: locations.stacks.map((stack) => ({ label: stack.label, frames: stack.frames.map(serializeFrame) })),
  };
}

export function deserializeLocations(stored: StoredPlacement): IncidentLocations {
  return {
    ...fromStored(stored, LOCATIONS_KEYS),
    location: stored.location && fromStored(stored.location, PRIMARY_KEYS),
    related: stored.related.map((related) => fromStored(related, RELATED_KEYS)),
    stacks: stored.stacks.map((stack) => ({ label: stack.label, frames: stack.frames.map(deserializeFrame) })),
  };
}

// The other fields of a frame are public, so their names never change.
function serializeFrame({ local: resolved, ...publicFields }: LocatedFrame): StoredFrame {
  return { ...publicFields, local: resolved && { file: resolved.file, line: resolved.line, label: resolved.label } };
}

function deserializeFrame({ local: resolved, ...publicFields }: StoredFrame): LocatedFrame {
  return { ...publicFields, local: resolved && { file: resolved.file, line: resolved.line, label: resolved.label } };
}
