import { findRanges, type RedactionRule } from "./sensitive-range.ts";

/** Replacing these would damage ordinary text and hide nobody. */
const GENERIC_NAMES = new Set(
  `root user users admin ubuntu localhost python torch train model models data dataset datasets work workspace node main
  test none null true false str auto host hostname name port addr address cpu cuda gpu git info support help default
  master server local shared public project projects tmp cache logs runs output outputs checkpoints the unknown
  conda dev runner jovyan vscode app`.split(/\s+/),
);
const PUBLIC_HOST = /(?:^|\.)(?:huggingface\.co|hf\.co|github\.com|pytorch\.org|pypi\.org|wandb\.ai|nvidia\.com)$/;

const HOME_DIRECTORY =
  /(?:\/mnt\/[a-z]|\b[a-z]:)?[\\/]{1,2}(?:users|home\d{0,2}|homes)[\\/]{1,2}(?:[a-z]\/)?(?:[\p{L}\d._ -]{1,40}(?=\\)|[\p{L}\d._-]{1,40})/dgiu;
/** A cluster file system's first directory is usually a user, after any levels that only group them. */
const USER_DIRECTORY =
  /(?:\/(?:[a-z]{0,2}scratch\d{0,2}|lustre|gpfs|fsx|nfs|beegfs|nobackup|u|user)(?:\/(?:\w{0,2}scratch\w{0,3}|users?|gpfs|local|work|sd|proj(?:ects?)?_?\d{0,10}|[a-z]|\d{1,8})){0,3}\/|\/(?:torchinductor_|pytest-of-))(?<value>[a-z][\w.-]{1,40})(?![\w.-])/dgi;
const USER_PATTERNS = [
  /(?<![\w.-])(?<value>[a-z_][\w.-]{0,40})@(?:[a-z][\w.-]{0,80}|<\w{1,8}>)[: ][~/]/dgi,
  /\b(?:USER|LOGNAME|USERNAME|SLURM_JOB_USER|UserId)=(?<value>[a-z][\w.-]{1,40})/dg,
  /\buser_?name["']? ?[:=] ?["'](?<value>[a-z][\w.-]{1,40})["']/dgi,
  /\bssh (?<value>[a-z][\w.-]{1,40})@/dg,
  /\blogged in as:? (?<value>[a-z][\w.-]{1,40})/dgi,
];

const HOST_NAME_KEY =
  /(?<![a-z])(?:host(?:_?name)?|(?:master|head|node)[_-]?(?:addr|address|name|list)|rdzv[_-]endpoint)/.source;
const HOST_NAME = /(?<value>[a-z][\w.-]{0,80}[a-z\d])(?![\w(-]|\.\w)/.source;
const HOST_PATTERNS = [
  ...[
    `${HOST_NAME_KEY}["'\\]]{0,2} {0,20}[:=] {0,2}["']${HOST_NAME}`,
    // Unquoted, `host=args.host` and `host=host` are code, and `host: the name` is prose.
    `${HOST_NAME_KEY} {0,20}[:=] {0,2}(?!(?:self|args|cfg|config|opts?|os|socket)\\.|[a-z_]{1,40}[,)[]|(?<= )[a-z_]{1,40} [a-z])${HOST_NAME}`,
    `--${HOST_NAME_KEY}["',]{0,2} ["']?${HOST_NAME}`,
    `\\bON ${HOST_NAME} CANCELLED`,
    `\\b(?:slurmstepd-|srun: error: )${HOST_NAME}:`,
    `(?<![\\w.-])${HOST_NAME}:\\d{1,8}:\\d{1,8} \\[\\d{1,3}\\]`,
    // c10d's `(host, port)` and `[host]:port`, and Open MPI's `[host:pid]`.
    `(?:connect|addresses|bind|listen|socket|server)[^\\n(]{0,60}\\({1,2}["']?${HOST_NAME}["']?, ?\\d{2,5}\\)`,
    `\\(["']?(?=[a-z.]{1,40}[\\d-])${HOST_NAME}["']?, [1-6]\\d{4}\\)`,
    `\\bssh [\\w.-]{1,40}@${HOST_NAME}`,
    `\\[(?:::ffff:)?${HOST_NAME}\\]:\\d{4,5}\\b`,
    `(?:^|\\n)\\[(?![\\w.-]{1,80}\\.(?:py|cpp|cc|cu|h):)${HOST_NAME}:\\d{4,8}\\]`,
    `\\b(?:tcp|etcd|ssh|redis)://${HOST_NAME}`,
    `\\bnode '(?<value>[a-z][\\w.-]{1,80})_\\d{1,8}_\\d{1,3}'`,
    `(?:<token>|__REDACTED__)@${HOST_NAME}`,
    `[\\w>]@${HOST_NAME}[: ][~/]`,
  ].map((source) => new RegExp(source, "dgi")),
  /\bip(?:-\d{1,3}){4}\b/dg,
  /(?<![\w.@-])(?=[a-z.]{0,60}[\d-])(?:[a-z\d-]{1,63}\.){1,6}(?:internal|local|lan|corp)(?![\w(-]|\.\w)/dg,
];

/** The top-level domain distinguishes an address from a matrix product such as `x@self.weight`. */
const EMAIL_ADDRESS =
  /(?<![\p{L}\d._%+-])[\p{L}\d][\p{L}\d._%+'-]{0,63}(?:@|%40| ?[[(]at[\])] ?)(?!self\.)(?:[\p{L}\d-]{1,63}\.){1,6}(?<domain>\p{L}{2,24})(?![\p{L}\d_(-]|\.\p{L})/dgu;
const TOP_LEVEL_DOMAIN =
  /^(?:(?!mt|py|sh)[a-z]{2}|com|org|net|edu|gov|mil|int|info|biz|dev|app|tech|cloud|xyz|email|online|science|university|institute|academy|team|local|internal|example|test|invalid)$/i;
const IPV4_ADDRESS =
  /(?<![\w.-]|[=<>~]=)(?<!(?:version|driver|cudnn|cublas|nccl|tensorrt|-cu\d\d|opencv[\w-]{0,20})\w{0,2}[ :="']{1,30})(?!127\.|0\.0\.0\.0)(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.(?=\d)|(?![\w-]|\.\d))){4}(?<!\.)/dgi;
/** Global, unique local and link-local addresses start with `2`, `3` or `f`. */
const IPV6_ADDRESS = /(?<![\w.])(?<![\da-f:]:)[23f][\da-f]{3}(?::[\da-f]{0,4}){2,8}(?:%\w{1,16})?(?!\w)/dgi;

export const HOST_RULE: RedactionRule = {
  placeholder: "<host>",
  find: (text) =>
    HOST_PATTERNS.flatMap((pattern) =>
      findRanges(text, pattern, (name) => isSpecific(name) && !PUBLIC_HOST.test(name)),
    ),
  getPropagatedValues: (name) => [name, ...name.split(".", 1).filter((label) => /\d/.test(label))].filter(isSpecific),
};

export const USER_RULE: RedactionRule = {
  placeholder: "<user>",
  find: (text) => USER_PATTERNS.flatMap((pattern) => findRanges(text, pattern, isSpecific)),
  getPropagatedValues: (name) => [name].filter(isSpecific),
};

/** Rules for e-mail addresses, IP addresses and host names, in the order of application. */
export const NETWORK_RULES: RedactionRule[] = [
  HOST_RULE,
  {
    placeholder: "<email>",
    find: (text) =>
      findRanges(text, EMAIL_ADDRESS, (value, { groups, index }) => {
        const hasMailContext = /mail\S{0,12}[\s"':=]{1,4}$|<$/i.test(text.slice(Math.max(0, index - 24), index));
        return !value.startsWith("git@") && (hasMailContext || TOP_LEVEL_DOMAIN.test(groups?.domain ?? ""));
      }),
  },
  {
    placeholder: "<address>",
    find: (text) => [...findRanges(text, IPV4_ADDRESS), ...findRanges(text, IPV6_ADDRESS, isIpv6Address)],
  },
];

/** Rules for user names, which occur mostly in paths, in the order of application. */
export const USER_RULES: RedactionRule[] = [
  USER_RULE,
  { placeholder: "~", find: (text) => findRanges(text, HOME_DIRECTORY) },
  // The directory may be a dataset or a model instead, so its name is not replaced in other text.
  { placeholder: "<user>", find: (text) => findRanges(text, USER_DIRECTORY, isSpecific) },
];

/** Returns the user names in the home directories that `text` contains. */
export function findHomeUsers(text: string): string[] {
  return (text.match(HOME_DIRECTORY) ?? []).flatMap((directory) => directory.split(/[\\/]/).slice(-1));
}

export function isSpecific(name: string): boolean {
  return name.length > 2 && !GENERIC_NAMES.has(name.toLowerCase());
}

/** Rejects slices (`2048::2`), timestamps (`2024:01:02:10:30`) and C++ scopes (`face::add`). */
function isIpv6Address(value: string): boolean {
  const groupCount = value.split(":").filter(Boolean).length;
  if (!value.includes("::")) return groupCount >= 8;
  return /\d/.test(value) && (groupCount > 2 || /[a-f]/i.test(value));
}
