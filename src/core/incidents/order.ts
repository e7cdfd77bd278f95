import { Specificity } from "../rules/traits.ts";
import { isLibraryPath } from "../workspace/library-paths.ts";
import { isCommandFailure, getScriptPath, type ClassifiedFailure } from "./classified-failure.ts";
import type { CausalGroup, RatedGroup } from "./groups.ts";
import { areInSameEpisode } from "./occurrence.ts";

/** Sorts a run's independent failures. The one that ended the run is first. */
export function sortByPriority(groups: readonly RatedGroup[]): RatedGroup[] {
  const episodes: RatedGroup[][] = [];
  for (const group of groups.toSorted((a, b) => a.root.firstLine - b.root.firstLine)) {
    const current = episodes.at(-1);
    if (current?.some(({ root }) => areInSameEpisode(root, group.root))) current.push(group);
    else episodes.push([group]);
  }
  const getLastLine = (episode: RatedGroup[]): number => Math.max(...episode.map(({ root }) => root.lastLine));
  return episodes
    .sort((a, b) => getLastLine(b) - getLastLine(a))
    .flatMap((episode) => {
      // With no progress between them, the earlier failure is the likelier cause, unless the run continued after it.
      const survived = episode.filter((group, index) =>
        episode.slice(index + 1).some((later) => continuedAfter(later, group)),
      );
      return [...episode.filter((group) => !survived.includes(group)), ...survived.reverse()];
    });
}

function continuedAfter(later: CausalGroup, earlier: CausalGroup): boolean {
  if (isLibraryThread(earlier.root) && later.root.specificity >= Specificity.Ambiguous) return !later.root.isGeneric;
  if (earlier.members.some(({ isFatal }) => isFatal))
    return areSeparateCommands(earlier, later) && supersedes(later.root, earlier.root);
  const { confidence, isRetried, isRecoverable } = earlier.root;
  const isTolerated = confidence !== "high" || isRetried || isRecoverable;
  return isTolerated && later.members.some(({ isFatal, specificity }) => isFatal || specificity < Specificity.Opaque);
}

/** A library's own thread is torn down by the main thread's error, and often prints first. */
function isLibraryThread({ isUnclassified, failure }: ClassifiedFailure): boolean {
  const frames = failure?.frames ?? [];
  return (
    isUnclassified && /threading\.py$/.test(frames[0]?.path ?? "") && frames.every(({ path }) => isLibraryPath(path))
  );
}

/** Returns true if `later` failed after the command of `earlier` ended, and is not another rank or worker of it. */
function areSeparateCommands(earlier: CausalGroup, later: CausalGroup): boolean {
  const [left, right] = [earlier.root, later.root];
  if (left.lastLine > right.lastLine) return false;
  const summary = earlier.members.find((member) => member.specificity < Specificity.Symptom && member.hasTraceback);
  if (summary) return summary.firstLine < right.firstLine;
  const hasLauncher = [...earlier.members, ...later.members].some(({ isPeerExit }) => isPeerExit);
  return !hasLauncher && left.processKey === right.processKey && [left, right].every(isCommandFailure);
}

function supersedes(later: ClassifiedFailure, earlier: ClassifiedFailure): boolean {
  // The same script was restarted. Another script may only lack the output of the first.
  if (getScriptPath(earlier) === getScriptPath(later)) return true;
  return !later.isMissingInput && (!later.isGeneric || earlier.isGeneric);
}
