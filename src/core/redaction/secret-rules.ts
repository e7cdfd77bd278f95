import { findAssignedSecrets, isSecretValue } from "./assigned-secrets.ts";
import { consistsOfWords } from "./secret-names.ts";
import { findSecretlintRanges } from "./secretlint.ts";
import { findRanges, type RedactionRule, type SensitiveRange } from "./sensitive-range.ts";

export const SECRET_PLACEHOLDER = "<token>";

/** Rules for credentials, in the order of application. */
export const SECRET_RULES: RedactionRule[] = [
  findPrivateKeys,
  findCredentialsByContext,
  findAssignedSecrets,
  findSecretlintRanges,
  findTokensByFormat,
].map((find) => ({
  find,
  placeholder: SECRET_PLACEHOLDER,
  getPropagatedValues: (value) => (value.length >= 8 && !consistsOfWords(value) ? [value] : []),
}));

/** secretlint requires the `END` line, which an excerpt may lack. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?<value>(?:(?:[\s"']|\\[nr]){1,80}[\w+/=]{4,}(?![^\s\\"'-]))+)/dg;

const CONTEXT_PATTERNS = [
  // User information in a URL. The password may contain `@` and `/`, but `host:8080/a@b` has none.
  /:\/\/(?<value>[^\s/:"'`[]{0,100}:(?!\d{1,5}\/)[^\s"'`]{1,300}|[^\s/"'`]{1,400})@(?=[\w[${])/dg,
  /:\/\/(?!localhost:)(?<value>[\w-]{1,100}:\d{1,5}\/[^\s"'`]{0,300})@(?=[\w-]{1,63}\.[a-z])/dg,
  /[?&](?:key|sig|auth)=(?<value>[^\s&"'`)]+)/dg,
  // The path of a webhook URL is its credential.
  /\b(?:hooks\.[\w.-]{1,60}|[\w-]{1,60}\.webhook\.office\.com|hc-ping\.com)\/(?<value>[^\s"'`)]{8,})/dg,
  /:\/\/[^\s"'`]{1,100}?\/(?:web)?hooks?\/(?<value>[\w@/+=-]{16,})(?![\w@/+=-]|\.\w)/dg,
  /\bapi\.telegram\.org\/bot(?<value>\d+:[\w-]+)/dg,
  /\b(?:Bearer|Basic) (?![A-Z]?[a-z]+\b)(?<value>[\w.~+/=-]{8,})/dg,
  // Passwords that are positional arguments, or follow a flag whose name does not identify them.
  /\b(?:curl|wget)\b[^\n]{0,300}? (?:-u ?|--user[ =])["']?(?<value>[^\s"':]{1,100}:[^\s"']+)/dg,
  /\b(?:sshpass|login|mysql|mysqldump)\b[^\n]{0,200}? -p ?["']?(?<value>[^\s"'-][^\s"']*)/dg,
  /\b(?:wandb|swanlab) login (?:--\S{1,80} ){0,3}["']?(?<value>(?=[a-z-]{0,80}\d)\w[\w-]{7,})/dg,
  /(?:Auth|\blogin|\bauthenticate)\((?:[^\n,()=]{1,100}, ?|key=)?f?["'](?<value>[^\n"']{1,200})["'][,)](?! ?["'])/dg,
  /\becho ["']?(?<value>[^\s"']{1,400})["']? ?\|[^\n]{0,100}?(?:-stdin|--with-token)/dg,
  /\b(?:setenv|ENV|set -[gxU]{1,3}) \w{0,60}(?:KEY|TOKEN|SECRET|PASSWORD) ["']?(?<value>[^\s"']+)/dg,
  /\blogin \S{1,100}\s{1,20}password (?<value>\S+)/dg,
  /\b(?:key|token) provided: (?<value>[\w*-]{6,})/dg,
  /\bCookie: (?<value>[^\n"']+)/dg,
];

/** Prefixes that secretlint lacks, or matches only at full length: a log may truncate a token. */
const PREFIXED_TOKEN =
  /\b(?:(?:hf|gh[oprsu]|gsk|r8)_[A-Za-z\d]{16,}|(?:github_pat_|glpat-|sk-|xox[abp]-|wandb_v1_|AIza|ya29\.|nvapi-|pypi-AgE|xai-)(?![a-z_-]{1,200}(?![\w-]))[\w-]{16,}|(?:AKIA|ASIA)[A-Z\d]{16}\b|eyJ[\w-]{8}[\w.=-]*)/dg;
/** A Weights & Biases key has the format of a Git commit, so only its context distinguishes them. */
const HEXADECIMAL_KEY = /\b(?<![/@]|(?:commit|revision|sha1?|hash|git|version)\w{0,8}[\s"':=]{1,8})[\da-f]{40}\b/dgi;

function findPrivateKeys(text: string): SensitiveRange[] {
  return findRanges(text, PRIVATE_KEY);
}

function findCredentialsByContext(text: string): SensitiveRange[] {
  return CONTEXT_PATTERNS.flatMap((pattern) => findRanges(text, pattern, (value) => isSecretValue(value, "password")));
}

function findTokensByFormat(text: string): SensitiveRange[] {
  return [
    ...findRanges(text, PREFIXED_TOKEN),
    ...findRanges(text, HEXADECIMAL_KEY),
    ...findRanges(text, /(?<![\w+/-])[\w+/-]{32,}={0,2}/dg, isRandomBase64),
  ];
}

/** In random Base64 about 62% of adjacent characters differ in class; in identifiers and paths, far fewer do. */
function isRandomBase64(value: string): boolean {
  const isMangledSymbol = value.includes("_Z");
  const countMatches = (pattern: RegExp): number => value.match(pattern)?.length ?? 0;
  const hasBothCases = Math.min(countMatches(/[a-z]/g), countMatches(/[A-Z]/g)) > value.length / 5;
  const isIdentifier = (value.match(/[A-Z][a-z]{2,}|[a-z]{4,}/g) ?? []).join("").length > value.length * 0.7;
  return !isMangledSymbol && !isIdentifier && hasBothCases && countMatches(/[a-z]+|[A-Z]+|\d+/g) > value.length * 0.46;
}
