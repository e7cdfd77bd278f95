import { isRecord } from "../text/json.ts";
import { truncateText } from "../text/text.ts";
import type { Config, TeamRule } from "./config.ts";
import { readGlobs } from "./globs.ts";

const MAX_ENTRIES = 200;
const MATCH_LENGTH = { minimum: 4, maximum: 200 };

/**
 * Validates the settings. `getSetting` takes a name without `trainDoctor.`. Invalid values are reported and omitted.
 */
export function readConfig(getSetting: (name: string) => unknown): { config: Config; problems: string[] } {
  const problems: string[] = [];
  const readArray = (name: string): unknown[] => {
    const value = getSetting(name) ?? [];
    if (!Array.isArray(value)) problems.push(`trainDoctor.${name} must be a list.`);
    else if (value.length > MAX_ENTRIES) problems.push(`trainDoctor.${name}: only the first ${MAX_ENTRIES} count.`);
    return Array.isArray(value) ? value.slice(0, MAX_ENTRIES) : [];
  };
  const readStrings = (name: string): string[] => {
    const values = readArray(name);
    if (!values.every(isNonEmptyString)) problems.push(`trainDoctor.${name} must contain only non-empty strings.`);
    return values.filter(isNonEmptyString);
  };
  const config: Config = {
    mutedKinds: readStrings("mutedKinds"),
    rules: readRules(readArray("rules"), problems),
    pathMappings: readMappings(getSetting("pathMappings") ?? {}, problems),
    libraryPaths: readGlobs("libraryPaths", readStrings("libraryPaths"), problems),
  };
  return { config, problems };
}

function readRules(values: unknown[], problems: string[]): TeamRule[] {
  const rules: TeamRule[] = [];
  for (const [index, value] of values.entries()) {
    const rule = readRule(value, rules);
    const name =
      isRecord(value) && isNonEmptyString(value.id)
        ? JSON.stringify(truncateText(value.id, 60))
        : `number ${index + 1}`;
    if (typeof rule === "string") problems.push(`trainDoctor.rules: rule ${name} is ignored. ${rule}`);
    else rules.push(rule);
  }
  return rules;
}

/** Returns the rule, or a message that says why `value` is invalid. */
function readRule(value: unknown, previousRules: TeamRule[]): TeamRule | string {
  if (!isRecord(value)) return "It must be an object.";
  const { id, match, title, explanation, link, ...others } = value;
  const [unknownField] = Object.keys(others);
  if (unknownField !== undefined) return `It has an unknown field, ${JSON.stringify(truncateText(unknownField, 60))}.`;
  if (!isNonEmptyString(id) || !/^[a-z0-9][a-z0-9-]*$/.test(id))
    return "Its id must be lower-case letters, digits and hyphens.";
  if (previousRules.some((rule) => rule.id === id)) return "An earlier rule has the same id.";
  if (!isNonEmptyString(match) || match.length > MATCH_LENGTH.maximum || /[\r\n]/.test(match)) {
    return `Its match must be one line of at most ${MATCH_LENGTH.maximum} characters.`;
  }
  if (match.split("*").every((part) => part.trim().length < MATCH_LENGTH.minimum)) {
    return `Its match needs at least ${MATCH_LENGTH.minimum} characters in a row that are not *.`;
  }
  if (!isNonEmptyString(title)) return "It needs a title.";
  if (explanation !== undefined && typeof explanation !== "string") return "Its explanation must be text.";
  if (link !== undefined && !isHttpUrl(link)) return "Its link must start with http:// or https://.";
  return { id, match, title, explanation, link };
}

function readMappings(value: unknown, problems: string[]): Record<string, string> {
  const entries = isRecord(value) ? Object.entries(value) : [];
  const validEntries = entries.filter(
    (entry): entry is [string, string] => entry[0] !== "" && typeof entry[1] === "string",
  );
  if (!isRecord(value) || validEntries.length < entries.length) {
    problems.push("trainDoctor.pathMappings must map logged directories to workspace directories.");
  }
  if (validEntries.length > MAX_ENTRIES)
    problems.push(`trainDoctor.pathMappings: only the first ${MAX_ENTRIES} count.`);
  return Object.fromEntries(validEntries.slice(0, MAX_ENTRIES));
}

function isHttpUrl(value: unknown): value is string {
  return isNonEmptyString(value) && /^https?:\/\/\S+$/.test(value) && URL.canParse(value);
}

function isNonEmptyString(value: unknown): value is string {
  return typeof value === "string" && value.trim() !== "";
}
