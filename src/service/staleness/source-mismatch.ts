import { isLibraryPath } from "../../core/workspace/library-paths.ts";
import type { LocatedFrame, IncidentLocations } from "../../core/locate/locations.ts";
import { getBaseName, getDirectoryName, normalize } from "../../core/workspace/paths.ts";

/** Returns how the log's stack frames contradict the workspace's source, or undefined if they do not. */
export function findSourceMismatch(
  { location, stacks }: IncidentLocations,
  { editedPaths, command }: { editedPaths: readonly string[]; command?: string },
): string | undefined {
  if (location?.drift === "changed") {
    return `${location.label} does not contain the failing statement, so the log is from another project or version`;
  }
  const frames = stacks.flatMap((stack) => stack.frames).filter(({ cell }) => !cell);
  const getDirectory = (frame: LocatedFrame): string => getDirectoryName(normalize(frame.path));
  const projectDirectories = new Set(frames.filter(({ local }) => local).map(getDirectory));
  const missingFrames = frames.filter(({ local, path }) => !local && path.endsWith(".py") && !isLibraryPath(path));
  // A cloned trainer may run from elsewhere with a configuration file from here. Then the command names that file.
  const isNamedByCommand = editedPaths.some((file) => !file.endsWith(".py") && command?.includes(getBaseName(file)));
  const missingFrame =
    location && location.basis !== "inferred"
      ? missingFrames.find((frame) => projectDirectories.has(getDirectory(frame)))
      : missingFrames.find(() => !isNamedByCommand);
  return (
    missingFrame &&
    `the run used ${missingFrame.path}, which is not in this workspace, so the log is from another project`
  );
}
