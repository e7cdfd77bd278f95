const MAX_LENGTH = 200;
const MAX_WILDCARDS = 5;
const MAX_SEGMENT_WILDCARDS = 3;
/** Each of these adds a backtracking point to the compiled glob. */
const WILDCARD = /\*+|\{|\]\+/g;

/** Returns the `globs` that are within the complexity limits, and appends a message to `problems` for each other. */
export function readGlobs(name: string, globs: readonly string[], problems: string[]): string[] {
  return globs.filter((glob, index) => {
    if (isWithinLimits(glob)) return true;
    const limits = `${MAX_LENGTH} characters and ${MAX_WILDCARDS} wildcards, ${MAX_SEGMENT_WILDCARDS} of them in one name`;
    problems.push(`trainDoctor.${name}: glob number ${index + 1} is ignored. It may have ${limits}, and no ( or |.`);
    return false;
  });
}

function isWithinLimits(glob: string): boolean {
  const countWildcards = (text: string): number => text.match(WILDCARD)?.length ?? 0;
  if (glob.length > MAX_LENGTH || /[(|]/.test(glob) || countWildcards(glob) > MAX_WILDCARDS) return false;
  return glob.split("/").every((part) => countWildcards(part) <= MAX_SEGMENT_WILDCARDS);
}
