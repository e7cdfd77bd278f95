import type { ClassifiedFailure } from "./classified-failure.ts";
import { areDuplicates, isCauseOf, isPreferredDuplicate } from "./relations.ts";
import { areInSameEpisode } from "./occurrence.ts";

/** A root cause with its duplicates and secondary failures. */
export interface CausalGroup {
  root: ClassifiedFailure;
  /** In log order, including `root`. */
  members: ClassifiedFailure[];
}

export interface RatedGroup extends CausalGroup {
  severity: "error" | "warning";
}

/** Groups each of a run's `failures` under its root cause. */
export function groupFailures(failures: readonly ClassifiedFailure[]): CausalGroup[] {
  const ordered = failures.toSorted((a, b) => a.firstLine - b.firstLine);
  const parents = new Map<ClassifiedFailure, ClassifiedFailure>();
  const findRoot = (failure: ClassifiedFailure): ClassifiedFailure => {
    let root = failure;
    for (let parent = parents.get(root); parent; parent = parents.get(root)) root = parent;
    return root;
  };
  for (const failure of ordered) {
    const original = ordered.find(
      (other) => other.kind === failure.kind && isPreferredDuplicate(other, failure) && areDuplicates(other, failure),
    );
    if (original) parents.set(failure, original);
  }
  for (const failure of ordered.filter((candidate) => !parents.has(candidate))) {
    const causes = ordered.filter((other) => isCauseOf(other, failure) && findRoot(other) !== failure);
    const episodeCauses = causes.filter((cause) => areInSameEpisode(cause, failure));
    const confidentCauses = episodeCauses.filter(({ confidence }) => confidence !== "low");
    const cause =
      confidentCauses.find(({ isFatal }) => isFatal) ?? confidentCauses[0] ?? episodeCauses.at(-1) ?? causes.at(-1);
    if (cause) parents.set(failure, cause);
  }
  return ordered
    .filter((failure) => !parents.has(failure))
    .map((root) => ({ root, members: ordered.filter((member) => findRoot(member) === root) }));
}
