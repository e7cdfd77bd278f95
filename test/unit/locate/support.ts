import { locateIncident } from "../../../src/core/locate/locate.ts";
import { createProject } from "../../support/project.ts";

/** `path:line`, then optionally ` name` and ` | source`. */
export function parseFrame(spec) {
  if (typeof spec !== "string") return { logLine: 1, ...spec };
  const [, path, line, name, source] = /^(.*?):(\d+)(?: ([\w<>.]+))?(?: \| (.*))?$/.exec(spec);
  return { path, line: Number(line), name, source, logLine: 1 };
}

export function locateFrames(frames, files, { run = {}, config = {}, workspace = {}, incident = {} } = {}) {
  const stacks = [{ label: "Traceback", frames: frames.map(parseFrame) }];
  const contents = Array.isArray(files) ? Object.fromEntries(files.map((name) => [name, "\n".repeat(99)])) : files;
  return locateIncident(
    { stacks, symptoms: [], reading: {}, ...incident },
    run,
    createProject(contents, config, workspace),
  );
}

export async function getLocationLabel(frames, files, options = {}) {
  const { location } = await locateFrames(frames, files, options);
  return location && `${location.label}:${location.start.line}${location.drift ? ` ${location.drift}` : ""}`;
}
