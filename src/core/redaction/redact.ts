import { escapeRegExp } from "../text/text.ts";
import { isSecretValue } from "./assigned-secrets.ts";
import { mapTexts } from "./map-texts.ts";
import { REDACTION_MARKER } from "./marker.ts";
import { findHomeUsers, HOST_RULE, isSpecific, NETWORK_RULES, USER_RULE, USER_RULES } from "./personal-data.ts";
import { classifyName } from "./secret-names.ts";
import { SECRET_PLACEHOLDER, SECRET_RULES } from "./secret-rules.ts";
import { findRanges, replaceRanges, type RedactionRule } from "./sensitive-range.ts";

/** The local user and machine. Names from other machines are found in the text itself. */
export interface Identity {
  home?: string;
  user?: string;
  host?: string;
}

const MAX_PROPAGATED_VALUE_COUNT = 200;
const MAX_PROPAGATED_VALUE_LENGTH = 200;
const PATH_FIELDS = new Set(["file", "path", "script", "cwd", "origins"]);

/** Returns a copy of the plain `data` without credentials, home directories, user and host names, or addresses. */
export function redact<T>(data: T, { home, user, host }: Identity): T {
  const homeRule: RedactionRule = {
    placeholder: "~",
    find: (text) => (home && home.length > 1 ? findRanges(text, RegExp(`${escapeRegExp(home)}(?![\\w.-])`, "g")) : []),
  };
  const users = [user ?? ""];
  mapTexts(data, (lines) => (users.push(...new Set(findHomeUsers(lines.join("\n")))), lines));
  const knownValues = new Map<string, string>([
    ...[host ?? "", host?.split(".")[0] ?? ""].filter(isSpecific).map((name) => [name, HOST_RULE.placeholder] as const),
    ...users.filter(isSpecific).map((name) => [name, USER_RULE.placeholder] as const),
  ]);
  return applyRules(data, [...SECRET_RULES, homeRule, ...NETWORK_RULES, ...USER_RULES], { knownValues });
}

/** As `redact`, but writes `REDACTION_MARKER`. Paths must remain usable, so they and the user names in them remain. */
export function redactForStorage<T>(data: T): T {
  return applyRules(data, [...SECRET_RULES, ...NETWORK_RULES], { isForStorage: true });
}

export function containsSecret(text: string): boolean {
  return SECRET_RULES.some(({ find }) => find(text).length > 0);
}

/** `knownValues` maps strings to their placeholders. A value that one text identifies is replaced in all of them. */
function applyRules<T>(
  data: T,
  rules: RedactionRule[],
  { knownValues = new Map<string, string>(), isForStorage = false },
): T {
  const getReplacement = (placeholder: string): string => (isForStorage ? REDACTION_MARKER : placeholder);
  const applyRule = (text: string, { find, placeholder, getPropagatedValues }: RedactionRule): string => {
    const ranges = find(text);
    const values = ranges.flatMap(({ start, end }) => getPropagatedValues?.(text.slice(start, end)) ?? []);
    for (const value of values) if (!knownValues.has(value)) knownValues.set(value, placeholder);
    return replaceRanges(text, ranges, getReplacement(placeholder));
  };
  const isExempt = (fieldName: string): boolean => isForStorage && PATH_FIELDS.has(fieldName);
  const redacted = mapTexts(data, (lines, fieldName) => {
    if (isExempt(fieldName)) return lines;
    // The field's name may be a variable's, as in a rerun's environment.
    const sensitivity = classifyName(fieldName);
    const isSecret = (line: string): boolean =>
      sensitivity !== undefined && sensitivity !== "ambiguous" && isSecretValue(line, sensitivity);
    const masked = lines.map((line) => (isSecret(line) ? getReplacement(SECRET_PLACEHOLDER) : line));
    return transformJoined(masked, (text) => rules.reduce(applyRule, text));
  });
  const pattern = createValuePattern([...knownValues.keys()]);
  if (!pattern) return redacted;
  const replaceValue = (value: string, offset: number, text: string): string => {
    const placeholder = knownValues.get(value) ?? value;
    const isInPath = text[offset - 1] === "/" && text[offset - 2] !== "/";
    return isForStorage && isInPath && placeholder !== SECRET_PLACEHOLDER ? value : getReplacement(placeholder);
  };
  return mapTexts(redacted, (lines, fieldName) =>
    isExempt(fieldName) ? lines : lines.map((line) => line.replaceAll(pattern, replaceValue)),
  );
}

function createValuePattern(values: string[]): RegExp | undefined {
  const alternatives = values
    .filter((value) => value.length <= MAX_PROPAGATED_VALUE_LENGTH && !value.includes("\n"))
    .slice(0, MAX_PROPAGATED_VALUE_COUNT)
    .sort((a, b) => b.length - a.length)
    .map(escapeRegExp);
  return alternatives.length > 0
    ? RegExp(`(?<![A-Za-z\\d])(?:${alternatives.join("|")})(?![A-Za-z\\d])`, "g")
    : undefined;
}

/** Applies `transform`, which must preserve line breaks, to `texts` as one text. */
function transformJoined(texts: string[], transform: (text: string) => string): string[] {
  const lines = transform(texts.join("\n")).split("\n");
  let index = 0;
  return texts.map((text) => lines.slice(index, (index += text.split("\n").length)).join("\n"));
}
